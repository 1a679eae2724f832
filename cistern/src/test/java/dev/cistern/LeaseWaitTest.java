package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A handle that has no connection, while its pool is busy, starting or closed. */
class LeaseWaitTest extends PoolFixture {
    @BeforeEach
    void leases() {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        pool.setAcquireTimeout(ofSeconds(6));
    }

    @ParameterizedTest
    @CsvSource({"2, 2", "0, 6", "9, 6"})
    void isValidWaitsForTheShorterOfItsTimeoutAndThePools(int asked, int waited) throws Exception {
        startSingle();
        try (Connection holder = pool.getConnection();
                Connection handle = pool.getConnection()) {
            beginWork(holder);
            Borrower<Boolean> check = inBackground(() -> handle.isValid(asked));
            awaitStats("it queues", stats -> stats.waiting() == 1);
            assertThat(advanceUntil(ofMillis(500), ofSeconds(10), check::isDone))
                    .isEqualTo(ofSeconds(waited));
            assertThat(check.get()).isFalse();

            Borrower<Boolean> user = queueStatement(handle);
            assertThat(advanceUntil(ofMillis(500), ofSeconds(10), user::isDone)).isEqualTo(ofSeconds(6));
        }
    }

    @Test
    void isValidGivesTheDriverTheTimeThatIsLeft() throws Exception {
        StubConnection only = startSingle();
        try (Connection holder = pool.getConnection();
                Connection handle = pool.getConnection()) {
            beginWork(holder);
            Borrower<Boolean> check = inBackground(() -> handle.isValid(5));
            awaitStats("it queues", stats -> stats.waiting() == 1);
            run(ofSeconds(3), ofMillis(500));
            holder.commit();
            assertThat(check.get()).isTrue();
            assertThat(only.callDetails())
                    .filteredOn(call -> call.name().equals("Connection.isValid"))
                    .last()
                    .matches(call -> call.arguments().get(0).equals(2));
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void anAbortOrACloseWakesAQueuedCall(boolean abort) throws Exception {
        startSingle();
        try (Connection holder = pool.getConnection()) {
            beginWork(holder);
            Connection handle = pool.getConnection();
            Borrower<Boolean> user = queueStatement(handle);
            awaitWorkers();
            if (abort) {
                handle.abort(Runnable::run);
            } else {
                handle.close();
            }
            assertThat(user.failure()).hasMessage("The connection is closed");
            assertThat(pool.stats().waiting()).isZero();
            assertThat(pool.stats().timeouts()).isZero();
        }
    }

    @Test
    void aHandleWithoutAConnectionClosesWithItsPool() throws Exception {
        startSingle();
        Connection fresh = pool.getConnection();
        Connection used = pool.getConnection();
        select(used);
        assertThat(used.isClosed()).isFalse();
        pool.close();
        assertThat(fresh.isClosed()).isTrue();
        assertThat(used.isClosed()).isTrue();
    }

    @Test
    void aHandleFromDuringAFailedStartWorksOnceTheDatabaseDoes() throws Exception {
        pool.resize(0, 1);
        db.addUser("app", "right");
        Gate connecting = db.hang("connect").once();
        Borrower<Boolean> start = inBackground(() -> {
            pool.start();
            return true;
        });
        connecting.awaitArrivals(1);
        try (Connection early = pool.getConnection()) {
            connecting.release();
            assertThat(start.failure()).isInstanceOf(SQLException.class);
            pool.setUsername("app");
            pool.setPassword("right");
            pool.start();
            select(early);
        }
        loan(PoolFixture::select);
    }

    @Test
    void aSecondStartMakesItsOwnAttemptThoughRetriesArePaused() throws Exception {
        pool.resize(0, 1);
        var outage = db.fail("connect", () -> new SQLException("refused", "08001"));
        // The handle keeps the pool, and so its pause, alive after the failed start.
        try (Connection early = pool.getConnection()) {
            assertThatThrownBy(pool::start).hasMessageContaining("refused");
            outage.remove();
            pool.start();
            select(early);
        }
    }

    private Borrower<Boolean> queueStatement(Connection handle) {
        Borrower<Boolean> user = inBackground(() -> handle.createStatement().execute("select 1"));
        awaitStats("it queues", stats -> stats.waiting() == 1);
        return user;
    }
}

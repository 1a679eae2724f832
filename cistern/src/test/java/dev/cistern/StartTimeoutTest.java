package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Fault;
import dev.cistern.testkit.stub.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

/** A database that comes up after its application. */
class StartTimeoutTest extends PoolFixture {
    private final Fault down = db.fail("connect", () -> new SQLException("Connection refused", "08001"));

    StartTimeoutTest() {
        pool.resize(0, 1);
        pool.setAcquireTimeout(ofSeconds(1));
        pool.setStartTimeout(ofSeconds(5));
    }

    @Test
    void aStartKeepsTryingUntilTheDatabaseAppears() throws Exception {
        Borrower<Boolean> start = startInBackground();
        stepThrough(6);
        // A failure that is recorded after the steps below would have its retry at a time that never comes.
        awaitStats("no attempt is under way", stats -> stats.opening() == 0);
        assertThat(start.isDone()).isFalse();
        down.remove();
        stepThrough(2);
        awaitStats("a connection is open", stats -> stats.opened() > 0);
        stepThrough(1);
        assertThat(start.get()).isTrue();
    }

    @Test
    void aStartEndsWithTheLastErrorWhenTheTimeIsUp() {
        Borrower<Boolean> start = startInBackground();
        stepThrough(9);
        assertThat(start.isDone()).isFalse();
        stepThrough(1);
        assertThat(start.failure()).hasMessageContainingAll("cannot start", "Connection refused");
    }

    @Test
    void aStartEndsThoughItsLastAttemptWasOvertakenByAnEarlierRejection() {
        down.remove();
        db.addUser("someone else", "secret");
        pool.resize(1, 2);
        Gate first = db.hang("connect").once();
        Borrower<Boolean> start = startInBackground();
        first.awaitArrivals(1);
        Gate hedge = db.hang("connect").once();
        stepThrough(4);
        hedge.awaitArrivals(1);

        first.release();
        Await.until("the start pauses before it tries again", () -> clock.sleepers() == 2);
        stepThrough(7);
        assertThat(start.isDone()).isFalse();
        hedge.release();

        assertThat(reasonOf(start.failure())).isEqualTo(FailureReason.REJECTED_LOGIN);
    }

    @Test
    void anInterruptEndsAStart() {
        Borrower<Boolean> start = startInBackground();
        start.thread.interrupt();
        assertThat(start.failure()).hasMessageContaining("cannot start");
    }

    @Test
    void onlyBorrowersAheadOfTheFirstConnectionWaitThatLong() throws Exception {
        Borrower<Connection> first = queueBorrower();
        stepThrough(4);
        assertThat(first.isDone()).isFalse();
        down.remove();
        advanceUntil(ofMillis(100), ofSeconds(1), first::isDone);

        Borrower<Connection> second = queueBorrower();
        advance(ofSeconds(1));
        assertThat(reasonOf(second.failure())).isEqualTo(FailureReason.EXHAUSTED);
        first.get().close();
    }

    @Test
    void aMovableHandleWaitsThatLongOnlyAheadOfTheFirstConnection() throws Exception {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        pool.setStartTimeout(ofSeconds(60));
        try (Connection early = pool.getConnection()) {
            Borrower<Boolean> first = queueQuery(early);
            stepThrough(4);
            assertThat(first.isDone()).isFalse();
            down.remove();
            advanceUntil(ofMillis(100), ofSeconds(1), first::isDone);
            assertThat(first.get()).isTrue();

            try (Connection holder = pool.getConnection()) {
                beginWork(holder);
                Borrower<Boolean> second = queueQuery(early);
                advance(ofSeconds(1));
                assertThat(reasonOf(second.failure())).isEqualTo(FailureReason.EXHAUSTED);
            }
        }
    }

    private Borrower<Boolean> queueQuery(Connection handle) {
        Borrower<Boolean> query = inBackground(() -> {
            select(handle);
            return true;
        });
        awaitStats("the query waits for a connection", stats -> stats.waiting() == 1);
        return query;
    }

    private Borrower<Boolean> startInBackground() {
        Borrower<Boolean> start = inBackground(() -> {
            pool.start();
            return true;
        });
        Await.until("an attempt is made", () -> db.connectAttempts() > 0);
        return start;
    }

    private void stepThrough(int halfSeconds) {
        for (int i = 0; i < halfSeconds; i++) {
            advance(ofMillis(500));
        }
    }

    @Test
    void aStartWhoseAttemptANewPasswordHasOvertakenTriesAgain() throws Exception {
        down.remove();
        pool.resize(0, 1);
        pool.setPassword("old");
        db.fail("connect", () -> {
                    pool.setPassword("new");
                    return new SQLException("password authentication failed", "28P01");
                })
                .once();

        pool.start();

        assertThat(db.opened()).isEqualTo(1);
    }
}

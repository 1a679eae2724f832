package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import dev.cistern.testkit.stub.Fault;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** What a failed borrow and the health check say. */
class DiagnosisTest extends PoolFixture {
    @Test
    void exhaustionNamesTheHoldersHowLongAndWhereTheyAre() throws Exception {
        startFull(2);
        CountDownLatch done = new CountDownLatch(1);
        Borrower<Connection> forgetful = inBackground(() -> {
            Thread.currentThread().setName("job\nINFO forged");
            return pool.getConnection();
        });
        forgetful.thread.join();
        advance(ofSeconds(5));
        Borrower<Boolean> slow = inBackground(() -> renderReport(done));
        awaitStats("both are held", stats -> stats.inUse() == 2);

        Throwable failure = timeOut();

        assertThat(failure).isInstanceOf(SQLTransientConnectionException.class).hasNoCause();
        assertThat(reasonOf(failure)).isEqualTo(FailureReason.EXHAUSTED);
        assertThat(failure.getMessage().lines())
                .satisfiesExactly(
                        line -> assertThat(line).contains(pool.getName(), "after 30.0 s", "2 of 2 in use"),
                        line -> assertThat(line).contains("held for 35.0 s by thread 'job INFO forged'", "has ended"),
                        line -> assertThat(line)
                                .contains("held for 30.0 s", "DiagnosisTest.renderReport(", "CountDownLatch.await"));
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.BUSY);
        done.countDown();
        slow.get();
        forgetful.get().close();
    }

    @Test
    void theMessageStaysShortInALargePool() throws Exception {
        startFull(100);
        List<Connection> held = borrow(100);
        assertThat(timeOut().getMessage()).contains("and 97 held for less time").hasSizeLessThan(1200);
        assertThat(catchThrowable(() -> pool.getConnection(Duration.ZERO)))
                .hasMessageContaining("This thread itself holds 100");
        closeAll(held);
    }

    @Test
    void refusedConnectsAreTheCause() throws Exception {
        db.fail("connect", () -> new SQLException("Connection refused", "08001"));
        Throwable failure = timeOut();
        assertThat(reasonOf(failure)).isEqualTo(FailureReason.UNREACHABLE);
        assertThat(failure).hasRootCauseMessage("Connection refused");
        assertThat(pool.health())
                .matches(health -> health.status() == PoolHealth.Status.UNREACHABLE
                        && health.detail().contains("refused"));
    }

    @Test
    void anOutageThatEndsTooLateForAWaiterIsTheCause() throws Exception {
        pool.resize(0, 2);
        Fault refusal = db.fail("connect", () -> new SQLException("Connection refused", "08001"));
        Borrower<Connection> first = queueBorrower();
        Borrower<Connection> second = queueBorrower();
        run(ofSeconds(28), ofSeconds(4));
        refusal.remove();
        Gate scout = db.hang("connect").once();
        advance(ofSeconds(1));
        scout.awaitArrivals(1);
        Gate refill = db.hang("connect");
        scout.release();
        Connection held = first.get();
        refill.awaitArrivals(1);

        advance(ofSeconds(1));

        assertThat(reasonOf(second.failure())).isEqualTo(FailureReason.UNREACHABLE);
        assertThat(second.failure()).hasRootCauseMessage("Connection refused");
        held.close();
    }

    @Test
    void anOldFailureIsDatedAndNotOfferedAsTheCause() throws Exception {
        pool.resize(1, 1);
        db.fail("connect", () -> new SQLException("Connection refused", "08001"))
                .once();
        Borrower<Connection> holder = queueBorrower();
        advanceUntil(ofMillis(50), ofSeconds(1), holder::isDone);
        advance(ofHours(1));

        Throwable failure = timeOut();

        assertThat(reasonOf(failure)).isEqualTo(FailureReason.EXHAUSTED);
        assertThat(failure)
                .hasNoCause()
                .hasMessageContaining("An earlier attempt to open failed, 60 min ago: Connection refused");
        holder.get().close();
    }

    @Test
    @Tag("slow")
    void aHungConnectIsToldFromARefusedOne() throws Exception {
        db.hang("connect");
        assertThat(reasonOf(timeOut())).isEqualTo(FailureReason.CONNECT_HUNG);
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.UNREACHABLE);
    }

    @Test
    void aPausedPoolSaysSo() throws Exception {
        startSingle();
        pool.pause();
        assertThat(reasonOf(timeOut())).isEqualTo(FailureReason.PAUSED);
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.PAUSED);
    }

    @Test
    void healthFindsOutAboutAnIdlePoolWithoutBorrowing() throws Exception {
        StubConnection physical = startSingle();
        advance(ofSeconds(10));
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.UP);
        assertThat(physical.calls()).contains("Connection.isValid");

        physical.kill();
        db.fail("connect", () -> new SQLException("Connection refused", "08001"));
        advance(ofSeconds(10));
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.UNREACHABLE);
        assertThat(pool.stats().borrows()).isZero();

        pool.close();
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.CLOSED);
    }

    @Test
    void healthReportsARejectedLogin() {
        db.addUser("app", "right");
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.REJECTED);
    }

    @Test
    void theMessageSaysHowLongACheckAndAConnectHaveBeenRunning() throws Exception {
        pool.setAcquireTimeout(ofMillis(500));
        startSingle();
        pool.setMaxSize(2);
        db.hang("Connection.isValid");
        db.hang("connect");
        advance(ofSeconds(1));
        Borrower<Connection> waiter = queueBorrower();

        run(ofMillis(500), ofMillis(250));

        assertThat(waiter.failure())
                .message()
                .containsPattern("1 opening .oldest for (249|250) ms., 1 being checked .oldest for 500 ms");
    }

    private boolean renderReport(CountDownLatch done) throws Exception {
        try (Connection connection = pool.getConnection()) {
            done.await();
            return connection.isClosed();
        }
    }

    private Throwable timeOut() {
        Borrower<Connection> waiter = queueBorrower();
        run(ofSeconds(30), ofSeconds(5));
        return waiter.failure();
    }
}

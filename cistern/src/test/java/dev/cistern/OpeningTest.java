package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolListener;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Fault;
import dev.cistern.testkit.stub.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLTransientConnectionException;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Connects that are slow, fail or never return. */
class OpeningTest extends PoolFixture {
    @Test
    void aBurstOpensInParallelBehindOneScoutAndWithinTheCap() throws Exception {
        pool.resize(0, 50);
        Gate scout = db.hang("connect").once();
        List<Borrower<Connection>> borrowers =
                IntStream.range(0, 60).mapToObj(i -> queueBorrower()).toList();
        awaitWorkers();
        assertThat(db.connectAttempts()).isEqualTo(1);

        Gate rest = db.hang("connect");
        scout.release();
        rest.awaitArrivals(49);
        rest.release();

        awaitStats("fifty are served", stats -> stats.inUse() == 50);
        assertThat(db.mostOpenAtOnce()).isEqualTo(50);
        for (Borrower<Connection> borrower : borrowers) {
            borrower.get().close();
        }
    }

    @Test
    void aWaiterTakesAReturnedConnectionWhileItsOwnIsStillOpening() throws Exception {
        pool.resize(0, 2);
        Connection first = pool.getConnection();
        Gate slow = db.hang("connect");
        Borrower<Connection> waiter = queueBorrower();
        slow.awaitArrivals(1);

        first.close();
        assertThat(db.behind(waiter.get()).id()).isEqualTo(1);

        slow.release();
        awaitStats("the attempt outlives its borrower", stats -> stats.idle() == 1);
    }

    @Test
    void aHungConnectDoesNotOutlastTheBorrowersDeadline() throws Exception {
        pool.setAcquireTimeout(ofSeconds(1));
        db.hang("connect");
        Borrower<Connection> waiter = queueBorrower();
        advance(ofSeconds(1));
        assertThat(reasonOf(waiter.failure())).isEqualTo(FailureReason.CONNECT_HUNG);
        assertThat(waiter.failure()).hasMessageContaining("1 opening (oldest for 1.0 s)");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 10})
    @Tag("slow")
    void afterConnectsThatHangForEverItServesWithinThreeSecondsAndFillsUp(int size) throws Exception {
        pool.resize(0, size);
        pool.setAcquireTimeout(ofMinutes(2));
        Gate hung = db.hang("connect");
        List<Borrower<Connection>> borrowers =
                IntStream.range(0, size).mapToObj(i -> queueBorrower()).toList();
        run(ofSeconds(40), ofMillis(500));

        hung.letNewOnesPass();
        advanceUntil(ofMillis(100), ofSeconds(3), () -> pool.stats().inUse() == size);

        hung.release();
        awaitStats("late arrivals are closed", stats -> stats.hung() + stats.opening() + stats.closing() == 0);
        assertThat(db.openNow()).isEqualTo(size);
        for (Borrower<Connection> borrower : borrowers) {
            borrower.get().close();
        }
    }

    @Test
    @Tag("slow")
    void hungAttemptsStayBoundedAndThePoolStillRecoversAfterTenMinutes() throws Exception {
        pool.setAcquireTimeout(ofHours(2));
        Gate hung = db.hang("connect");
        Borrower<Connection> waiter = queueBorrower();
        run(ofMinutes(10), ofSeconds(2));
        assertThat(hung.arrivals()).isLessThanOrEqualTo(34);

        hung.letNewOnesPass();
        advanceUntil(ofSeconds(10), ofMinutes(11), waiter::isDone);
        waiter.get().close();
        closeAll(borrow(10));
        assertThat(pool.health().status()).isEqualTo(PoolHealth.Status.UP);
    }

    @Test
    void aConnectSlowerThanItsTimeoutIsAdoptedWhenItArrives() throws Exception {
        pool.resize(0, 1);
        Gate first = db.hang("connect").once();
        Borrower<Connection> waiter = queueBorrower();
        first.awaitArrivals(1);
        Gate later = db.hang("connect");
        run(ofSeconds(11), ofSeconds(1));
        assertThat(later.arrivals()).isPositive();

        first.release();
        waiter.get().close();
        assertThat(pool.stats().total() + pool.stats().opening()).isEqualTo(1);
    }

    @Test
    void goodConnectionsAreStillLentWhileNewOnesAreRefused() throws Exception {
        pool.resize(2, 10);
        pool.start();
        awaitStats("two are open", stats -> stats.idle() == 2);
        db.fail("connect", () -> new SQLException("refused", "08001"));
        pool.setMinSize(5);
        run(ofSeconds(10), ofMillis(500));

        closeAll(borrow(2));
        assertThat(pool.stats().total()).isEqualTo(2);
    }

    static Stream<Arguments> failures() {
        List<Supplier<Throwable>> kinds = List.of(
                () -> new SQLException("no"), () -> new IllegalStateException("no"), () -> new AssertionError("no"));
        return Stream.of("connect", "Statement.execute", "Connection.getAutoCommit")
                .flatMap(call -> kinds.stream().map(kind -> Arguments.of(call, kind)));
    }

    @ParameterizedTest
    @MethodSource("failures")
    @Tag("slow")
    void aParkedWaiterIsServedAfterAHundredFailures(String call, Supplier<Throwable> failure) throws Exception {
        pool.resize(0, 1);
        pool.setInitSql("set x");
        pool.setAcquireTimeout(ofHours(1));
        pool.addListener(new PoolListener() {
            @Override
            public void openFailed(Throwable error) {
                throw new AssertionError("a listener that fails too");
            }
        });
        Fault fault = db.fail(call, failure);
        Borrower<Connection> waiter = queueBorrower();
        for (int i = 1; i < 100; i++) {
            int attempts = i;
            Await.until(
                    "the attempt has failed",
                    () -> db.connectAttempts() >= attempts && pool.stats().opening() == 0);
            clock.advance(ofMillis(400));
        }
        fault.remove();
        advanceUntil(ofMillis(400), ofSeconds(1), waiter::isDone);

        waiter.get().close();
        assertThat(db.openNow()).as("half-built connections are closed").isEqualTo(1);
        assertThat(db.mostOpenAtOnce()).isEqualTo(1);
    }

    @Test
    @Tag("slow")
    void aLongOutageIsProbedSparinglyLoggedThriceAndLeftWithinHalfASecond() throws Exception {
        pool.setAcquireTimeout(ofHours(1));
        Fault down = db.fail("connect", () -> new SQLException("Connection refused", "08001"));
        List<Borrower<Connection>> waiters =
                IntStream.range(0, 10).mapToObj(i -> queueBorrower()).toList();
        run(ofSeconds(70), ofMillis(200));
        assertThat(db.connectAttempts()).isBetween(100, 200);

        down.remove();
        advanceUntil(ofMillis(50), ofMillis(450), () -> pool.stats().inUse() == 10);
        log.await("opened a connection again after 70");
        assertThat(log.messages(": cannot open")).singleElement().asString().contains("Connection refused");
        assertThat(log.messages("still cannot open")).hasSize(1);
        for (Borrower<Connection> waiter : waiters) {
            waiter.get().close();
        }
    }

    @Test
    @Tag("slow")
    void withNoLoadProbesBackOffToEveryFewSeconds() throws Exception {
        Fault down = db.fail("connect", () -> new SQLException("refused", "08001"));
        pool.setStartCheck(StartCheck.CONTINUE);
        pool.start();
        run(ofSeconds(60), ofMillis(500));
        assertThat(db.connectAttempts()).isBetween(12, 25);
        down.remove();
        advanceUntil(ofMillis(500), ofSeconds(6), () -> pool.stats().idle() == 2);
    }

    @Test
    void failFastGivesTheRealErrorAtOnceWhileProbesGoOn() throws Exception {
        pool.setFailFast(true);
        pool.setMinSize(0);
        Fault down = db.fail("connect", () -> new SQLException("Connection refused", "08001"));
        for (int i = 0; i < 5; i++) {
            assertThatThrownBy(pool::getConnection)
                    .isInstanceOf(SQLTransientConnectionException.class)
                    .hasRootCauseMessage("Connection refused");
        }
        assertThat(db.connectAttempts()).isEqualTo(1);

        down.remove();
        advanceUntil(ofMillis(100), ofMillis(500), () -> pool.stats().idle() == 1);
        pool.getConnection().close();
    }

    @Test
    void anAttemptIsWrittenOffAtItsDeadlineAndItsLateFailureIsNoNews() throws Exception {
        pool.resize(0, 1);
        pool.setConnectTimeout(ofSeconds(2));
        pool.setAcquireTimeout(ofMillis(100));
        pool.setStartCheck(StartCheck.CONTINUE);
        pool.start();
        advance(ofSeconds(1));
        Gate hung = db.hang("connect");
        db.fail("connect", () -> new SQLException("too late", "08001"));
        queueBorrower();
        hung.awaitArrivals(1);
        pool.pause();

        advance(ofMillis(1999));
        assertThat(pool.stats()).extracting(PoolStats::opening, PoolStats::hung).containsExactly(1, 0);
        advance(ofMillis(1));
        assertThat(pool.stats()).extracting(PoolStats::opening, PoolStats::hung).containsExactly(0, 1);

        assertThat(log.await("cannot open")).contains("no answer within connectTimeout (2.0 s)");
        hung.release();
        awaitStats("its thread is back", PoolStats::isDrained);
        assertThat(log.everything()).doesNotContain("too late");
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2})
    void aSlowAttemptGetsAnotherBesideItOrInItsPlace(int maxSize) throws Exception {
        pool.resize(0, maxSize);
        Gate slow = db.hang("connect").once();
        Borrower<Connection> waiter = queueBorrower();
        slow.awaitArrivals(1);

        run(ofMillis(1499), ofMillis(1499));
        assertThat(db.connectAttempts()).isEqualTo(1);
        advance(ofMillis(1));

        waiter.get().close();
        assertThat(pool.stats().hung()).isEqualTo(2 - maxSize);
        slow.release();
        awaitStats("the late one has arrived", stats -> stats.opened() == 2 && stats.closing() + stats.hung() == 0);
        assertThat(db.openNow()).isEqualTo(maxSize);
    }

    @Test
    void aLateArrivalThatHasNoPlaceIsClosedOutsideTheCap() throws Exception {
        pool.resize(0, 1);
        Gate slow = db.hang("connect").once();
        Borrower<Connection> waiter = queueBorrower();
        slow.awaitArrivals(1);
        advance(ofMillis(1500));
        waiter.get().close();
        Gate closing = db.hang("Connection.close");

        slow.release();
        closing.awaitArrivals(1);

        assertThat(pool.stats())
                .extracting(PoolStats::total, PoolStats::closing, PoolStats::hung)
                .containsExactly(1, 0, 1);
    }

    @Test
    void aConnectionThatWasOpeningDuringAPurgeIsNeverLent() throws Exception {
        pool.resize(0, 1);
        Gate connecting = db.hang("connect");
        Borrower<Connection> waiter = queueBorrower();
        connecting.awaitArrivals(1);

        pool.purge();
        connecting.release();

        assertThat(db.behind(waiter.get()).id()).isEqualTo(2);
        assertThat(closedSoFar()).containsExactly(entry(CloseCause.EVICTED, 1L));
    }

    @Test
    void anOutageIsLoggedWhenItBeginsAndWhenItEnds() throws Exception {
        pool.resize(0, 1);
        db.fail("connect", () -> new SQLException("refused", "08001")).once();
        Borrower<Connection> waiter = queueBorrower();
        assertThat(log.await("cannot open a connection")).contains("refused");

        advance(ofMillis(25));

        waiter.get().close();
        log.await("opened a connection again");
    }

    @Test
    void atMost64ConnectAtOnce() throws Exception {
        startSingle();
        Gate connecting = db.hang("connect");

        pool.resize(70, 70);

        assertThat(pool.stats().opening()).isEqualTo(64);
        connecting.release();
        awaitStats("all are open", stats -> stats.idle() == 70);
    }
}

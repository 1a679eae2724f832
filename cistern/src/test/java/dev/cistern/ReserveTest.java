package dev.cistern;

import static dev.cistern.Traffic.FOR_EVER;
import static dev.cistern.Traffic.SLOW;
import static dev.cistern.Traffic.STEP;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.Traffic.Request;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanListener;
import dev.cistern.pool.ReserveStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.VirtualThreads;
import dev.cistern.testkit.stub.Gate;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReserveTest extends PoolFixture {
    private static final String REPORT_SITE = "dev.cistern.Traffic.fromReport(Traffic.java:";

    private final Traffic traffic = new Traffic(pool, this::advance, this::awaitWorkers);
    private final List<Request> holders = new ArrayList<>();

    @BeforeEach
    void tenConnections() {
        pool.resize(10, 10);
        db.recordCalls(false);
    }

    @ParameterizedTest
    @ValueSource(strings = {"session", "lease", "async", "virtual", "user", "listener"})
    void quickRequestsAreServedAtOnceFromThreeSecondsIntoAnIncident(String way) {
        switch (way) {
            case "lease" -> {
                pool.setLeaseMode(LeaseMode.TRANSACTION);
                traffic.borrowing = () -> {
                    Connection connection = pool.getConnection();
                    beginWork(connection);
                    return connection;
                };
            }
            case "async" -> traffic.borrowing = () -> pool.getConnectionAsync().get();
            case "virtual" -> {
                assumeTrue(VirtualThreads.available());
                traffic.threads = VirtualThreads.factory();
            }
            case "user" -> {
                db.addUser("tenant", "secret");
                pool.setMinSize(0);
                traffic.borrowing = () -> pool.getConnection("tenant", "secret");
            }
            case "listener" -> pool.addListener(new LoanListener() {});
            default -> {}
        }
        traffic.incident(ofSeconds(3));

        assertThat(traffic.incident(ofMillis(2500))).allMatch(Request::wasServedAtOnce);
        assertThat(pool.stats().inUse()).isEqualTo(8);
    }

    @Test
    void theSettingTurnsItOffEvenWhileItIsOn() {
        traffic.incident(ofSeconds(3));

        pool.setReserveForQuickLoans(false);
        traffic.incident(ofMillis(200));

        assertThat(pool.stats().inUse()).isEqualTo(10);
        assertThat(traffic.incident(ofSeconds(1))).noneMatch(Request::wasServedAtOnce);
        assertThat(pool.stats().reserve()).isEqualTo(ReserveStats.NONE);
    }

    @Test
    void slowWorkAloneUsesEveryConnectionInOrder() {
        traffic.each(ofSeconds(3), () -> traffic.report(SLOW));

        List<Request> later = traffic.each(ofSeconds(4), () -> {
            assertThat(pool.stats().inUse()).isEqualTo(10);
            return traffic.report(SLOW);
        });

        assertServedInOrder(later);
        assertThat(log.messages("reserved")).isEmpty();
    }

    @Test
    void slowSitesShareTheirSideInOrderOfArrival() {
        traffic.each(ofSeconds(3), () -> {
            traffic.export(ofMillis(1200));
            return traffic.lookup();
        });
        traffic.report(ofMillis(300));
        List<Request> slow = new ArrayList<>();
        traffic.each(ofSeconds(4), () -> {
            slow.add(slow.size() % 2 == 0 ? traffic.export(SLOW) : traffic.report(SLOW));
            return traffic.lookup();
        });

        assertServedInOrder(slow.subList(8, slow.size()));
    }

    @Test
    void itSaysWhichSiteItHoldsBack() {
        pool.setAcquireTimeout(ofSeconds(2));
        traffic.incident(ofSeconds(4));
        List<Request> more = traffic.each(ofSeconds(3), () -> {
            traffic.lookup();
            return traffic.report(SLOW);
        });

        ReserveStats reserve = pool.stats().reserve();
        assertThat(reserve.size()).isEqualTo(2);
        assertThat(reserve.heldBack()).isPositive().isEqualTo(pool.stats().waiting());
        assertThat(reserve.slowSites()).singleElement().asString().startsWith(REPORT_SITE);
        assertThat(log.messages("2 of 10 connections are reserved"))
                .singleElement()
                .asString()
                .contains(REPORT_SITE);
        assertThat(more.stream().map(Request::failure).filter(e -> e != null))
                .isNotEmpty()
                .allSatisfy(timeout -> assertThat(timeout)
                        .hasMessageContaining("2 of 10 connections are reserved for quick loans")
                        .hasMessageContaining(REPORT_SITE));
    }

    @Test
    void theReserveGrowsWithTheQuickSitesNeedUpToHalfThePool() {
        traffic.incident(ofSeconds(3));

        Duration hold = ofMillis(90);
        for (int i = 0; i < 50; i++) {
            while (pool.stats().waiting() == pool.stats().reserve().heldBack()) {
                traffic.lookup(hold);
            }
            traffic.step(hold);
        }

        assertThat(pool.stats().reserve().size()).isEqualTo(5);
    }

    @Test
    void theReserveGoesWhenQuickRequestsStop() {
        traffic.incident(ofSeconds(3));

        traffic.each(ofSeconds(11), () -> traffic.report(SLOW));

        assertThat(pool.stats().inUse()).isEqualTo(10);
    }

    @Test
    void itGoesOffAfterTheIncident() throws SQLException {
        traffic.incident(ofSeconds(3));
        advanceUntilNoLoans();

        run(ofSeconds(11), ofSeconds(1));

        assertThat(pool.stats().reserve()).isEqualTo(ReserveStats.NONE);
        loan(PoolFixture::select);
        assertThat(lendsWithoutTheQueue()).isTrue();
    }

    @ParameterizedTest
    @CsvSource({"10500, false, true", "10500, true, false", "500, false, false"})
    void afterAStallItGoesOffAtOnceOnlyForAFloodOfQuickBorrowers(int waiters, boolean withReport, boolean goesOff)
            throws Exception {
        pool.resize(2, 2);
        List<Connection> stalled = inBackground(() -> borrow(2)).get();
        CompletableFuture<Connection> first = pool.getConnectionAsync();
        run(ofMillis(500), STEP);
        CompletableFuture<Connection> report = withReport ? pool.getConnectionAsync() : null;
        List<CompletableFuture<Connection>> flood = queueAsync(waiters);

        closeAll(stalled);
        first.get().close();
        Connection longLoan = withReport ? report.get() : null;
        while (!flood.isEmpty()) {
            CompletableFuture<Connection> served = firstServed(flood);
            flood.removeIf(served::equals);
            served.get().close();
            if (flood.size() == waiters - 100) {
                // The youngest leave first, so that none of them is served meanwhile.
                Collections.reverse(flood);
                flood.removeIf(borrow -> !borrow.isDone() && borrow.cancel(false));
            }
        }

        if (longLoan != null) {
            longLoan.close();
        }
        assertThat(lendsWithoutTheQueue()).isEqualTo(goesOff);
    }

    @Test
    void aRareSiteGetsItsTrialInAFloodOfSlowBorrowers() throws Exception {
        pool.resize(2, 2);
        List<Connection> stalled = inBackground(() -> borrow(2)).get();
        List<CompletableFuture<Connection>> flood = queueAsync(10_100);
        run(ofMillis(500), STEP);
        closeAll(stalled);
        run(ofMillis(500), STEP);

        CompletableFuture<Connection> rare = pool.getConnectionAsync();
        for (int loan = 0; loan < 2; loan++) {
            run(ofMillis(200), STEP);
            flood.get(loan).get().close();
        }
        awaitWorkers();

        assertThat(rare).isDone();
    }

    @Test
    void aNewSiteBehindAFloodStillGetsItsTrial() throws Exception {
        pool.resize(2, 2);
        List<Connection> stalled = inBackground(() -> borrow(2)).get();
        List<CompletableFuture<Connection>> flood = queueAsync(10_000);
        run(ofMillis(500), STEP);
        List<CompletableFuture<Connection>> late = queueAsync(100);

        closeAll(stalled);
        for (int loan = 0; loan < 2; loan++) {
            run(ofMillis(200), STEP);
            flood.get(loan).get().close();
        }
        awaitWorkers();

        assertThat(late).filteredOn(CompletableFuture::isDone).hasSize(1);
    }

    @Test
    void aSiteThatFirstBorrowsDuringTheIncidentIsTriedAtOnce() {
        traffic.incident(ofSeconds(3));

        assertThat(traffic.export(Duration.ZERO).wasServedAtOnce()).isTrue();
        assertThat(traffic.export(Duration.ZERO).wasServedAtOnce()).isTrue();
    }

    @Test
    void aSecondSlowSiteGetsOneTrialAndLeavesTheLaneOpen() {
        traffic.incident(ofSeconds(3));

        List<Request> exports =
                Stream.generate(() -> traffic.export(SLOW)).limit(5).toList();

        assertThat(exports).filteredOn(Request::isServed).hasSize(1);
        assertThat(traffic.incident(ofSeconds(3))).allMatch(Request::wasServedAtOnce);
    }

    @Test
    void oneLongLoanDoesNotMakeAQuickSiteSlow() {
        traffic.incident(ofSeconds(4));

        traffic.lookup(ofSeconds(1));

        assertThat(traffic.incident(ofSeconds(2))).allMatch(Request::wasServedAtOnce);
    }

    @Test
    void aHiccupThatFillsTheReserveCostsTheQuickSiteNothingAfterwards() {
        traffic.incident(ofSeconds(4));

        traffic.lookup(ofMillis(200));
        traffic.lookup(ofMillis(200));
        traffic.incident(ofMillis(200));

        assertThat(traffic.incident(ofSeconds(1))).allMatch(Request::wasServedAtOnce);
    }

    @Test
    void aQuickSiteThatTurnsSlowLosesTheLane() {
        traffic.incident(ofSeconds(3));
        traffic.each(ofSeconds(1), () -> traffic.export(Duration.ZERO));

        traffic.each(ofMillis(2500), () -> traffic.export(SLOW));

        assertThat(traffic.each(ofSeconds(1), () -> {
                    traffic.export(SLOW);
                    return traffic.lookup();
                }))
                .allMatch(Request::wasServedAtOnce);
    }

    @Test
    void aThreadThatHoldsAConnectionIsExempt() {
        holdAllButTheReserve();
        Request plain = traffic.report(SLOW);
        Callable<Connection> single = traffic.borrowing;
        traffic.borrowing = () -> {
            select(holders.get(0).outcome.join());
            return single.call();
        };

        Request nested = traffic.report(SLOW);

        assertThat(plain.isServed()).isFalse();
        assertThat(nested.wasServedAtOnce()).isTrue();
    }

    @ParameterizedTest
    @ValueSource(ints = {10, 20})
    void aBatchThatNeedsEveryConnectionFinishesRoundAfterRoundBesideQuickTraffic(int workers) {
        List<Request> batch = new ArrayList<>();
        List<Integer> stepsOfRounds = new ArrayList<>();
        traffic.incident(ofSeconds(3));
        advanceUntilNoLoans();
        for (int round = 0; round < 4; round++) {
            while (batch.size() < workers) {
                batch.add(traffic.report(FOR_EVER));
            }
            int steps = 0;
            for (; !batch.get(9).isServed(); steps++) {
                assertThat(steps).isLessThan(50);
                traffic.each(STEP, traffic::lookup);
            }
            stepsOfRounds.add(steps);
            batch.subList(0, 10).forEach(traffic::end);
            batch.subList(0, 10).clear();
            traffic.settle();
        }

        assertThat(stepsOfRounds.get(0)).isPositive();
        assertThat(stepsOfRounds).allMatch(steps -> steps <= stepsOfRounds.get(0) + 1);
    }

    @Test
    void aBorrowerThatOnlyTheReserveKeepsWaitingIsServedBeforeItsTimeout() {
        holdAllButTheReserve();
        pool.setAcquireTimeout(ofMillis(600));

        Request ninth = traffic.report(SLOW);
        traffic.each(ofMillis(300), traffic::lookup);

        assertThat(ninth.servedAt).isEqualTo(ninth.sentAt.plusMillis(300));
    }

    @Test
    void aCrowdThatWaitsForALockDoesNotGetTheReserveForFifteenSeconds() {
        holdAllButTheReserve();
        Gate lock = db.hang("Statement.execute");
        for (Request holder : holders) {
            inBackground(() -> {
                select(holder.outcome.join());
                return null;
            });
        }
        lock.awaitArrivals(8);
        Request next = traffic.report(SLOW);
        for (int i = 0; i < 4; i++) {
            traffic.report(SLOW);
        }

        assertThat(traffic.each(ofSeconds(14), traffic::lookup)).allMatch(Request::wasServedAtOnce);
        traffic.each(ofSeconds(1), traffic::lookup);

        assertThat(next.isServed()).isTrue();
        lock.release();
    }

    @Test
    void aSiteWithLongAndShortLoansKeepsNoReserveAgainstItself() {
        traffic.incident(ofSeconds(3));
        advanceUntilNoLoans();
        for (int i = 0; i < 8; i++) {
            traffic.lookup(FOR_EVER);
        }
        traffic.each(ofMillis(800), traffic::lookup);

        assertThat(pool.stats().inUse()).isEqualTo(8);
        assertThat(pool.stats().reserve().size()).isZero();
        assertThat(traffic.each(ofSeconds(1), traffic::lookup)).allMatch(Request::wasServedAtOnce);
    }

    @Test
    void holdersThatNeverLetGoDoNotStarveASiteWhoseLoansAreJustLong() {
        holdAllButTheReserve();

        List<Request> exports = new ArrayList<>();
        for (int i = 0; i < 80; i++) {
            traffic.lookup();
            exports.add(traffic.export(ofMillis(150)));
            traffic.step(ofMillis(50));
            traffic.step(ofMillis(50));
        }

        // The stall takes 4 s, and in the other 4 s two connections can serve 53.
        assertThat(exports.subList(0, 50)).allMatch(Request::isServed);
    }

    @Test
    void holdersThatNeverLetGoDoNotHandTheReserveToASlowCrowdForGood() {
        holdAllButTheReserve();
        traffic.incident(ofSeconds(4));

        List<Request> lookups = traffic.incident(ofSeconds(6));

        assertThat(lookups).filteredOn(Request::wasServedAtOnce).hasSizeGreaterThan(30);
    }

    @Test
    void aCrowdThatSleepsDoesNotGetTheReserveByWaitingForHalfItsTimeout() {
        pool.setAcquireTimeout(ofSeconds(3));
        traffic.incident(ofSeconds(3));

        assertThat(traffic.incident(ofSeconds(5))).allMatch(Request::wasServedAtOnce);
    }

    @Test
    void aBatchInACrowdFinishesAfterLoansThatTookMostOfTheTimeout() {
        pool.setAcquireTimeout(ofSeconds(6));
        holdAllButTheReserve();
        traffic.each(ofSeconds(4), traffic::lookup);
        holders.forEach(traffic::end);

        List<Request> batch =
                Stream.generate(() -> traffic.report(FOR_EVER)).limit(11).toList();
        assertThat(batch).filteredOn(Request::isServed).hasSize(8);
        traffic.each(ofSeconds(3), traffic::lookup);

        assertThat(batch.subList(0, 10)).allMatch(Request::isServed);
    }

    @Test
    void aUserWhoseConnectionsCannotBeOpenedDoesNotHoldUpOthers() {
        traffic.incident(ofSeconds(3));
        advanceUntilNoLoans();
        db.fail("connect", () -> new SQLException("too many connections for role", "53300"));
        Callable<Connection> plain = traffic.borrowing;
        traffic.borrowing = () -> pool.getConnection("tenant", "secret");
        List<Request> unservable =
                Stream.generate(() -> traffic.report(SLOW)).limit(12).toList();
        traffic.borrowing = plain;

        List<Request> others =
                Stream.generate(() -> traffic.report(SLOW)).limit(2).toList();

        assertThat(pool.stats().reserve().size()).isEqualTo(2);
        assertThat(others).allMatch(Request::wasServedAtOnce);
        assertThat(unservable).noneMatch(request -> request.outcome.isDone());
    }

    @Test
    void aFailureToOpenDoesNotLetASlowCrowdIntoTheReserve() throws SQLException {
        holdAllButTheReserve();
        db.fail("connect", () -> new SQLException("too many connections", "53300"));
        Request lost = holders.remove(0);
        lost.outcome.join().abort(Runnable::run);
        traffic.settle();

        assertThat(traffic.incident(ofMillis(800))).allMatch(Request::wasServedAtOnce);
        assertThat(pool.stats().inUse()).isEqualTo(8);
    }

    @Test
    void inAFullQueueAQuickBorrowerTakesThePlaceOfTheYoungestSlowOne() {
        pool.setMaxWaiters(3);
        holdAllButTheReserve();
        List<Request> slow =
                Stream.generate(() -> traffic.report(SLOW)).limit(6).toList();
        assertThat(reasonOf(slow.get(5).failure())).isEqualTo(FailureReason.QUEUE_FULL);

        List<Request> quick =
                Stream.generate(() -> traffic.lookup(STEP)).limit(3).toList();

        assertThat(quick).filteredOn(Request::isServed).hasSize(2);
        assertThat(slow.get(4).failure()).hasMessageContaining("a quick borrower has taken its place");
        assertThat(slow.subList(0, 4)).noneMatch(request -> request.outcome.isDone());
        traffic.step();
        assertThat(quick).allMatch(Request::isServed);
    }

    @Test
    void aBorrowerThatMayNotWaitIsRefusedOnlyIfItIsSlowAndOthersWouldHaveTakenThePool() {
        holdAllButTheReserve();
        traffic.report(SLOW);
        traffic.report(SLOW);

        pool.setAcquireTimeout(Duration.ZERO);

        assertThat(traffic.lookup().wasServedAtOnce()).isTrue();
        assertThat(reasonOf(traffic.report(SLOW).failure())).isEqualTo(FailureReason.EXHAUSTED);
    }

    @Test
    void closingThePoolFailsThoseHeldBack() {
        holdAllButTheReserve();
        Request waiting = traffic.report(SLOW);

        pool.close();

        assertThat(reasonOf(
                        waiting.outcome.handle((connection, failure) -> failure).join()))
                .isEqualTo(FailureReason.CLOSED);
    }

    @Test
    void aLoanThatIsAbortedMakesRoomOnTheSlowSide() throws SQLException {
        holdAllButTheReserve();
        Request waiting = traffic.report(SLOW);

        holders.get(0).outcome.join().abort(Runnable::run);
        traffic.settle();

        assertThat(waiting.isServed()).isTrue();
    }

    /** Leaves eight reports holding on, and nobody waiting, long after the pool was last crowded. */
    private void holdAllButTheReserve() {
        traffic.incident(ofSeconds(3));
        advanceUntilNoLoans();
        traffic.each(ofSeconds(3), traffic::lookup);
        while (holders.size() < 8) {
            holders.add(traffic.report(FOR_EVER));
        }
        assertThat(holders).allMatch(Request::isServed);
    }

    private void advanceUntilNoLoans() {
        while (pool.stats().inUse() > 0) {
            traffic.each(STEP, traffic::lookup);
        }
    }

    private static void assertServedInOrder(List<Request> requests) {
        assertThat(requests).anyMatch(Request::isServed);
        assertThat(requests.stream()
                        .map(request -> request.isServed() ? request.servedAt : FOR_EVER)
                        .toList())
                .isSorted();
    }

    /** The queue has another thread deliver an asynchronous borrow, and while the reserve is on all borrows use it. */
    private boolean lendsWithoutTheQueue() throws SQLException {
        Connection connection = pool.getConnectionAsync().join();
        String holder = pool.holders().get(0).holder();
        connection.close();
        return holder.contains(Thread.currentThread().getName());
    }

    private List<CompletableFuture<Connection>> queueAsync(int count) {
        List<CompletableFuture<Connection>> borrows = new ArrayList<>();
        while (borrows.size() < count) {
            borrows.add(pool.getConnectionAsync());
        }
        return borrows;
    }

    private static CompletableFuture<Connection> firstServed(List<CompletableFuture<Connection>> borrows) {
        Await.until("a borrower is served", () -> borrows.stream().anyMatch(CompletableFuture::isDone));
        return borrows.stream().filter(CompletableFuture::isDone).findFirst().orElseThrow();
    }
}

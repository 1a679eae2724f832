package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The queue: order, turns, limits and interrupts. */
class WaitingTest extends PoolFixture {
    @Test
    void waitersAreServedInOrder() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        List<Borrower<Connection>> waiters =
                IntStream.range(0, 5).mapToObj(i -> queueBorrower()).toList();
        for (int i = 0; i < waiters.size(); i++) {
            held.close();
            held = waiters.get(i).get();
            assertThat(pool.stats().waiting()).isEqualTo(4 - i);
        }
    }

    @Test
    void onceATurnIsOverTheConnectionGoesStraightToTheOldestWaiter() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        Borrower<Connection> waiter = queueBorrower();
        advance(pool.getTurnLength());

        held.close();

        assertThat(reasonOf(catchThrowable(() -> pool.getConnection(Duration.ZERO))))
                .isEqualTo(FailureReason.EXHAUSTED);
        waiter.get().close();
    }

    @Test
    void aLongQueueThatNobodyOvertakesIsServedByHandingOver() throws Exception {
        List<Borrower<Connection>> waiters = longQueueOf(3);
        waiters.get(0).get().close();
        Connection second = waiters.get(1).get();

        Throwable refusal = aheadOfSleepers(() -> {
            second.close();
            return catchThrowable(() -> pool.getConnection(Duration.ZERO));
        });

        assertThat(reasonOf(refusal)).isEqualTo(FailureReason.EXHAUSTED);
        waiters.get(2).get().close();
    }

    @Test
    void aThreadThatComesStraightBackKeepsItsTurnInALongQueue() throws Exception {
        List<Borrower<Connection>> waiters = longQueueOf(2);
        Connection held = waiters.get(0).get();

        for (int i = 0; i < 3; i++) {
            Connection returned = held;
            held = aheadOfSleepers(() -> {
                returned.close();
                return pool.getConnection(Duration.ZERO);
            });
        }

        assertThat(waiters.get(1).isDone()).isFalse();
        held.close();
        advance(pool.getTurnLength());
        waiters.get(1).get().close();
    }

    @Test
    void aTurnOfZeroIsAStrictQueue() throws Exception {
        pool.setTurnLength(Duration.ZERO);
        startSingle();
        for (int i = 0; i < 50; i++) {
            Connection held = pool.getConnection();
            Borrower<Connection> waiter = queueBorrower();
            held.close();
            assertThat(pool.stats().inUse()).isEqualTo(1);
            waiter.get().close();
        }
    }

    @Test
    void aConnectionReturnedWithinItsTurnStillReachesASleepingWaiter() throws Exception {
        startSingle();
        for (int i = 0; i < 200; i++) {
            Connection held = pool.getConnection();
            Borrower<Connection> waiter = i % 2 == 0 ? queueBorrower() : inBackground(pool::getConnection);
            held.close();
            waiter.get().close();
        }
        assertThat(pool.stats().borrows()).isEqualTo(400);
    }

    @Test
    void aWaiterOfferedADeadConnectionKeepsItsPlace() throws Exception {
        StubConnection physical = startSingle();
        Connection held = pool.getConnection();
        Borrower<Connection> first = queueBorrower();
        Borrower<Connection> second = queueBorrower();
        physical.kill();
        advance(ofSeconds(1));

        held.close();

        assertThat(db.behind(first.get()).id()).isEqualTo(2);
        assertThat(second.isDone()).isFalse();
    }

    @Test
    @Tag("slow")
    void waitersSleepUntilTheirDeadlineAndLeaveNothingBehind() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        List<Borrower<Connection>> waiters = IntStream.range(0, 500)
                .mapToObj(i -> inBackground(pool::getConnection))
                .toList();
        clock.awaitSleepers(501);
        awaitWorkers();
        long parks = clock.parks();
        for (int i = 0; i < 100; i++) {
            clock.advance(ofMillis(100));
        }
        assertThat(clock.parks() - parks).as("only the keeper wakes").isLessThan(100);

        advance(ofSeconds(20));
        assertThat(waiters).allMatch(waiter -> reasonOf(waiter.failure()) == FailureReason.EXHAUSTED);
        assertThat(pool.stats().timeouts()).isEqualTo(500);
        held.close();
        assertThat(pool.stats().waiting()).isZero();
        assertThat(pool.stats().idle()).isEqualTo(1);
    }

    @Test
    void aFullQueueTurnsBorrowersAwayAtOnce() throws Exception {
        pool.setMaxWaiters(1);
        startSingle();
        Connection held = pool.getConnection();
        Borrower<Connection> waiter = queueBorrower();
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.QUEUE_FULL);
        held.close();
        waiter.get().close();
    }

    @Test
    void aTimeoutOfZeroWaitsForAConnectButNotForABorrower() throws Exception {
        pool.setAcquireTimeout(Duration.ZERO);
        pool.resize(0, 2);
        List<Connection> held = borrow(2);
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.EXHAUSTED);
        closeAll(held);

        advance(ofSeconds(1));
        closeAll(borrow(2));
    }

    @Test
    void aTimeoutOfZeroDoesNotWaitForASecondAttempt() {
        pool.setMinSize(0);
        db.fail("connect", () -> new SQLException("refused", "08001"));
        assertThat(reasonOf(catchThrowable(() -> pool.getConnection(Duration.ZERO))))
                .isEqualTo(FailureReason.UNREACHABLE);
    }

    @Test
    void aCallsOwnTimeoutReplacesThePools() throws Exception {
        startSingle();
        try (Connection held = pool.getConnection()) {
            Borrower<Connection> waiter = inBackground(() -> pool.getConnection(ofMillis(70)));
            awaitStats("it queues", stats -> stats.waiting() == 1);
            advance(ofMillis(69));
            assertThat(waiter.isDone()).isFalse();
            advance(ofMillis(1));
            assertThat(waiter.failure()).hasMessageContaining("after 70 ms");
            assertThat(held.isClosed()).isFalse();
        }
        assertThatIllegalArgumentException().isThrownBy(() -> pool.getConnection(ofMillis(-1)));
    }

    @Test
    void anInterruptEndsTheWaitKeepsItsFlagAndLosesNoSlot() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        Borrower<String> waiter = inBackground(() -> reasonOf(catchThrowable(pool::getConnection)) + " "
                + Thread.currentThread().isInterrupted());
        awaitStats("it queues", stats -> stats.waiting() == 1);
        waiter.thread.interrupt();
        assertThat(waiter.get()).isEqualTo("INTERRUPTED true");
        held.close();
        assertThat(pool.stats().idle()).isEqualTo(1);
    }

    @Test
    @Tag("slow")
    void anInterruptRacingWithTheHandOverLosesNoSlot() throws Exception {
        pool.setTurnLength(Duration.ZERO);
        startSingle();
        for (int i = 0; i < 100; i++) {
            Connection held = pool.getConnection();
            AtomicBoolean sent = new AtomicBoolean();
            Borrower<Boolean> waiter = inBackground(() -> {
                Throwable unusedEitherOutcome =
                        catchThrowable(() -> pool.getConnection().close());
                Await.until("the interrupt is sent", sent::get);
                return Thread.currentThread().isInterrupted();
            });
            awaitStats("it queues", stats -> stats.waiting() == 1);
            waiter.thread.interrupt();
            sent.set(true);
            held.close();
            assertThat(waiter.get()).isTrue();
            assertThat(pool.stats().idle()).isEqualTo(1);
        }
    }

    @Test
    void anInterruptedThreadStillRollsBackAndKeepsItsFlag() throws Exception {
        StubConnection physical = startSingle();
        AtomicBoolean driverSawFlag = new AtomicBoolean();
        physical.run("Connection.rollback", () -> driverSawFlag.set(Thread.interrupted()));
        Thread.currentThread().interrupt();
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "insert");
        }
        assertThat(Thread.interrupted()).isTrue();
        assertThat(driverSawFlag).isFalse();
        assertThat(physical.pending()).isEmpty();
        assertThat(pool.stats().idle()).isEqualTo(1);
    }

    @Test
    void aSocketClosedByAnInterruptCastsNoDoubtOnTheOthers() throws Exception {
        startFull(2);
        try (Connection connection = pool.getConnection()) {
            db.behind(connection).kill();
            Thread.currentThread().interrupt();
            assertThatThrownBy(() -> execute(connection, "select 1")).isInstanceOf(SQLException.class);
        }
        assertThat(Thread.interrupted()).isTrue();
        closeAll(borrow(2));
        assertThat(db.connections()).noneMatch(physical -> physical.calls().contains("Connection.isValid"));
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3})
    void aThreadMayTakeItsConnectionAgainWithinATurnAndTheWaiterHasItWhenThatEnds(int retakes) throws Exception {
        startSingle();
        advance(ofMillis(100));
        Connection held = pool.getConnection();
        Borrower<Connection> waiter = queueBorrower();
        for (int i = 0; i < retakes; i++) {
            Connection returned = held;
            held = aheadOfSleepers(() -> {
                returned.close();
                return pool.getConnection();
            });
        }
        awaitWorkers();
        assertThat(waiter.isDone()).isFalse();

        held.close();
        advance(pool.getTurnLength());

        waiter.get().close();
    }

    @Test
    void aTimeoutOfZeroCountsAsATimeoutAndAFullQueueDoesNot() throws Exception {
        pool.setMaxWaiters(0);
        startSingle();
        loan(held -> {
            assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.QUEUE_FULL);
            assertThat(pool.stats().timeouts()).isZero();

            assertThatThrownBy(() -> pool.getConnection(Duration.ZERO)).isInstanceOf(SQLException.class);
            assertThat(pool.stats().timeouts()).isEqualTo(1);
        });
    }

    @Test
    void whileFailingFastAWaiterHopesHalfASecondForAConnectionThatIsOpen() throws Exception {
        holdOneWhileConnectsFail();
        advance(ofMillis(130));
        Borrower<Connection> waiter = queueBorrower();

        run(ofMillis(499), ofMillis(499));
        assertThat(waiter.isDone()).isFalse();
        advance(ofMillis(1));

        assertThat(reasonOf(waiter.failure())).isEqualTo(FailureReason.UNREACHABLE);
    }

    @Test
    void aPoolThatIsFullDoesNotFailFastOverAnOldFailureToOpen() throws Exception {
        Connection held = holdOneWhileConnectsFail();
        pool.resize(1, 1);
        Borrower<Connection> waiter = queueBorrower();

        run(ofSeconds(1), ofMillis(500));
        held.close();

        waiter.get().close();
    }

    @Test
    void whileFailingFastAWaiterHasNothingToHopeForOnceTheLastConnectionIsGone() throws Exception {
        Connection held = holdOneWhileConnectsFail();
        Borrower<Connection> waiter = queueBorrower();

        held.abort(Runnable::run);

        assertThat(reasonOf(waiter.failure())).isEqualTo(FailureReason.UNREACHABLE);
    }

    @Test
    void whileABorrowerWaitsRetriesDoNotBackOffBeyond400Millis() throws Exception {
        pool.resize(0, 1);
        db.fail("connect", () -> new SQLException("refused", "08001")).times(8);
        Borrower<Connection> waiter = queueBorrower();

        run(ofMillis(8 * 400), ofMillis(400));

        waiter.get().close();
    }

    private Connection holdOneWhileConnectsFail() throws SQLException {
        pool.setFailFast(true);
        startSingle();
        Connection held = pool.getConnection();
        db.fail("connect", () -> new SQLException("refused", "08001"));
        pool.resize(2, 2);
        log.await("cannot open a connection");
        return held;
    }

    /** Borrowers that have waited for over a turn. The first has just been handed the only connection. */
    private List<Borrower<Connection>> longQueueOf(int length) throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        List<Borrower<Connection>> waiters =
                IntStream.range(0, length).mapToObj(i -> queueBorrower()).toList();
        advance(pool.getTurnLength());
        held.close();
        return waiters;
    }
}

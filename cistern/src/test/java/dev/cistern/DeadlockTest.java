package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;

class DeadlockTest extends PoolFixture {
    /** Four threads that each hold one of four connections, and wait for another. */
    private List<Borrower<Boolean>> nest() throws Exception {
        startFull(4);
        List<Semaphore> go = new ArrayList<>();
        List<Borrower<Boolean>> threads = new ArrayList<>();
        for (int i = 0; i < 4; i++) {
            Semaphore turn = new Semaphore(0);
            go.add(turn);
            threads.add(inBackground(() -> {
                try (Connection outer = pool.getConnection()) {
                    turn.acquire();
                    pool.getConnection().close();
                    return outer.isClosed();
                }
            }));
        }
        awaitStats("each holds one", stats -> stats.inUse() == 4);
        for (int i = 0; i < 4; i++) {
            int waiting = i + 1;
            go.get(i).release();
            awaitStats("it waits for a second", stats -> stats.waiting() == waiting);
        }
        return threads;
    }

    @Test
    void aSuspectedCycleIsLoggedOnceAndNamedAtTheTimeout() throws Exception {
        List<Borrower<Boolean>> threads = nest();
        run(ofMillis(1500), ofMillis(250));
        assertThat(log.await("suspected deadlock")).contains("holds #1 and waits");
        run(ofSeconds(28), ofSeconds(1));
        assertThat(threads).noneMatch(Borrower::isDone);
        assertThat(log.messages("suspected deadlock")).hasSize(1);

        advance(ofSeconds(1));

        List<Throwable> failures = new ArrayList<>();
        for (Borrower<Boolean> thread : threads) {
            failures.add(catchThrowable(thread::get));
        }
        assertThat(failures)
                .filteredOn(failure -> failure != null && reasonOf(failure.getCause()) == FailureReason.DEADLOCK)
                .isNotEmpty()
                .allMatch(failure -> failure.getMessage().contains("and waits"));
    }

    @Test
    void anAsynchronousProgramThatLooksLikeACycleIsServed() throws Exception {
        startFull(2);
        List<Connection> awaitingCallback = new CopyOnWriteArrayList<>();
        CyclicBarrier bothHold = new CyclicBarrier(2);
        Callable<Connection> twoRequests = () -> {
            Connection connection = pool.getConnection();
            beginWork(connection);
            awaitingCallback.add(connection);
            bothHold.await();
            return pool.getConnection();
        };
        List<Borrower<Connection>> threads = List.of(inBackground(twoRequests), inBackground(twoRequests));
        awaitStats("both wait", stats -> stats.waiting() == 2);

        run(ofSeconds(10), ofMillis(500));

        closeAll(awaitingCallback);
        for (Borrower<Connection> thread : threads) {
            thread.get().close();
        }
    }

    @Test
    void deadlockTimeoutFailsTheYoungestOfACycle() throws Exception {
        pool.setDeadlockTimeout(ofSeconds(3));
        List<Borrower<Boolean>> threads = nest();

        Duration took = advanceUntil(ofMillis(250), ofSeconds(4), threads.get(3)::isDone);

        assertThat(took).isGreaterThanOrEqualTo(ofSeconds(3));
        Throwable failure = threads.get(3).failure();
        assertThat(reasonOf(failure)).isEqualTo(FailureReason.DEADLOCK);
        assertThat(failure.getMessage().split("and waits", -1)).hasSize(5);
        for (Borrower<Boolean> other : threads.subList(0, 3)) {
            assertThat(other.get()).isFalse();
        }
    }

    @Test
    void aConnectionHandedToAThreadThatUsesItIsNoDeadlock() throws Exception {
        startFull(2);
        List<Connection> handedOver = new CopyOnWriteArrayList<>();
        CyclicBarrier bothHold = new CyclicBarrier(2);
        Callable<Connection> nested = () -> {
            handedOver.add(pool.getConnection());
            bothHold.await();
            return pool.getConnection();
        };
        List<Borrower<Connection>> threads = List.of(inBackground(nested), inBackground(nested));
        awaitStats("both wait", stats -> stats.waiting() == 2);
        execute(handedOver.get(0), "select 1");

        run(ofSeconds(10), ofMillis(500));

        assertThat(threads).noneMatch(Borrower::isDone);
        closeAll(handedOver);
        for (Borrower<Connection> thread : threads) {
            thread.get().close();
        }
    }

    @Test
    void oneThreadThatHoldsEverythingIsLeftToItsTimeout() throws Exception {
        startSingle();
        Borrower<List<Connection>> greedy = inBackground(() -> borrow(2));
        awaitStats("it waits", stats -> stats.waiting() == 1);
        queueBorrower();
        run(ofSeconds(29), ofSeconds(1));
        assertThat(greedy.isDone()).isFalse();
        advance(ofSeconds(1));
        assertThat(greedy.failure()).hasMessageContaining("This thread itself holds 1");
    }
}

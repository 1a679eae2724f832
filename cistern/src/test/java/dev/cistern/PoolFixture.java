package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.LogCapture;
import dev.cistern.testkit.stub.StubConnection;
import dev.cistern.testkit.stub.StubDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterEach;

/** A pool on the stub driver and the fake clock, audited after every test. Time stands still until a test moves it. */
public abstract class PoolFixture {
    protected final StubDatabase db = new StubDatabase();
    protected final FakeClock clock = new FakeClock();
    protected final LogCapture log = new LogCapture();
    private final KeeperClock keeperClock = new KeeperClock();
    protected final CisternDataSource pool = new CisternDataSource(Settings.DEFAULTS, keeperClock);

    protected PoolFixture() {
        pool.setUrl(db.url());
        pool.setCloseTimeout(Duration.ZERO);
    }

    @AfterEach
    final void nothingLeaksAndNothingWasLentTwice() {
        List<String> violations = db.violations();
        db.close();
        pool.close();
        log.close();
        assertThat(violations).isEmpty();
        Await.until("every connection is closed", () -> db.closed() == db.opened());
    }

    /** Moves time in one jump, and returns once the keeper has done what fell due. */
    protected final void advance(Duration duration) {
        clock.advance(duration);
        keeperClock.awaitKeeper();
    }

    /** Moves time in steps until the condition holds, letting background work finish in between, and says how far. */
    protected final Duration advanceUntil(Duration step, Duration limit, Callable<Boolean> condition) throws Exception {
        Duration passed = Duration.ZERO;
        for (awaitWorkers(); !condition.call(); awaitWorkers()) {
            assertThat(passed).as("fake time spent waiting").isLessThan(limit);
            advance(step);
            passed = passed.plus(step);
        }
        return passed;
    }

    /** Moves time in steps, letting background work finish in between. */
    protected final void run(Duration total, Duration step) {
        for (Duration passed = Duration.ZERO; passed.compareTo(total) < 0; passed = passed.plus(step)) {
            awaitWorkers();
            advance(step);
        }
        awaitWorkers();
    }

    /** Returns once every thread of the pool and every background borrower is waiting, in a gate or for work. */
    protected final void awaitWorkers() {
        int[] quietLooks = {0};
        Await.until("the pool's threads are all waiting", () -> {
            PoolStats before = pool.stats();
            boolean quiet = keeperClock.jobsNotBegun.get() == 0
                    && clock.sleepers() <= before.waiting() + 1
                    && Activity.isQuiet("cistern-" + pool.getName() + "-")
                    && Activity.isQuiet("borrower");
            quietLooks[0] = quiet && before.equals(pool.stats()) ? quietLooks[0] + 1 : 0;
            return quietLooks[0] >= 2;
        });
    }

    protected final void awaitStats(String what, Predicate<PoolStats> condition) {
        Await.until(what, () -> condition.test(pool.stats()));
    }

    /** Starts a pool of a fixed size, and waits until it is full. */
    protected final void startFull(int size) throws SQLException {
        pool.resize(size, size);
        pool.start();
        awaitStats("the pool is full", stats -> stats.idle() == size);
    }

    /** Starts a pool of one, and gives its connection with no calls on record. */
    protected final StubConnection startSingle() throws SQLException {
        startFull(1);
        StubConnection only = db.connections().get(0);
        only.clearCalls();
        return only;
    }

    /** {@link #startSingle}, with the dialect of the named product. */
    protected final StubConnection startSinglePosingAs(String product) throws SQLException {
        db.answer("DatabaseMetaData.getDatabaseProductName", product);
        return startSingle();
    }

    /** Enough loans for the pool to publish its time, which opens the fastest path. */
    protected final void makeBusy() throws SQLException {
        for (int i = 0; i < 100; i++) {
            pool.getConnection().close();
        }
    }

    protected final void loan(Use use) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            use.accept(connection);
        }
    }

    /** The calls that one loan, its return included, makes to the only connection. */
    protected final List<String> callsOfLoan(StubConnection physical, Use use) throws SQLException {
        physical.clearCalls();
        loan(use);
        return physical.calls();
    }

    /** Lets the closes that are under way finish first. */
    protected final Map<CloseCause, Long> closedSoFar() {
        awaitStats("nothing is closing", stats -> stats.closing() == 0);
        return pool.stats().closed();
    }

    protected final List<Connection> borrow(int count) throws SQLException {
        List<Connection> handles = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            handles.add(pool.getConnection());
        }
        return handles;
    }

    /** Starts a borrower, and returns once it is in the queue or done. */
    protected final Borrower<Connection> queueBorrower() {
        int before = pool.stats().waiting();
        Borrower<Connection> borrower = inBackground(pool::getConnection);
        Await.until(
                "the borrower queues", () -> borrower.isDone() || pool.stats().waiting() > before);
        return borrower;
    }

    /** Runs a step while no sleeping borrower can get a core, however it is woken. */
    protected final <T> T aheadOfSleepers(Callable<T> step) throws Exception {
        awaitWorkers();
        keeperClock.borrowersMayWake = new CompletableFuture<>();
        try {
            return step.call();
        } finally {
            keeperClock.borrowersMayWake.complete(null);
        }
    }

    public static <T> Borrower<T> inBackground(Callable<T> task) {
        return new Borrower<>(task);
    }

    public static void closeAll(List<Connection> handles) throws SQLException {
        for (Connection handle : handles) {
            handle.close();
        }
    }

    public static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    public static void select(Connection connection) throws SQLException {
        execute(connection, "select 1");
    }

    /** Leaves a write uncommitted. */
    public static void beginWork(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        execute(connection, "insert unfinished");
    }

    public static FailureReason reasonOf(Throwable failure) {
        assertThat(failure).isInstanceOf(BorrowFailure.class);
        return ((BorrowFailure) failure).reason();
    }

    /** What a borrower does with its connection. */
    public interface Use {
        void accept(Connection connection) throws SQLException;
    }

    /** A task on a thread of its own. */
    public static final class Borrower<T> {
        public final Thread thread;
        private final Future<T> outcome;

        Borrower(Callable<T> task) {
            CompletableFuture<T> future = new CompletableFuture<>();
            outcome = future;
            thread = new Thread(
                    () -> {
                        try {
                            future.complete(task.call());
                        } catch (Throwable e) {
                            future.completeExceptionally(e);
                        }
                    },
                    "borrower");
            thread.setDaemon(true);
            thread.start();
        }

        public boolean isDone() {
            return outcome.isDone();
        }

        public T get() throws Exception {
            return outcome.get(30, TimeUnit.SECONDS);
        }

        public Throwable failure() {
            Throwable thrown = catchThrowable(this::get);
            assertThat(thrown).isInstanceOf(ExecutionException.class);
            return thrown.getCause();
        }
    }

    /** The fake clock, which also sees the keeper go to sleep. */
    private final class KeeperClock implements Clock {
        final AtomicInteger jobsNotBegun = new AtomicInteger();
        volatile CompletableFuture<Void> borrowersMayWake = CompletableFuture.completedFuture(null);
        private volatile Thread keeper;
        private volatile long keeperParks;
        private volatile long keeperDeadline;

        @Override
        public long nanoTime() {
            return clock.nanoTime();
        }

        @Override
        public long wallMillis() {
            return clock.wallMillis();
        }

        @Override
        @SuppressWarnings("NonAtomicVolatileUpdate") // Only the keeper writes it.
        public void parkUntil(long nanoTime) {
            if (Thread.currentThread().getName().endsWith("-keeper")) {
                keeper = Thread.currentThread();
                keeperDeadline = nanoTime;
                keeperParks++;
            }
            clock.parkUntil(nanoTime);
            if (Thread.currentThread().getName().equals("borrower")) {
                borrowersMayWake.join();
            }
        }

        @Override
        public Runnable handingOver(Runnable job) {
            jobsNotBegun.incrementAndGet();
            return () -> {
                jobsNotBegun.decrementAndGet();
                job.run();
            };
        }

        /** Twice, since the first park may have been planned before time moved. */
        void awaitKeeper() {
            Await.until("the keeper has started", () -> keeper != null);
            for (int i = 0; i < 2; i++) {
                long before = keeperParks;
                Await.until("the keeper catches up", () -> {
                    LockSupport.unpark(keeper);
                    return !keeper.isAlive() || (keeperParks > before && keeperDeadline - clock.nanoTime() > 0);
                });
            }
        }
    }
}

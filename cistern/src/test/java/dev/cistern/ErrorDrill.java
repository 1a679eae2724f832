package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;

import dev.cistern.pool.AcquireException;
import dev.cistern.pool.Lease;
import dev.cistern.pool.Lifecycle;
import dev.cistern.pool.Pool;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import java.util.function.Supplier;
import java.util.logging.LogManager;

/** Real overflows and a really full heap. It has a JVM of its own, because either can spoil a class for other tests. */
final class ErrorDrill {
    private interface Step {
        void run() throws Exception;
    }

    private static final int SIZE = 2;
    private static final int ENOUGH_SUCCESSES = 10;
    private static final Step NOTHING = () -> {};

    private static volatile Object[] hoard;
    private static volatile boolean over;

    private final StubDatabase db = new StubDatabase();
    private final CisternDataSource pool;
    private final List<Connection> held = new ArrayList<>();
    private Connection connection;
    private CompletableFuture<Connection> future;
    private Lease<Object> lease;

    private int framesToUnwind;
    private Throwable outcome;

    private ErrorDrill() throws SQLException {
        db.recordCalls(false);
        pool = CisternDataSource.builder()
                .url(db.url())
                .name("drill")
                .minSize(SIZE)
                .maxSize(SIZE)
                .acquireTimeout(ofSeconds(10))
                .build();
        requireFullCapacity();
    }

    public static void main(String[] arguments) throws Exception {
        LogManager.getLogManager().reset();
        ErrorDrill drill = new ErrorDrill();
        var task = new FutureTask<>(() -> {
            if (arguments[0].equals("heap")) {
                drill.fillHeap();
            } else {
                drill.overflowConnections();
                drill.overflowLeases();
            }
            return "the pool is whole";
        });
        Thread thread = new Thread(null, task, "drill", 192 << 10);
        thread.setDaemon(true);
        thread.start();
        System.out.println(task.get());
    }

    private void overflowConnections() throws Exception {
        Step holdOne = () -> connection = pool.getConnection();
        Step holdAll = () -> holdUpTo(SIZE);
        Step borrowAsync = () -> future = pool.getConnectionAsync();
        // First, so that it also meets every class of that path uninitialised.
        atEveryDepth("timed out", holdAll, this::timeOut);
        atEveryDepth("at hand", NOTHING, holdOne);
        atEveryDepth("queued for a check", () -> pool.setValidationInterval(ofNanos(0)), holdOne);
        pool.setValidationInterval(ofSeconds(1));
        atEveryDepth("queued for a connect", this::empty, holdOne);
        atEveryDepth("asynchronous and queued", holdAll, borrowAsync);
        atEveryDepth("asynchronous for a connect", this::empty, borrowAsync);
        atEveryDepth("call", holdOne, () -> connection.commit(), () -> PoolFixture.beginWork(connection));
        atEveryDepth("return", holdOne, () -> connection.close());
        atEveryDepth("return with work", holdOne, () -> connection.close(), () -> PoolFixture.beginWork(connection));
        atEveryDepth("return to a waiter", holdOne, () -> connection.close(), () -> {
            holdUpTo(SIZE - 1);
            pool.setTurnLength(ofNanos(0));
            borrowAsync.run();
        });
        atEveryDepth("purge", NOTHING, pool::purge);
        atEveryDepth("health", NOTHING, pool::health);
    }

    private void overflowLeases() throws Exception {
        Lifecycle<Object> objects = new Lifecycle<>() {
            @Override
            public Object open() {
                return new Object();
            }

            @Override
            public Object open(Object key) {
                return key;
            }

            @Override
            public boolean check(Object item) {
                return true;
            }

            @Override
            public void close(Object item) {}
        };
        try (Pool<Object> generic = Pool.builder(objects).maxSize(1).build()) {
            Step acquire = () -> lease = generic.acquire(ofSeconds(10));
            Step audit = () -> {
                if (lease != null) {
                    lease.close();
                    lease = null;
                }
                awaitRest(generic::health, generic::stats);
                generic.acquire(ofSeconds(10)).close();
            };
            audit.run();
            dive("acquire", NOTHING, acquire, audit);
            dive("acquire for a key", NOTHING, () -> lease = generic.acquireFor("key"), audit);
            dive("end a lease", acquire, () -> lease.close(), audit);
            dive("invalidate", acquire, () -> lease.invalidate(), audit);
            Step refused = () -> {
                try {
                    generic.acquire(ofNanos(1000));
                    throw new AssertionError("lent twice");
                } catch (AcquireException expected) {
                    // The step has run to its end.
                }
            };
            dive("acquire in vain", acquire, refused, audit);
        }
    }

    private void timeOut() {
        try {
            pool.getConnection(ofNanos(1000));
            throw new AssertionError("lent twice");
        } catch (SQLException expected) {
            // The step has run to its end.
        }
    }

    private void empty() {
        pool.resize(0, SIZE);
        pool.purge();
    }

    private void holdUpTo(int count) throws SQLException {
        while (held.size() < count) {
            held.add(pool.getConnection());
        }
    }

    private void atEveryDepth(String name, Step before, Step deep) throws Exception {
        atEveryDepth(name, before, deep, NOTHING);
    }

    private void atEveryDepth(String name, Step before, Step deep, Step justBefore) throws Exception {
        Step both = () -> {
            before.run();
            justBefore.run();
        };
        dive(name, both, deep, () -> {
            if (connection != null) {
                connection.close();
                connection = null;
            }
            PoolFixture.closeAll(held);
            held.clear();
            if (future != null) {
                future.get().close();
                future = null;
            }
            awaitRest(pool::health, pool::stats);
            requireFullCapacity();
        });
    }

    /** Gives the step one small frame more each time, from none until it has enough. */
    private void dive(String name, Step before, Step deep, Step audit) throws Exception {
        int overflows = 0;
        for (int frames = 0, successes = 0; successes < ENOUGH_SUCCESSES; frames++) {
            before.run();
            framesToUnwind = frames;
            outcome = null;
            descend(deep);
            if ((outcome != null && !isOverflow(outcome)) || framesToUnwind >= 0) {
                throw new AssertionError(name + ", with " + frames + " frames", outcome);
            }
            overflows += outcome == null ? 0 : 1;
            successes = outcome == null ? successes + 1 : 0;
            try {
                audit.run();
            } catch (Exception | AssertionError e) {
                e.addSuppressed(outcome == null ? new Throwable("no overflow") : outcome);
                throw new AssertionError(name + ", with " + frames + " frames: " + pool.stats(), e);
            }
        }
        System.out.println(name + ": " + overflows + " overflows");
    }

    /** The JDK wraps one that strikes while it links a lambda. A class that has been spoilt is no overflow. */
    private static boolean isOverflow(Throwable error) {
        return error instanceof StackOverflowError
                || (error.getCause() != null && !(error instanceof LinkageError) && isOverflow(error.getCause()));
    }

    @SuppressWarnings("InfiniteRecursion") // The overflow is the point.
    private void descend(Step deep) {
        try {
            descend(deep);
        } catch (StackOverflowError bottom) {
            // From here the frames are counted.
        }
        if (framesToUnwind-- == 0) {
            try {
                deep.run();
            } catch (Throwable e) {
                outcome = e;
            }
        }
    }

    /** A health check acts on marks at once, which spares each depth the wait for a sweep. */
    private static void awaitRest(Runnable health, Supplier<PoolStats> stats) {
        Await.until("nothing is in use or waiting", ofSeconds(10), () -> {
            if (stats.get().inUse() > 0) {
                health.run();
            }
            PoolStats now = stats.get();
            return now.inUse() + now.waiting() + now.hung() == 0;
        });
    }

    private void requireFullCapacity() throws SQLException {
        holdUpTo(SIZE);
        for (Connection one : held) {
            PoolFixture.select(one);
        }
        PoolFixture.closeAll(held);
        held.clear();
    }

    private void fillHeap() throws Exception {
        Thread.setDefaultUncaughtExceptionHandler((thread, e) -> {});
        // Short periods keep the keeper and the workers allocating.
        pool.setMaxLifetime(ofMillis(50));
        pool.setValidationInterval(ofMillis(1));
        List<Thread> borrowers = new ArrayList<>();
        for (int i = 0; i < 2 * SIZE; i++) {
            borrowers.add(new Thread(this::borrowUntilOver));
            borrowers.get(i).start();
        }
        for (int i = 0; i < 3; i++) {
            long opened = pool.stats().opened();
            Await.until("connections are renewed", () -> pool.stats().opened() > opened + SIZE);
            hoardAll();
        }
        over = true;
        for (Thread borrower : borrowers) {
            borrower.join();
        }
        awaitRest(() -> {}, pool::stats);
        requireFullCapacity();
        if (Activity.threads("cistern-drill-keeper").isEmpty()) {
            throw new AssertionError("the keeper has died");
        }
    }

    private void borrowUntilOver() {
        while (!over) {
            try (Connection borrowed = pool.getConnection()) {
                PoolFixture.select(borrowed);
            } catch (Throwable e) {
                // Anything may fail while the heap is full.
            }
        }
    }

    /** Goes on failing for a while, so that the other threads do too. */
    private static void hoardAll() {
        try {
            for (int failures = 0, size = 1 << 16; failures < 12; failures++, size = size / 16 + 1) {
                try {
                    while (true) {
                        Object[] more = new Object[size];
                        more[0] = hoard;
                        hoard = more;
                    }
                } catch (OutOfMemoryError full) {
                    // Smaller pieces may still fit.
                }
            }
        } finally {
            hoard = null;
        }
    }
}

package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofNanos;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubConnection;
import dev.cistern.testkit.stub.StubDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Everything at once on the real clock, audited against the invariants of the engine's package. */
class StressTest {
    private static final int CAP = 4;
    private static final int THREADS = 12;
    private static final int ROUNDS = Integer.getInteger("stress.rounds", 1500);

    private final StubDatabase db = new StubDatabase();
    private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final AtomicLong served = new AtomicLong();
    private final AtomicLong rounds = new AtomicLong();
    private CisternDataSource pool;

    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2, 3, 4})
    void theInvariantsHold(long seed) throws Exception {
        db.recordCalls(false);
        pool = CisternDataSource.builder()
                .url(db.url())
                .maxSize(CAP)
                .maxLifetime(ofMillis(30))
                .idleTimeout(ofMillis(10))
                .keepAlive(ofMillis(5))
                .validationInterval(ofMillis(2))
                .turnLength(ofMillis(seed % 2))
                .closeTimeout(ofMinutes(1))
                .build();
        SplittableRandom random = new SplittableRandom(seed);
        List<PoolFixture.Borrower<Boolean>> borrowers = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            SplittableRandom own = random.split();
            borrowers.add(PoolFixture.inBackground(() -> borrowRepeatedly(own)));
        }
        boolean closeMidway = seed > 2;
        long until = (long) THREADS * ROUNDS * (closeMidway ? 1 : 2) / 2;
        Await.until("the borrowers have had their rounds", ofSeconds(100), () -> {
            disturb(random, borrowers);
            return rounds.get() >= until || borrowers.stream().anyMatch(PoolFixture.Borrower::isDone);
        });
        pool.resume();
        if (closeMidway) {
            pool.close();
        }
        for (PoolFixture.Borrower<Boolean> borrower : borrowers) {
            borrower.get();
        }
        assertThat(pool.stats().borrows())
                .as("I5: every loan reached a borrower")
                .isEqualTo(served.get())
                .isGreaterThan(ROUNDS);
        if (!closeMidway) {
            assertFullCapacity();
            pool.close();
        }

        assertThat(db.violations()).as("I1").isEmpty();
        assertThat(db.mostOpenAtOnce()).as("I2").isLessThanOrEqualTo(CAP);
        assertThat(db.closed()).as("I6").isEqualTo(db.opened());
        assertThat(pool.stats().isDrained()).isTrue();
        assertThat(pool.stats().closedTotal()).isEqualTo(db.opened());
        assertThat(Set.copyOf(db.committed())).as("committed work").isEqualTo(acknowledged);
    }

    /** The clock is read all through the engine, under its lock and on its own threads, so it fails at all those places. */
    @ParameterizedTest(name = "seed {0}")
    @ValueSource(longs = {1, 2})
    void errorsOnAnyThreadLoseNothing(long seed) throws Exception {
        Errors errors = new Errors(seed);
        db.recordCalls(false);
        for (String call : List.of("connect", "Statement.execute", "Connection.rollback", "Connection.isValid")) {
            db.run(call, errors::sometimes);
        }
        pool = new CisternDataSource(Settings.DEFAULTS, errors);
        pool.setUrl(db.url());
        pool.resize(1, CAP);
        pool.setMaxLifetime(ofMillis(30));
        pool.setValidationInterval(ofMillis(1));
        pool.setTurnLength(ofMillis(seed % 2));
        pool.start();
        errors.on = true;
        SplittableRandom random = new SplittableRandom(seed);
        List<PoolFixture.Borrower<Boolean>> borrowers = new ArrayList<>();
        for (int i = 0; i < THREADS; i++) {
            SplittableRandom own = random.split();
            borrowers.add(PoolFixture.inBackground(() -> borrowThroughErrors(own, errors)));
        }
        Await.until("enough Errors have struck", ofSeconds(100), () -> errors.thrown.get() >= ROUNDS / 3);
        errors.on = false;
        for (PoolFixture.Borrower<Boolean> borrower : borrowers) {
            borrower.get();
        }

        Await.until("I7: the pool comes to rest", ofSeconds(10), () -> {
            PoolStats stats = pool.stats();
            return stats.inUse() + stats.waiting() + stats.hung() == 0;
        });
        assertFullCapacity();
        pool.close();
        assertThat(db.violations()).as("I1").isEmpty();
        assertThat(db.closed()).as("I6").isEqualTo(db.opened());
        assertThat(pool.stats().isDrained()).isTrue();
        assertThat(db.committed()).containsAll(acknowledged).noneMatch(write -> write.contains("unfinished"));
    }

    private boolean borrowThroughErrors(SplittableRandom random, Errors errors) throws Exception {
        while (errors.on) {
            int choice = random.nextInt(8);
            try (Connection connection = choice == 0
                    ? pool.getConnectionAsync().get()
                    : pool.getConnection(choice == 1 ? ofNanos(random.nextInt(300_000)) : ofSeconds(20))) {
                String write = random.nextBoolean() ? "insert unfinished" : "insert " + random.nextLong();
                connection.setAutoCommit(false);
                PoolFixture.execute(connection, write);
                if (!write.contains("unfinished")) {
                    connection.commit();
                    acknowledged.add(write);
                }
            } catch (SQLException | ExecutionException | VirtualMachineError e) {
                // This request is lost, and the audit says whether anything else is.
            }
        }
        return true;
    }

    /** The real clock, and a source of Errors. */
    private static final class Errors implements Clock {
        final AtomicLong thrown = new AtomicLong();
        volatile boolean on;
        private final Random random;

        Errors(long seed) {
            random = new Random(seed);
        }

        void sometimes() {
            if (on && random.nextInt(100) == 0) {
                throw thrown.incrementAndGet() % 2 == 0 ? new StackOverflowError() : new OutOfMemoryError();
            }
        }

        @Override
        public long nanoTime() {
            sometimes();
            return System.nanoTime();
        }

        @Override
        public long wallMillis() {
            return System.currentTimeMillis();
        }

        @Override
        public void parkUntil(long nanoTime) {
            sometimes();
            Clock.SYSTEM.parkUntil(nanoTime);
        }

        @Override
        public Runnable handingOver(Runnable job) {
            sometimes();
            return job;
        }
    }

    private void assertFullCapacity() throws SQLException {
        pool.resize(0, CAP);
        List<Connection> all = new ArrayList<>();
        for (int i = 0; i < CAP; i++) {
            all.add(pool.getConnection());
        }
        PoolFixture.closeAll(all);
    }

    private void disturb(SplittableRandom random, List<PoolFixture.Borrower<Boolean>> borrowers) {
        PoolStats stats = pool.stats();
        assertThat(stats.total() + stats.opening() + stats.closing()).as("I2").isLessThanOrEqualTo(CAP);
        switch (random.nextInt(12)) {
            case 0 -> pool.resize(random.nextInt(2), 1 + random.nextInt(CAP));
            case 1 -> pool.pause();
            case 2, 3, 4 -> borrowers.get(random.nextInt(THREADS)).thread.interrupt();
            default -> pool.resume();
        }
    }

    private boolean borrowRepeatedly(SplittableRandom random) throws Exception {
        Connection stale = null;
        for (int i = 0; i < ROUNDS; i++, rounds.incrementAndGet()) {
            boolean hurried = random.nextInt(5) == 0;
            Connection connection;
            try {
                connection = hurried ? pool.getConnection(ofNanos(random.nextInt(300_000))) : pool.getConnection();
            } catch (SQLException e) {
                if (!hurried) {
                    assertThat(PoolFixture.reasonOf(e))
                            .as("I3: %s", e)
                            .isIn(FailureReason.INTERRUPTED, FailureReason.CLOSED);
                }
                Thread.interrupted();
                continue;
            }
            served.incrementAndGet();
            use(connection, stale, random);
            stale = connection;
        }
        return true;
    }

    private void use(Connection connection, Connection stale, SplittableRandom random) throws Exception {
        StubConnection physical = db.behind(connection);
        physical.claim();
        if (stale != null) {
            stale.close();
            assertThat(stale.isClosed()).isTrue();
        }
        int choice = random.nextInt(100);
        if (choice < 40) {
            String write = "insert " + random.nextLong();
            connection.setAutoCommit(false);
            PoolFixture.execute(connection, write);
            if (choice < 20) {
                connection.commit();
                acknowledged.add(write);
            }
        }
        physical.unclaim();
        if (choice % 50 == 0) {
            physical.kill();
            assertThat(connection.isValid(1)).isFalse();
        } else if (choice % 50 == 1) {
            connection.abort(Runnable::run);
        }
        CompletableFuture<Void> rival = choice % 10 == 2
                ? CompletableFuture.runAsync(
                        () -> assertThatCode(connection::close).doesNotThrowAnyException())
                : null;
        connection.close();
        if (rival != null) {
            rival.join();
        }
    }
}

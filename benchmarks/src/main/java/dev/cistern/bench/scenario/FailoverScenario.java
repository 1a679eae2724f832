package dev.cistern.bench.scenario;

import dev.cistern.BorrowFailure;
import dev.cistern.CisternDataSource;
import dev.cistern.ReadFrom;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.server.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;

/** Cistern alone on a PostgreSQL primary and two standbys: one standby crashes, and then the primary. */
record FailoverScenario(Duration phase) implements Trial {
    private static final int READERS = 4;
    private static final Metric READS = Metric.higherIsBetter("Reads around the loss of a standby", 0);
    private static final Metric FAILED_RUNNING = Metric.lowerIsBetter("Of those, failed while running on it", 0);
    private static final Metric FAILED_OTHERS = Metric.atMost(0, "Other reads that failed", 0);
    private static final Metric RESUMED =
            Metric.atMost(1000, "From a standby accepting writes to the pool's first write, ms", 0);
    private static final Metric WITH_PROMOTION =
            Metric.lowerIsBetter("The same from the start of `pg_ctl promote`, ms", 0);

    static void run(Harness harness) throws IOException, InterruptedException {
        harness.checkTargets(
                "Failover",
                "A PostgreSQL primary and two standbys, `readFrom=prefer_replica`, %d readers and then one writer."
                        .formatted(READERS),
                List.of(READS, FAILED_RUNNING, FAILED_OTHERS, RESUMED, WITH_PROMOTION),
                Map.of(Contender.CISTERN.title(), new FailoverScenario(Duration.ofSeconds(harness.quick() ? 1 : 4))));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        ExecutorService clients = Executors.newCachedThreadPool();
        try (PostgresServer primary = PostgresServer.launch()) {
            primary.execute("create table t (id int)", "grant all on t to public");
            try (PostgresServer lost = primary.launchReplica();
                    PostgresServer heir = primary.launchReplica();
                    CisternDataSource pool = CisternDataSource.builder()
                            .hosts(String.join(",", primary.url(), lost.url(), heir.url()))
                            .username(primary.user())
                            .password(primary.password())
                            .readFrom(ReadFrom.PREFER_REPLICA)
                            .build()) {
                pool.start();
                Map<Metric, Double> figures = new HashMap<>(loseStandby(pool, lost, clients));
                figures.putAll(failOver(pool, primary, heir, clients));
                return figures;
            }
        } finally {
            clients.shutdownNow();
        }
    }

    @Override
    public Duration expectedTime() {
        return phase.multipliedBy(3).plusSeconds(30);
    }

    private Map<Metric, Double> loseStandby(DataSource pool, PostgresServer lost, ExecutorService clients)
            throws Exception {
        var reading = new Reading(pool);
        List<Future<?>> readers = new ArrayList<>();
        for (int i = 0; i < READERS; i++) {
            readers.add(clients.submit(reading));
        }
        Thread.sleep(phase.toMillis());
        lost.kill();
        reading.dead = true;
        Thread.sleep(phase.toMillis());
        reading.over = true;
        for (Future<?> reader : readers) {
            reader.get();
        }
        return Map.of(
                READS, reading.reads.doubleValue(),
                FAILED_RUNNING, reading.failedRunning.doubleValue(),
                FAILED_OTHERS, reading.failedOthers.doubleValue());
    }

    private Map<Metric, Double> failOver(
            DataSource pool, PostgresServer primary, PostgresServer heir, ExecutorService clients) throws Exception {
        AtomicBoolean promoting = new AtomicBoolean();
        Future<Long> written = clients.submit(() -> {
            while (!Thread.currentThread().isInterrupted()) {
                if (write(pool) && promoting.get()) {
                    break;
                }
            }
            return System.nanoTime();
        });
        Thread.sleep(phase.toMillis() / 2);
        primary.kill();
        Thread.sleep(phase.toMillis() / 2);
        try (Connection witness = heir.connect()) {
            // The time counts from when the heir was last seen to be a standby, so any error is against the pool.
            Future<Long> stillStandby = clients.submit(lastInRecovery(witness));
            promoting.set(true);
            long began = System.nanoTime();
            heir.promote();
            Await.until("a write succeeds", written::isDone);
            return Map.of(
                    RESUMED, (written.get() - Math.max(began, stillStandby.get())) / 1e6,
                    WITH_PROMOTION, (written.get() - began) / 1e6);
        }
    }

    private static Callable<Long> lastInRecovery(Connection witness) {
        return () -> {
            long last = System.nanoTime();
            for (long asked = last;
                    number(witness, "select pg_is_in_recovery()::int") == 1;
                    asked = System.nanoTime()) {
                last = asked;
                Thread.sleep(2);
            }
            return last;
        };
    }

    private static boolean write(DataSource pool) {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            return statement.executeUpdate("insert into t values (1)") == 1;
        } catch (SQLException e) {
            return false;
        }
    }

    private static int number(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            return row.getInt(1);
        }
    }

    /**
     * The readers' loop. A failed read counts as running if it began before the standby was gone, and got a connection.
     */
    private static final class Reading implements Runnable {
        final LongAdder reads = new LongAdder();
        final LongAdder failedRunning = new LongAdder();
        final LongAdder failedOthers = new LongAdder();
        volatile boolean dead;
        volatile boolean over;
        private final DataSource pool;

        Reading(DataSource pool) {
            this.pool = pool;
        }

        @Override
        public void run() {
            while (!over) {
                boolean beganInTime = !dead;
                try (Connection connection = pool.getConnection()) {
                    connection.setReadOnly(true);
                    number(connection, "select 1");
                } catch (SQLException e) {
                    (beganInTime && !(e instanceof BorrowFailure) ? failedRunning : failedOthers).increment();
                }
                reads.increment();
            }
        }
    }
}

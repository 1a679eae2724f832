package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** How fast an empty pool grows when everyone arrives at once. */
record BurstScenario(Contender pool) implements Trial {
    private static final int BORROWERS = 20;
    private static final Duration CONNECT_TIME = Duration.ofMillis(150);
    private static final Metric ALL_SERVED = Metric.lowerIsBetter("ms until all are served", 0);

    static void run(Harness harness) throws IOException, InterruptedException {
        String method = """
                %1$d borrowers meet an empty pool of %1$d whose connects take %2$d ms, and hold until all are served.
                The clock starts before the pool does.""".formatted(BORROWERS, CONNECT_TIME.toMillis());
        harness.compare(new Table("Burst", method, List.of(ALL_SERVED), List.of()), BurstScenario::new);
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        var borrowers = new ThreadPoolExecutor(BORROWERS, BORROWERS, 0, TimeUnit.SECONDS, new LinkedBlockingQueue<>());
        borrowers.prestartAllCoreThreads();
        // A throwaway pool loads the classes, with connects slow enough to reach the code that waits.
        burst(borrowers, Duration.ofMillis(5));
        return Map.of(ALL_SERVED, burst(borrowers, CONNECT_TIME));
    }

    @Override
    public Duration expectedTime() {
        return CONNECT_TIME.multipliedBy(BORROWERS).plusSeconds(2);
    }

    private double burst(ThreadPoolExecutor borrowers, Duration connectTime) throws Exception {
        long start = System.nanoTime();
        try (OpenPool open = pool.open(Database.noOp(connectTime), BORROWERS)) {
            Callable<Connection> borrow = open.dataSource()::getConnection;
            List<Future<Connection>> served = borrowers.invokeAll(Collections.nCopies(BORROWERS, borrow));
            double millis = (System.nanoTime() - start) / 1e6;
            for (Future<Connection> connection : served) {
                connection.get().close();
            }
            return millis;
        }
    }
}

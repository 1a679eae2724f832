package dev.cistern.bench.scenario;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.measure.ClosedLoop;
import dev.cistern.bench.measure.LiveHeap;
import dev.cistern.bench.measure.SelectOne;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.report.PoolRecorder;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.DoubleStream;

/** What a {@link PoolRecorder} costs: throughput on a real server, and memory on the do-nothing driver. */
record ReportTrial(Database database, boolean quick) implements Trial {
    private static final String TITLE = "The report's recorder";
    private static final int CLIENTS = 4;
    private static final Duration SETTLING = Duration.ofMillis(20);
    private static final Duration ROUND = Duration.ofMillis(100);
    private static final Metric WITHOUT = Metric.higherIsBetter("queries/s without the recorder", 0);
    private static final Metric WITH = Metric.higherIsBetter("queries/s with it", 0);
    private static final Metric COST = Metric.lowerIsBetter("% of throughput lost (target: under 2)", 1);
    private static final Metric MARGIN = Metric.lowerIsBetter("± of that, at 95%", 1);
    private static final Metric EARLY_HEAP = Metric.lowerIsBetter("kB retained after 1 million borrows", 0);
    private static final Metric LATE_HEAP = Metric.lowerIsBetter("kB retained after 10 million (target: the same)", 0);

    static void report(Arena arena) throws Exception {
        if (arena.skipsCistern(TITLE)) {
            return;
        }
        boolean quick = arena.options().quick;
        arena.withServer(TITLE, PostgresServer::launch, server -> {
            var database = Database.on(server);
            Outcome outcome = arena.alone(TITLE, new ReportTrial(database, quick));
            String method = """
                    %d clients loop a prepared query on PostgreSQL, in %d pairs of %d ms rounds with and without it.
                    Memory is measured on the do-nothing driver.""".formatted(CLIENTS, pairs(quick), ROUND.toMillis());
            arena.printHeading(TITLE, method);
            if (outcome instanceof Outcome.Measured measured) {
                System.out.printf("| Figure | Cistern |%n|---|--:|%n");
                for (Metric metric : List.of(WITHOUT, WITH, COST, MARGIN, EARLY_HEAP, LATE_HEAP)) {
                    System.out.printf("| %s | %s |%n", metric.heading(), metric.format(measured.get(metric)));
                }
            } else if (outcome instanceof Outcome.Failed failed) {
                System.out.println("Failed: " + failed.reason());
            }
            System.out.println();
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>(throughput());
        figures.putAll(memory());
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return ROUND.plus(SETTLING).multipliedBy(3L * pairs(quick)).plusSeconds(15);
    }

    private Map<Metric, Double> throughput() throws Exception {
        try (OpenPool open = Contender.CISTERN.openFilled(database)) {
            var pool = (CisternDataSource) open.dataSource();
            int pairs = pairs(quick);
            double[] without = new double[pairs];
            double[] with = new double[pairs];
            double[] lost = new double[pairs];
            // The negative pairs warm up. The order alternates, so that a drift favours neither.
            for (int pair = -pairs / 4; pair < pairs; pair++) {
                int at = Math.max(0, pair);
                if (pair % 2 == 0) {
                    without[at] = round(pool);
                    with[at] = recordedRound(pool);
                } else {
                    with[at] = recordedRound(pool);
                    without[at] = round(pool);
                }
                lost[at] = without[at] - with[at];
            }
            double base = mean(Arrays.stream(without));
            double loss = mean(Arrays.stream(lost));
            double error = Math.sqrt(mean(Arrays.stream(lost).map(each -> Math.pow(each - loss, 2))) / (pairs - 1));
            return Map.of(WITHOUT, base, WITH, base - loss, COST, 100 * loss / base, MARGIN, 100 * 2 * error / base);
        }
    }

    private static double recordedRound(CisternDataSource pool) throws InterruptedException {
        try (var recorder = PoolRecorder.attach(pool)) {
            double rate = round(pool);
            requireRecorded(recorder, (long) (rate * ROUND.toMillis() / 2_000));
            return rate;
        }
    }

    private static double round(CisternDataSource pool) throws InterruptedException {
        ClosedLoop.Totals totals = new ClosedLoop(pool, SelectOne::on).run(CLIENTS, Thread::new, SETTLING, ROUND);
        if (totals.errors() > 0) {
            throw new IllegalStateException(totals.errors() + " queries failed");
        }
        return totals.perSecond();
    }

    private static Map<Metric, Double> memory() throws Exception {
        try (OpenPool open = Contender.CISTERN.open(Database.noOp(), Contender.USUAL_SIZE)) {
            var pool = (CisternDataSource) open.dataSource();
            borrow(pool, 100_000);
            double before = liveKilobytes();
            try (var recorder = PoolRecorder.attach(pool)) {
                borrow(pool, 1_000_000);
                double early = liveKilobytes();
                borrow(pool, 9_000_000);
                double late = liveKilobytes();
                requireRecorded(recorder, 10_000_000);
                return Map.of(EARLY_HEAP, early - before, LATE_HEAP, late - before);
            }
        }
    }

    private static void borrow(CisternDataSource pool, int times) throws SQLException {
        for (int i = 0; i < times; i++) {
            SelectOne.through(pool);
        }
    }

    private static void requireRecorded(PoolRecorder recorder, long atLeast) {
        long recorded = recorder.report().measurements().loans().executions();
        if (recorded < atLeast) {
            throw new IllegalStateException("The recorder saw " + recorded + " queries of " + atLeast);
        }
    }

    /** Twice, as what waits for a cleaner outlives the first collection. */
    private static double liveKilobytes() throws InterruptedException {
        System.gc();
        Thread.sleep(200);
        return LiveHeap.bytes() / 1024.0;
    }

    private static double mean(DoubleStream values) {
        return values.average().orElseThrow();
    }

    private static int pairs(boolean quick) {
        return quick ? 24 : 150;
    }
}

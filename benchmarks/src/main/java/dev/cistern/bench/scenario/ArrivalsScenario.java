package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.OpenLoop;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.VirtualThreads;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.ThreadFactory;
import javax.sql.DataSource;

/** Waiting under a load that does not slow down when the pool does. */
record ArrivalsScenario(Contender pool, int percent) implements Trial {
    private static final Duration HOLD = Duration.ofMillis(5);
    private static final Duration WINDOW = Duration.ofSeconds(2);
    private static final Duration WARM_UP_HOLD = Duration.ofMillis(1);
    private static final Duration WARM_UP = Duration.ofMillis(500);
    private static final Metric P99 = Metric.lowerIsBetter("ms p99", 2);
    private static final Metric WORST = Metric.lowerIsBetter("ms worst", 2);
    private static final Metric SERVED = Metric.higherIsBetter("served/s", 0);
    private static final Metric MEDIAN = Metric.lowerIsBetter("ms p50", 3);
    private static final Metric FAILED = Metric.lowerIsBetter("failed", 0);

    static void run(Harness harness) throws IOException, InterruptedException {
        for (int percent : harness.chosen(List.of(50, 90, 120))) {
            String method =
                    """
                    For %d s, %.0f Poisson arrivals a second each hold one of %d do-nothing connections for %d ms. A wait runs from
                    the planned arrival to the borrow's end. Each request has a thread, a virtual one if the JDK has them.""".formatted(WINDOW.toSeconds(), rate(percent, HOLD), Contender.USUAL_SIZE, HOLD.toMillis());
            String title = "Open-loop arrivals, in percent of capacity (" + percent + ")";
            harness.compare(
                    new Table(title, method, List.of(P99, WORST, SERVED), List.of(MEDIAN, FAILED)),
                    pool -> new ArrivalsScenario(pool, percent));
        }
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        DataSource dataSource = pool.openFilled(Database.noOp()).dataSource();
        Executor threads = threadPerRequest();
        // Shorter holds run the same paths more often, and leave platform threads ready for the backlog.
        new OpenLoop(dataSource, WARM_UP_HOLD).run(rate(percent, WARM_UP_HOLD), WARM_UP, threads);
        OpenLoop.Totals totals = new OpenLoop(dataSource, HOLD).run(rate(percent, HOLD), WINDOW, threads);
        return Map.of(
                P99, totals.waitMillis(99),
                WORST, totals.waitMillis(100),
                SERVED, totals.perSecond(),
                MEDIAN, totals.waitMillis(50),
                FAILED, (double) totals.failed());
    }

    @Override
    public Duration expectedTime() {
        return WARM_UP.plus(WINDOW).multipliedBy(2);
    }

    private static double rate(int percent, Duration hold) {
        return percent / 100.0 * Contender.USUAL_SIZE * 1e9 / hold.toNanos();
    }

    private static Executor threadPerRequest() {
        if (!VirtualThreads.available()) {
            return Executors.newCachedThreadPool();
        }
        ThreadFactory virtual = VirtualThreads.factory();
        return request -> virtual.newThread(request).start();
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Jdk;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.ClosedLoop;
import dev.cistern.bench.measure.SelectOne;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.VirtualThreads;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;

/** Far more clients than connections, on a real server: throughput, and who pays for it by waiting. */
record SaturatedScenario(Contender pool, Database database, Crowd crowd, boolean quick) implements Trial {
    private static final Metric RATE = Metric.higherIsBetter("queries/s", 0);
    private static final Metric WORST_WAIT = Metric.lowerIsBetter("ms worst wait", 1);
    private static final Metric MEDIAN_WAIT = Metric.lowerIsBetter("ms p50 wait", 3);
    private static final Metric P99_WAIT = Metric.lowerIsBetter("ms p99 wait", 3);
    private static final Metric ERRORS = Metric.lowerIsBetter("errors", 0);
    private static final Metric UNSERVED = Metric.lowerIsBetter("never served", 0);

    private static final Duration BURST = Duration.ofMillis(300);

    record Crowd(int clients, boolean virtual) implements Serializable {
        String title() {
            return String.format(Locale.ROOT, "Saturated, %,d %s threads", clients, virtual ? "virtual" : "platform");
        }

        ThreadFactory threads() {
            return virtual ? VirtualThreads.factory() : Thread::new;
        }
    }

    static void run(Harness harness) throws Exception {
        harness.withServer("Saturated", ServerKind.POSTGRESQL, server -> {
            var database = Database.on(server);
            compare(harness, harness.jdk(), database, new Crowd(200, false));
            var virtual = new Crowd(2_000, true);
            Optional<Jdk> jdk = harness.virtualThreadJdk(virtual.title());
            if (jdk.isPresent()) {
                compare(harness, jdk.get(), database, virtual);
            }
        });
    }

    private static void compare(Harness harness, Jdk jdk, Database database, Crowd crowd)
            throws IOException, InterruptedException {
        boolean quick = harness.quick();
        String method = """
                Each loops a prepared `select 1` through %d PostgreSQL connections, for %d s after %d s of warm-up.
                One client runs before that, and then the crowd in bursts, so that the JIT compiler gets its turn.
                Waits count in full, including those that began in the warm-up or had not ended.""".formatted(
                Contender.USUAL_SIZE, window(quick).toSeconds(), warmUp(quick).toSeconds());
        var table = new Table(
                crowd.title(), method, List.of(RATE, WORST_WAIT), List.of(MEDIAN_WAIT, P99_WAIT, ERRORS, UNSERVED));
        harness.compare(table, jdk, pool -> new SaturatedScenario(pool, database, crowd, quick));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        // The pool starts full, since Agroal's borrowers spin while it connects and would starve the connects.
        OpenPool open = pool.openFilled(database);
        // Among hundreds of busy threads the JIT compiler gets next to no CPU, and the driver would be timed
        // uncompiled.
        new ClosedLoop(open.dataSource(), SelectOne::on).run(1, crowd.threads(), warmUp(quick), Duration.ZERO);
        for (int burst = 0; burst < bursts(quick); burst++) {
            new ClosedLoop(open.dataSource(), SelectOne::on)
                    .run(crowd.clients(), crowd.threads(), BURST, Duration.ZERO);
            Thread.sleep(BURST.toMillis());
        }
        ClosedLoop.Totals totals = new ClosedLoop(open.dataSource(), SelectOne::on)
                .run(crowd.clients(), crowd.threads(), warmUp(quick), window(quick));
        return Map.of(
                RATE, totals.perSecond(),
                WORST_WAIT, totals.waitMillis(100),
                MEDIAN_WAIT, totals.waitMillis(50),
                P99_WAIT, totals.waitMillis(99),
                ERRORS, (double) totals.errors(),
                UNSERVED, (double) totals.neverServed());
    }

    @Override
    public Duration expectedTime() {
        return warmUp(quick)
                .multipliedBy(2)
                .plus(window(quick))
                .plus(BURST.multipliedBy(3L * bursts(quick)))
                .plusSeconds(2);
    }

    private static int bursts(boolean quick) {
        return quick ? 1 : 12;
    }

    private static Duration warmUp(boolean quick) {
        return Duration.ofSeconds(quick ? 1 : 3);
    }

    private static Duration window(boolean quick) {
        return Duration.ofSeconds(quick ? 2 : 5);
    }
}

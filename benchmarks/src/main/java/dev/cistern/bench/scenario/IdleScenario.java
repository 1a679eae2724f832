package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.OwnThreads;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** How often a pool's threads wake once the traffic has stopped. */
record IdleScenario(Contender pool, Duration window) implements Trial {
    private static final String TITLE = "Idle pool";
    private static final Duration TRAFFIC = Duration.ofMillis(200);
    private static final Duration SETTLING = Duration.ofSeconds(2);
    private static final Metric WAKE_UPS = Metric.lowerIsBetter("wake-ups/s", 2);
    private static final Metric THREADS = Metric.lowerIsBetter("threads", 0);

    /** Pools keep house every 5 s to every minute, and a shorter window would miss that. */
    static void run(Harness harness) throws Exception {
        Duration window = Duration.ofSeconds(harness.quick() ? 10 : 60);
        String method = "Wake-ups of the pool's own threads over %d s, from %d s after its last borrow."
                .formatted(window.toSeconds(), SETTLING.toSeconds());
        harness.print(
                new Table(TITLE, method, List.of(WAKE_UPS), List.of(THREADS)),
                harness.jdk(),
                harness.runSideBySide(TITLE, pool -> new IdleScenario(pool, window)));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        var threads = new OwnThreads();
        try (OpenPool open = pool.open(Database.noOp(), Contender.USUAL_SIZE)) {
            keepBusy(open);
            Thread.sleep(SETTLING.toMillis());
            OwnThreads.Activity idle = threads.watch(window);
            return Map.of(WAKE_UPS, idle.wakeUpsPerSecond(), THREADS, (double) idle.threads());
        }
    }

    @Override
    public Duration expectedTime() {
        return window.plus(SETTLING).plusSeconds(5);
    }

    // A pool that ticks only while busy has to show that it stops again.
    private static void keepBusy(OpenPool open) throws Exception {
        long start = System.nanoTime();
        while (System.nanoTime() - start < TRAFFIC.toNanos()) {
            open.fill(Contender.USUAL_SIZE);
        }
    }
}

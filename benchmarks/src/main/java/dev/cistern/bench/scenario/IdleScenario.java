package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * How often a pool's threads wake once the traffic has stopped. Every thread that started after the pool was made
 * counts as the pool's.
 */
record IdleScenario(Contender pool, Duration window) implements Trial {
    private static final Duration TRAFFIC = Duration.ofMillis(200);
    private static final Duration SETTLING = Duration.ofSeconds(1);
    private static final Metric WAKE_UPS = Metric.lowerIsBetter("wake-ups/s", 2);
    private static final Metric THREADS = Metric.lowerIsBetter("threads", 0);

    static void run(Harness harness) throws IOException, InterruptedException {
        Duration window = Duration.ofSeconds(harness.quick() ? 2 : 4);
        String method = "Wake-ups of the pool's own threads over %d s, from %d s after its last borrow."
                .formatted(window.toSeconds(), SETTLING.toSeconds());
        harness.compare(
                new Table("Idle pool", method, List.of(WAKE_UPS), List.of(THREADS)),
                pool -> new IdleScenario(pool, window));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Set<Long> strangers = waitsByThread(Set.of()).keySet();
        try (OpenPool open = pool.open(Database.noOp(), Contender.USUAL_SIZE)) {
            keepBusy(open);
            Thread.sleep(SETTLING.toMillis());

            Map<Long, Long> before = waitsByThread(strangers);
            Thread.sleep(window.toMillis());
            Map<Long, Long> after = waitsByThread(strangers);
            long wakeUps = after.entrySet().stream()
                    .mapToLong(thread -> thread.getValue() - before.getOrDefault(thread.getKey(), 0L))
                    .sum();
            return Map.of(WAKE_UPS, wakeUps * 1e3 / window.toMillis(), THREADS, (double) after.size());
        }
    }

    @Override
    public Duration expectedTime() {
        return window.plus(SETTLING).plusSeconds(1);
    }

    // A pool that ticks only while busy has to show that it stops again.
    private static void keepBusy(OpenPool open) throws Exception {
        long start = System.nanoTime();
        while (System.nanoTime() - start < TRAFFIC.toNanos()) {
            open.fill(Contender.USUAL_SIZE);
        }
    }

    // Each park, sleep or wait that a thread enters follows one wake-up.
    private static Map<Long, Long> waitsByThread(Set<Long> except) {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Map<Long, Long> waits = new HashMap<>();
        for (ThreadInfo thread : threads.dumpAllThreads(false, false, 0)) {
            waits.put(thread.getThreadId(), thread.getWaitedCount());
        }
        waits.keySet().removeAll(except);
        return waits;
    }
}

package dev.cistern.bench.scenario;

import com.sun.management.OperatingSystemMXBean;
import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.measure.VirtualCrowd;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The CPU that waiting costs. The whole run is shorter than the shortest default timeout, BeeCP's 8 s.
 *
 * @param pool null for the baseline, whose threads wait on a future
 */
record ParkedTrial(@Nullable Contender pool, Duration window) implements Trial {
    private static final int WAITERS = 10_000;
    private static final String TITLE = "10,000 parked waiters";
    private static final Duration SETTLING = Duration.ofMillis(1_500);
    private static final Metric CPU = Metric.lowerIsBetter("ms CPU per second", 0);
    private static final Metric LEFT_EARLY = Metric.lowerIsBetter("left early", 0);

    static void compare(Arena arena) throws IOException, InterruptedException {
        Optional<Jdk> jdk = arena.virtualThreadJdk(TITLE);
        if (jdk.isEmpty()) {
            return;
        }
        Duration window = Duration.ofSeconds(arena.options().quick ? 1 : 2);
        String baseline = arena.baseline(TITLE, jdk.get(), new ParkedTrial(null, window), CPU);
        String method = """
                Process CPU over %d s, counted in ticks of about 10 ms, while virtual threads wait on an exhausted pool.
                Baseline, the same threads parked with no pool: %s.""".formatted(window.toSeconds(), baseline);
        arena.compare(
                new Table(TITLE, method, List.of(CPU), List.of(LEFT_EARLY)),
                jdk.get(),
                pool -> new ParkedTrial(pool, window));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        if (pool == null) {
            return whileWaitingIn(new CompletableFuture<Connection>()::get);
        }
        OpenPool open = pool.open(Database.noOp(), Contender.USUAL_SIZE);
        List<Connection> held = open.hold(Contender.USUAL_SIZE);
        try {
            return whileWaitingIn(open.dataSource()::getConnection);
        } finally {
            // A pool may take back connections that have become garbage.
            Reference.reachabilityFence(held);
        }
    }

    @Override
    public Duration expectedTime() {
        return window.plus(SETTLING).plusSeconds(2);
    }

    private Map<Metric, Double> whileWaitingIn(VirtualCrowd.Task borrow) throws InterruptedException {
        OperatingSystemMXBean process = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
        var waiters = new VirtualCrowd(WAITERS, borrow);
        Thread.sleep(SETTLING.toMillis());

        long cpuBefore = process.getProcessCpuTime();
        Thread.sleep(window.toMillis());
        double cpuMillis = (process.getProcessCpuTime() - cpuBefore) / 1e6;
        return Map.of(CPU, cpuMillis / window.toSeconds(), LEFT_EARLY, (double) waiters.ended());
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.LiveHeap;
import dev.cistern.bench.measure.OwnThreads;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** Many pools in one JVM, as in a service with a database for each tenant. */
record PoolsScenario(Contender pool, Duration window) implements Trial {
    private static final int FEW = 20;
    private static final int MANY = 200;
    private static final Duration SETTLING = Duration.ofMillis(1500);
    private static final Metric THREADS = Metric.lowerIsBetter("threads, " + MANY, 0);
    private static final Metric WAKE_UPS = Metric.lowerIsBetter("idle wake-ups/s, " + MANY, 1);
    private static final Metric CPU = Metric.lowerIsBetter("idle CPU ms/s, " + MANY, 1);

    static void run(Harness harness) throws Exception {
        Duration window = Duration.ofSeconds(harness.quick() ? 5 : 30);
        String method = """
                %d and then %d pools of up to %d connections on the do-nothing driver, in a warm JVM. Each starts and lends once.
                Times and memory are for one pool. Threads, wake-ups and CPU are for all, over %d s without a borrow.""".formatted(FEW, MANY, Contender.USUAL_SIZE, window.toSeconds());
        List<Metric> compared = List.of(start(MANY), close(MANY), heap(MANY));
        List<Metric> others = List.of(start(FEW), close(FEW), heap(FEW), THREADS, WAKE_UPS, CPU);
        harness.compareAmong(
                List.of(Contender.CISTERN, Contender.HIKARI, Contender.AGROAL),
                new Table("Many pools", method, compared, others),
                pool -> new PoolsScenario(pool, window));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>();
        // The first round only warms up, and the second replaces its figures.
        closeAll(startAll(FEW, figures), figures);
        closeAll(startAll(FEW, figures), figures);

        var threads = new OwnThreads();
        List<OpenPool> pools = startAll(MANY, figures);
        Thread.sleep(SETTLING.toMillis());
        OwnThreads.Activity idle = threads.watch(window);
        figures.put(THREADS, (double) idle.threads());
        figures.put(WAKE_UPS, idle.wakeUpsPerSecond());
        figures.put(CPU, idle.cpuMillisPerSecond());
        closeAll(pools, figures);
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return window.plus(SETTLING).plusSeconds(10);
    }

    private List<OpenPool> startAll(int count, Map<Metric, Double> figures) throws Exception {
        List<OpenPool> pools = new ArrayList<>();
        long heap = LiveHeap.bytes();
        long began = System.nanoTime();
        while (pools.size() < count) {
            OpenPool open = pool.open(Database.noOp(), Contender.USUAL_SIZE);
            open.fill(1);
            pools.add(open);
        }
        figures.put(start(count), (System.nanoTime() - began) / 1e6 / count);
        figures.put(heap(count), (LiveHeap.bytes() - heap) / 1024.0 / count);
        return pools;
    }

    private static void closeAll(List<OpenPool> pools, Map<Metric, Double> figures) throws Exception {
        long began = System.nanoTime();
        for (OpenPool open : pools) {
            open.close();
        }
        figures.put(close(pools.size()), (System.nanoTime() - began) / 1e6 / pools.size());
    }

    private static Metric start(int count) {
        return Metric.lowerIsBetter("ms to start, " + count, 2);
    }

    private static Metric close(int count) {
        return Metric.lowerIsBetter("ms to close, " + count, 2);
    }

    private static Metric heap(int count) {
        return Metric.lowerIsBetter("kB, " + count, 1);
    }
}

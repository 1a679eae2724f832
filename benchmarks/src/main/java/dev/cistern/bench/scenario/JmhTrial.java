package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.profile.GCProfiler;
import org.openjdk.jmh.results.Result;
import org.openjdk.jmh.results.RunResult;
import org.openjdk.jmh.runner.Runner;
import org.openjdk.jmh.runner.RunnerException;
import org.openjdk.jmh.runner.options.CommandLineOptionException;
import org.openjdk.jmh.runner.options.CommandLineOptions;
import org.openjdk.jmh.runner.options.OptionsBuilder;
import org.openjdk.jmh.runner.options.TimeValue;

/** Runs a class with one JMH benchmark, which takes a {@link NoOpPool}. The user's JMH arguments win over ours. */
record JmhTrial(Class<?> benchmark, Contender pool, int threads, boolean quick, String jmhArguments) implements Trial {
    private static final Metric RATE = Metric.higherIsBetter("ops/us", 2);
    private static final Metric ERROR = Metric.lowerIsBetter("+/- (99.9%)", 2);
    private static final Metric ALLOCATED = Metric.lowerIsBetter("bytes/op", 0);

    static void compare(Arena arena, Class<?> benchmark, String title, List<Integer> usualThreads)
            throws IOException, InterruptedException {
        Options options = arena.options();
        for (int threads : options.threads.isEmpty() ? usualThreads : options.threads) {
            var table = new Table(
                    title + ", " + threads + (threads == 1 ? " thread" : " threads"),
                    "JMH, on a do-nothing driver and a pool of " + Contender.USUAL_SIZE + ".",
                    List.of(RATE),
                    List.of(ERROR, ALLOCATED));
            arena.compare(table, pool -> new JmhTrial(benchmark, pool, threads, options.quick, options.jmhArguments));
        }
    }

    @Override
    public Map<Metric, Double> measure() throws RunnerException {
        RunResult run = new Runner(plan()).runSingle();
        Result<?> allocated = run.getSecondaryResults().get("gc.alloc.rate.norm");
        return Map.of(
                RATE, run.getPrimaryResult().getScore(),
                ERROR, run.getPrimaryResult().getScoreError(),
                ALLOCATED, allocated == null ? Double.NaN : allocated.getScore());
    }

    @Override
    public Duration expectedTime() {
        var plan = plan();
        long warmUp =
                plan.getWarmupIterations().get() * millis(plan.getWarmupTime().get());
        long measured = plan.getMeasurementIterations().get()
                * millis(plan.getMeasurementTime().get());
        int forks = Math.max(1, plan.getForkCount().get())
                + plan.getWarmupForkCount().orElse(0);
        return Duration.ofMillis(warmUp + measured).plusSeconds(1).multipliedBy(forks);
    }

    private org.openjdk.jmh.runner.options.Options plan() {
        CommandLineOptions user = userOptions();
        TimeValue iteration = TimeValue.milliseconds(quick ? 300 : 500);
        var plan = new OptionsBuilder()
                .parent(user)
                .include(Pattern.quote(benchmark.getName() + "."))
                .param("contender", pool.name())
                .threads(threads)
                .mode(Mode.Throughput)
                .timeUnit(TimeUnit.MICROSECONDS)
                .forks(user.getForkCount().orElse(1))
                .warmupIterations(user.getWarmupIterations().orElse(quick ? 4 : 5))
                .warmupTime(user.getWarmupTime().orElse(iteration))
                .measurementIterations(user.getMeasurementIterations().orElse(quick ? 3 : 6))
                .measurementTime(user.getMeasurementTime().orElse(iteration))
                .shouldFailOnError(true);
        // JMH refuses a profiler that is named twice.
        if (user.getProfilers().stream()
                .noneMatch(profiler -> profiler.getKlass().equals("gc"))) {
            plan.addProfiler(GCProfiler.class);
        }
        return plan.build();
    }

    private CommandLineOptions userOptions() {
        try {
            return Options.parseJmh(jmhArguments);
        } catch (CommandLineOptionException e) {
            throw new IllegalArgumentException(e);
        }
    }

    private static long millis(TimeValue time) {
        return time.convertTo(TimeUnit.MILLISECONDS);
    }
}

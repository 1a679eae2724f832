package dev.cistern.bench.harness;

import dev.cistern.bench.report.Metric;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Stream;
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

/**
 * Runs a class with one JMH benchmark, whose {@code contender} parameter names the pool. Arguments given with {@code
 * --jmh} override the defaults here.
 */
record JmhTrial(JmhBenchmark benchmark, String contender, int threads, boolean quick, String jmhArguments)
        implements Trial {
    static final Metric ERROR = Metric.lowerIsBetter("+/- (99.9%)", 2);
    static final Metric ALLOCATED = Metric.lowerIsBetter("bytes/op", 0);

    /** A heap that grows pays a page fault at each first touch, which on a virtual machine swamps a fast path. */
    private static final List<String> FIXED_HEAP = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

    private static final Pattern HEAP_OPTION =
            Pattern.compile("-Xm[snx].*|-XX:\\w*(HeapSize|NewSize|RAM\\w*)=.*|-XX:[+-]AlwaysPreTouch");

    @Override
    public Map<Metric, Double> measure() throws RunnerException {
        RunResult run = new Runner(plan()).runSingle();
        Result<?> allocated = run.getSecondaryResults().get("gc.alloc.rate.norm");
        return Map.of(
                benchmark.rate(),
                run.getPrimaryResult().getScore(),
                ERROR,
                run.getPrimaryResult().getScoreError(),
                ALLOCATED,
                allocated == null ? Double.NaN : allocated.getScore());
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
                .include(Pattern.quote(benchmark.type().getName() + "."))
                .param("contender", contender)
                .threads(threads)
                .mode(Mode.Throughput)
                .timeUnit(benchmark.per())
                .forks(user.getForkCount().orElse(1))
                .warmupIterations(user.getWarmupIterations().orElse(quick ? 4 : 5))
                .warmupTime(user.getWarmupTime().orElse(iteration))
                .measurementIterations(user.getMeasurementIterations().orElse(quick ? 3 : 6))
                .measurementTime(user.getMeasurementTime().orElse(iteration))
                .shouldFailOnError(true);
        benchmark.parameters().forEach(plan::param);
        if (!setsHeap(user)) {
            plan.jvmArgsPrepend(Stream.concat(FIXED_HEAP.stream(), user.getJvmArgsPrepend().orElse(List.of()).stream())
                    .toArray(String[]::new));
        }
        // JMH refuses a profiler that is named twice.
        if (user.getProfilers().stream()
                .noneMatch(profiler -> profiler.getKlass().equals("gc"))) {
            plan.addProfiler(GCProfiler.class);
        }
        return plan.build();
    }

    /** JMH's fork inherits this JVM's options, unless the user gives JMH others. */
    private static boolean setsHeap(CommandLineOptions user) {
        return Stream.of(
                        user.getJvmArgsPrepend().orElse(List.of()),
                        user.getJvmArgs()
                                .orElse(ManagementFactory.getRuntimeMXBean().getInputArguments()),
                        user.getJvmArgsAppend().orElse(List.of()))
                .flatMap(Collection::stream)
                .anyMatch(HEAP_OPTION.asMatchPredicate());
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

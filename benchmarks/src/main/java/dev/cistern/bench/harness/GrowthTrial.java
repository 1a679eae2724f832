package dev.cistern.bench.harness;

import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.apache.commons.math3.stat.StatUtils;

/** Runs a {@link SizedWork} at each of its sizes, to show time or memory that grows faster than the work. */
public record GrowthTrial(Contender pool, SizedWork work) implements Trial {
    private static final Duration TIME_LIMIT = Duration.ofSeconds(4);
    private static final int FEWEST_LAPS = 3;
    private static final Metric GROWTH = Metric.lowerIsBetter("growth", 2);

    private record Sample(double nanosPerUnit, long retainedBytes) {}

    public static void compare(Harness harness, Jdk jdk, String title, String description, SizedWork work)
            throws IOException, InterruptedException {
        String method = """
                %s
                A time is the median of the later half of the laps; a lap is stopped after %d s. Memory is the live heap's
                increase at the first lap's peak. Growth divides the time per %s at the largest size by that at a tenth of it.""".formatted(description, TIME_LIMIT.toSeconds(), work.unit());
        List<Integer> sizes =
                work.sizes().stream().sorted(Comparator.reverseOrder()).toList();
        List<Metric> details = new ArrayList<>(List.of(GROWTH));
        sizes.forEach(size -> details.add(memory(size)));
        List<Metric> times = sizes.stream().map(size -> time(work, size)).toList();
        harness.compare(new Table(title, method, times, details), jdk, pool -> new GrowthTrial(pool, work));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        OpenPool open = pool.openFilled(Database.noOp());
        // Laps run on their own thread, so that one that overruns the time limit can be abandoned.
        ExecutorService runner = Executors.newSingleThreadExecutor();
        Map<Metric, Double> figures = new HashMap<>();
        work.sizes().forEach(size -> figures.put(time(work, size), Metric.OVER_THE_LIMIT));
        try {
            repeat(runner, open, work.warmUpSize());
            double before = Double.NaN;
            double growth = Double.NaN;
            for (int size : work.sizes()) {
                Sample sample = repeat(runner, open, size);
                figures.put(time(work, size), sample.nanosPerUnit());
                figures.put(memory(size), (double) Math.round(sample.retainedBytes() / 1024.0));
                growth = sample.nanosPerUnit() / before;
                before = sample.nanosPerUnit();
            }
            figures.put(GROWTH, growth);
        } catch (TimeoutException overTheLimit) {
            // This size and the larger ones keep the figure OVER_THE_LIMIT.
        }
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return TIME_LIMIT
                .multipliedBy(2)
                .plus(work.window())
                .multipliedBy(work.sizes().size() + 1L);
    }

    /** Without a minimum, each collection to weigh the heap would shrink it, and the next lap would pay to grow it. */
    @Override
    public List<String> jvmOptions() {
        return List.of("-Xms512m", "-XX:+AlwaysPreTouch");
    }

    private Sample repeat(ExecutorService runner, OpenPool open, int size) throws Exception {
        long start = System.nanoTime();
        Sample first = lap(runner, open, size, true);
        List<Sample> laps = new ArrayList<>(List.of(first));
        long windowEnd = System.nanoTime() + work.window().toNanos();
        long patienceEnd = start + TIME_LIMIT.toNanos() / 3;
        while (System.nanoTime() - windowEnd < 0
                || (laps.size() < FEWEST_LAPS && System.nanoTime() - patienceEnd < 0)) {
            laps.add(lap(runner, open, size, false));
        }
        double[] later = laps.stream()
                .skip(laps.size() / 2)
                .mapToDouble(Sample::nanosPerUnit)
                .toArray();
        return new Sample(StatUtils.percentile(later, 50), first.retainedBytes());
    }

    private Sample lap(ExecutorService runner, OpenPool open, int size, boolean weighed) throws Exception {
        var stopwatch = new Stopwatch(weighed);
        Future<Sample> sample = runner.submit(() -> {
            int units = work.run(open, size, stopwatch);
            stopwatch.stop();
            return new Sample((double) stopwatch.nanos() / units, stopwatch.retainedBytes());
        });
        while (true) {
            try {
                return sample.get(200, TimeUnit.MILLISECONDS);
            } catch (TimeoutException e) {
                if (stopwatch.runsLongerThan(TIME_LIMIT)) {
                    throw e;
                }
            }
        }
    }

    private static Metric time(SizedWork work, int size) {
        return Metric.lowerIsBetter(String.format(Locale.ROOT, "ns/%s at %,d", work.unit(), size), 1);
    }

    private static Metric memory(int size) {
        return Metric.lowerIsBetter(String.format(Locale.ROOT, "kB held at %,d", size), 0);
    }
}

package dev.cistern.bench.harness;

import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * A JMH benchmark that every pool of a table runs, and the tables that come of it.
 *
 * @param type the class that holds the benchmark method
 * @param per the unit of time in which operations are counted
 */
public record JmhBenchmark(Class<?> type, Map<String, String> parameters, TimeUnit per) implements Serializable {
    public static final String ON_THE_USUAL_POOL =
            "JMH, on a do-nothing driver and a pool of " + Contender.USUAL_SIZE + ".";

    public JmhBenchmark(Class<?> type) {
        this(type, Map.of(), TimeUnit.MICROSECONDS);
    }

    public void compare(Harness harness, String title, String method, List<Integer> usualThreads)
            throws IOException, InterruptedException {
        for (int threads : harness.options().threadsOr(usualThreads)) {
            harness.compare(table(title, threads, method), pool -> trial(pool, threads, harness));
        }
    }

    /** Compares Cistern with the one peer that shares the feature under test. */
    public void compareWith(Contender peer, Harness harness, String title, String method)
            throws IOException, InterruptedException {
        for (int threads : harness.options().threadsOr(List.of(1))) {
            harness.compareAmong(
                    List.of(Contender.CISTERN, peer),
                    table(title, threads, "JMH, on a do-nothing driver. " + method),
                    pool -> trial(pool, threads, harness));
        }
    }

    public Metric rate() {
        return Metric.higherIsBetter("ops/" + TimeValue.tuToString(per), 2);
    }

    public Table table(String title, int threads, String method) {
        return new Table(
                title + ", " + threads + (threads == 1 ? " thread" : " threads"),
                method,
                List.of(rate()),
                List.of(JmhTrial.ERROR, JmhTrial.ALLOCATED));
    }

    public Trial trial(Enum<?> contender, int threads, Harness harness) {
        Options options = harness.options();
        return new JmhTrial(this, contender.name(), threads, options.quick, options.jmhArguments);
    }
}

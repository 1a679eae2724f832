package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.bench.scenario.JmhTrial.Pace;
import java.io.IOException;
import java.io.Serializable;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.runner.options.TimeValue;

/**
 * A JMH benchmark that every pool of a table runs, and the tables that come of it.
 *
 * @param per the unit of the rate
 */
record Workload(Class<?> benchmark, Map<String, String> parameters, TimeUnit per, Pace pace) implements Serializable {
    static final String ON_THE_USUAL_POOL = "JMH, on a do-nothing driver and a pool of " + Contender.USUAL_SIZE + ".";

    Workload(Class<?> benchmark) {
        this(benchmark, Map.of(), TimeUnit.MICROSECONDS, Pace.USUAL);
    }

    void compare(Arena arena, String title, String method, List<Integer> usualThreads)
            throws IOException, InterruptedException {
        for (int threads : arena.options().threadsOr(usualThreads)) {
            arena.compare(table(title, threads, method), pool -> trial(pool, threads, arena.options()));
        }
    }

    /** For a feature that only one peer shares. */
    void compareWith(Contender peer, Arena arena, String title, String method)
            throws IOException, InterruptedException {
        for (int threads : arena.options().threadsOr(List.of(1))) {
            arena.compareAmong(
                    List.of(Contender.CISTERN, peer),
                    table(title, threads, "JMH, on a do-nothing driver. " + method),
                    pool -> trial(pool, threads, arena.options()));
        }
    }

    Metric rate() {
        return Metric.higherIsBetter("ops/" + TimeValue.tuToString(per), 2);
    }

    Table table(String title, int threads, String method) {
        return new Table(
                title + ", " + threads + (threads == 1 ? " thread" : " threads"),
                method,
                List.of(rate()),
                List.of(JmhTrial.ERROR, JmhTrial.ALLOCATED));
    }

    Trial trial(Enum<?> contender, int threads, Options options) {
        return new JmhTrial(this, contender.name(), threads, options.quick, options.jmhArguments);
    }
}

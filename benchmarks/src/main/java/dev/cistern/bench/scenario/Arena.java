package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Fork;
import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Ranking;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;

/** Puts each chosen pool through a trial, one after another, and prints the table. */
public final class Arena {
    private static final String SUBJECT = Contender.CISTERN.title();

    private final Options options;
    private boolean cisternFailed;

    public Arena(Options options) {
        this.options = options;
    }

    public boolean cisternFailed() {
        return cisternFailed;
    }

    Options options() {
        return options;
    }

    /** The JDK for a table that needs virtual threads. If there is none, says that the table is skipped. */
    Optional<Jdk> virtualThreadJdk(String title) throws IOException {
        Optional<Jdk> jdk = options.jdk.withVirtualThreads();
        if (jdk.isEmpty()) {
            skip(title, "virtual threads need a JDK 21 or later; name one with --java-home");
        }
        return jdk;
    }

    void skip(String title, String reason) {
        System.out.printf("### %s%n%nSkipped: %s.%n%n", title, reason);
    }

    void compare(Table table, Function<Contender, Trial> trialOf) throws IOException, InterruptedException {
        compare(table, options.jdk, trialOf);
    }

    void compare(Table table, Jdk jdk, Function<Contender, Trial> trialOf) throws IOException, InterruptedException {
        Map<String, Trial> trials = new LinkedHashMap<>();
        options.pools.forEach(pool -> trials.put(pool.title(), trialOf.apply(pool)));
        compareRows(table, jdk, trials);
    }

    void compareRows(Table table, Jdk jdk, Map<String, Trial> trials) throws IOException, InterruptedException {
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        for (Map.Entry<String, Trial> row : trials.entrySet()) {
            outcomes.put(row.getKey(), run(table.title() + ": " + row.getKey(), jdk, row.getValue()));
        }
        cisternFailed |= outcomes.get(SUBJECT) instanceof Outcome.Failed;
        System.out.println(table.render(new Ranking(SUBJECT, table.rankedBy(), outcomes), machine(jdk)));
    }

    /** One figure from a trial that stands outside the ranking, as text. */
    String baseline(String title, Jdk jdk, Trial trial, Metric metric) throws IOException, InterruptedException {
        return run(title + ": baseline", jdk, trial) instanceof Outcome.Measured measured
                ? metric.format(measured.get(metric)) + " " + metric.heading()
                : "not measured";
    }

    /** A trial of Cistern that no peer takes part in. */
    Outcome alone(String label, Trial trial) throws IOException, InterruptedException {
        Outcome outcome = run(label, options.jdk, trial);
        cisternFailed |= outcome instanceof Outcome.Failed;
        return outcome;
    }

    private Outcome run(String label, Jdk jdk, Trial trial) throws IOException, InterruptedException {
        System.err.println("  " + label + " ...");
        return new Fork(jdk, options.jvmOptions, options.verbose).run(trial);
    }

    String machine(Jdk jdk) {
        return "JDK %s%s, %d CPUs%s"
                .formatted(
                        jdk.version(),
                        options.jvmOptions.isEmpty() ? "" : " with `" + String.join(" ", options.jvmOptions) + "`",
                        Runtime.getRuntime().availableProcessors(),
                        options.quick ? ", quick run" : "");
    }
}

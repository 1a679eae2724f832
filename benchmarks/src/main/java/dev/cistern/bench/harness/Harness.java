package dev.cistern.bench.harness;

import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Markdown;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Ranking;
import dev.cistern.bench.report.Table;
import dev.cistern.bench.report.TargetTable;
import dev.cistern.testkit.server.DatabaseServer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import org.opentest4j.TestAbortedException;

/** Runs a scenario's trials as the command line asks, each in a JVM of its own, and prints their tables. */
public final class Harness {
    private static final String SUBJECT = Contender.CISTERN.title();

    private final Options options;
    private boolean cisternFailed;

    /** The part of a scenario that needs a running server. */
    public interface ServerTask {
        void run(DatabaseServer server) throws Exception;
    }

    /** The part of a scenario that launches servers of its own. */
    public interface Task {
        void run() throws Exception;
    }

    /** The command line asked for a case that the scenario lacks. */
    public static final class NoSuchCase extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        NoSuchCase(String message) {
            super(message);
        }
    }

    public Harness(Options options) {
        this.options = options;
    }

    public boolean cisternFailed() {
        return cisternFailed;
    }

    public boolean quick() {
        return options.quick;
    }

    public Jdk jdk() {
        return options.jdk;
    }

    public List<Contender> pools() {
        return options.pools;
    }

    public List<String> jvmOptions() {
        return options.jvmOptions;
    }

    Options options() {
        return options;
    }

    /** The JDK for a table that needs virtual threads. If there is none, says that the table is skipped. */
    public Optional<Jdk> virtualThreadJdk(String title) throws IOException {
        Optional<Jdk> jdk = options.jdk.withVirtualThreads();
        if (jdk.isEmpty()) {
            skip(title, "virtual threads need a JDK 21 or later; name one with --java-home");
        }
        return jdk;
    }

    /**
     * Returns the cases that {@code --case} names, or all if it was not given. A case's name is its {@code toString}.
     */
    public <T> List<T> chosen(List<T> cases) {
        List<T> chosen = cases.stream()
                .filter(each -> options.cases.isEmpty() || options.cases.contains(each.toString()))
                .toList();
        if (chosen.isEmpty()) {
            throw new NoSuchCase("--case " + String.join(",", options.cases) + " names none of " + cases);
        }
        return chosen;
    }

    /** Runs the task on a throwaway server, or says that the table is skipped if the server is not installed. */
    public void withServer(String title, ServerKind kind, ServerTask task) throws Exception {
        ifInstalled(title, () -> {
            try (DatabaseServer server = kind.launch()) {
                task.run(server);
            }
        });
    }

    /** Runs the task, or says that the table is skipped if the task launches a server that is not installed. */
    public void ifInstalled(String title, Task task) throws Exception {
        try {
            task.run();
        } catch (TestAbortedException notInstalled) {
            skip(title, String.valueOf(notInstalled.getMessage()));
        }
    }

    /** Runs a trial for each chosen pool, one after another, and prints the table. */
    public void compare(Table table, Function<Contender, Trial> trialOf) throws IOException, InterruptedException {
        compare(table, options.jdk, trialOf);
    }

    public void compare(Table table, Jdk jdk, Function<Contender, Trial> trialOf)
            throws IOException, InterruptedException {
        compareRows(table, jdk, trials(options.pools, trialOf));
    }

    /** Compares only those of the chosen pools that have the feature under test. */
    public void compareAmong(List<Contender> withFeature, Table table, Function<Contender, Trial> trialOf)
            throws IOException, InterruptedException {
        compareRows(table, options.jdk, trials(withFeature, trialOf));
    }

    /** Runs the trials one after another, and prints the table. Each trial's key is the title of its row. */
    public void compareRows(Table table, Jdk jdk, Map<String, Trial> trials) throws IOException, InterruptedException {
        if (trials.isEmpty()) {
            skip(table.title(), "none of the chosen pools takes part");
            return;
        }
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        for (Map.Entry<String, Trial> row : trials.entrySet()) {
            outcomes.put(row.getKey(), run(table.title() + ": " + row.getKey(), jdk, row.getValue()));
        }
        print(table, jdk, outcomes);
    }

    /** Runs the chosen pools' trials at the same time. That suits only trials that mostly sleep. */
    public Map<String, Outcome> runSideBySide(String title, Function<Contender, Trial> trialOf)
            throws InterruptedException, ExecutionException {
        Map<String, FutureTask<Outcome>> runs = new LinkedHashMap<>();
        for (Contender pool : options.pools) {
            var run = new FutureTask<>(() -> run(title + ": " + pool.title(), options.jdk, trialOf.apply(pool)));
            new Thread(run).start();
            runs.put(pool.title(), run);
        }
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        for (Map.Entry<String, FutureTask<Outcome>> run : runs.entrySet()) {
            outcomes.put(run.getKey(), run.getValue().get());
        }
        return outcomes;
    }

    public void print(Table table, Jdk jdk, Map<String, Outcome> outcomes) {
        cisternFailed |= outcomes.get(SUBJECT) instanceof Outcome.Failed;
        System.out.println(table.render(new Ranking(SUBJECT, table.rankedBy(), outcomes), machine(jdk)));
    }

    /** Prints a table that does not rank pools. The body is Markdown. */
    public void print(String title, String method, String body) {
        System.out.println(Markdown.heading(title, method, machine(options.jdk)) + body);
    }

    /** Measures Cistern alone, and prints a row for each metric and a column for each trial, with the targets. */
    public void checkTargets(String title, String method, List<Metric> metrics, Map<String, Trial> trials)
            throws IOException, InterruptedException {
        if (!options.pools.contains(Contender.CISTERN)) {
            skip(title, "it measures Cistern alone");
            return;
        }
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        for (Map.Entry<String, Trial> column : trials.entrySet()) {
            outcomes.put(column.getKey(), runCistern(title + ": " + column.getKey(), column.getValue()));
        }
        print(title, method, TargetTable.render(metrics, outcomes));
    }

    /** Runs a trial whose failure counts as Cistern's, and so sets the exit status. */
    public Outcome runCistern(String label, Trial trial) throws IOException, InterruptedException {
        Outcome outcome = run(label, options.jdk, trial);
        cisternFailed |= outcome instanceof Outcome.Failed;
        return outcome;
    }

    /** Runs a trial that stands outside the ranking, and returns one of its figures as text. */
    public String baseline(String title, Trial trial, Metric metric) throws IOException, InterruptedException {
        return run(title + ": baseline", options.jdk, trial) instanceof Outcome.Measured measured
                ? measured.format(metric) + " " + metric.heading()
                : "not measured";
    }

    private Map<String, Trial> trials(List<Contender> among, Function<Contender, Trial> trialOf) {
        Map<String, Trial> trials = new LinkedHashMap<>();
        options.pools.stream().filter(among::contains).forEach(pool -> trials.put(pool.title(), trialOf.apply(pool)));
        return trials;
    }

    private Outcome run(String label, Jdk jdk, Trial trial) throws IOException, InterruptedException {
        System.err.println("  " + label + " ...");
        return new Fork(jdk, options.jvmOptions, options.verbose).run(trial);
    }

    private static void skip(String title, String reason) {
        System.out.printf("### %s%n%nSkipped: %s.%n%n", title, reason);
    }

    private String machine(Jdk jdk) {
        return "JDK %s%s, %d CPUs%s"
                .formatted(
                        jdk.version(),
                        options.jvmOptions.isEmpty() ? "" : " with `" + String.join(" ", options.jvmOptions) + "`",
                        Runtime.getRuntime().availableProcessors(),
                        options.quick ? ", quick run" : "");
    }
}

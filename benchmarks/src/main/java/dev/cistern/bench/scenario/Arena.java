package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Fork;
import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Ranking;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.server.DatabaseServer;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Function;
import java.util.function.Supplier;
import org.opentest4j.TestAbortedException;

/** Puts each chosen pool through a trial, one after another, and prints the table. */
public final class Arena {
    private static final String SUBJECT = Contender.CISTERN.title();

    private final Options options;
    private boolean cisternFailed;

    /** Tables that need a running server. */
    interface ServerTables<S> {
        void on(S server) throws Exception;
    }

    /** The command line asked for a case that the scenario lacks. */
    public static final class NoSuchCase extends IllegalArgumentException {
        private static final long serialVersionUID = 1;

        NoSuchCase(String message) {
            super(message);
        }
    }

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

    /** Those of a scenario's cases that {@code --case} names, or all. A case's name is its {@code toString}. */
    <T> List<T> chosen(List<T> cases) {
        List<T> chosen = cases.stream()
                .filter(each -> options.cases.isEmpty() || options.cases.contains(each.toString()))
                .toList();
        if (chosen.isEmpty()) {
            throw new NoSuchCase("--case " + String.join(",", options.cases) + " names none of " + cases);
        }
        return chosen;
    }

    /** Runs the tables on a throwaway server. If it is not installed, says that they are skipped. */
    <S extends DatabaseServer> void withServer(String title, Supplier<S> launch, ServerTables<S> tables)
            throws Exception {
        try (S server = launch.get()) {
            tables.on(server);
        } catch (TestAbortedException notInstalled) {
            skip(title, String.valueOf(notInstalled.getMessage()));
        }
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

    /** For a feature that only some pools have. */
    void compareAmong(List<Contender> able, Table table, Function<Contender, Trial> trialOf)
            throws IOException, InterruptedException {
        Map<String, Trial> trials = new LinkedHashMap<>();
        options.pools.stream().filter(able::contains).forEach(pool -> trials.put(pool.title(), trialOf.apply(pool)));
        compareRows(table, options.jdk, trials);
    }

    void compareRows(Table table, Jdk jdk, Map<String, Trial> trials) throws IOException, InterruptedException {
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

    /** For trials that mostly sleep, and keep out of each other's way. */
    Map<String, Outcome> runSideBySide(String title, Function<Contender, Trial> trialOf)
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

    void print(Table table, Jdk jdk, Map<String, Outcome> outcomes) {
        cisternFailed |= outcomes.get(SUBJECT) instanceof Outcome.Failed;
        System.out.println(table.render(new Ranking(SUBJECT, table.rankedBy(), outcomes), machine(jdk)));
    }

    /** One figure from a trial that stands outside the ranking, as text. */
    String baseline(String title, Jdk jdk, Trial trial, Metric metric) throws IOException, InterruptedException {
        return run(title + ": baseline", jdk, trial) instanceof Outcome.Measured measured
                ? metric.format(measured.get(metric)) + " " + metric.heading()
                : "not measured";
    }

    /** For a table of Cistern alone. If it was not chosen, says that the table is skipped. */
    boolean skipsCistern(String title) {
        boolean skips = !options.pools.contains(Contender.CISTERN);
        if (skips) {
            skip(title, "it measures Cistern alone");
        }
        return skips;
    }

    /** For a table with a layout of its own. */
    void printHeading(String title, String method) {
        System.out.print(Table.heading(title, method, machine(options.jdk)));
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

    private String machine(Jdk jdk) {
        return "JDK %s%s, %d CPUs%s"
                .formatted(
                        jdk.version(),
                        options.jvmOptions.isEmpty() ? "" : " with `" + String.join(" ", options.jvmOptions) + "`",
                        Runtime.getRuntime().availableProcessors(),
                        options.quick ? ", quick run" : "");
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Fork;
import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Ranking;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The rows of a table that is not for every {@link Contender}. */
final class Lineup {
    private static final String SUBJECT = Contender.CISTERN.title();

    private final Arena arena;
    private final Jdk jdk;
    private final Map<String, Trial> trials = new LinkedHashMap<>();

    Lineup(Arena arena, Jdk jdk) {
        this.arena = arena;
        this.jdk = jdk;
    }

    void add(String pool, Trial trial) {
        trials.put(pool, trial);
    }

    void compare(Table table) throws IOException, InterruptedException {
        if (trials.isEmpty()) {
            arena.skip(table.title(), "none of the chosen pools takes part");
            return;
        }
        var fork = new Fork(jdk, arena.options().jvmOptions, arena.options().verbose);
        Map<String, Outcome> outcomes = new LinkedHashMap<>();
        for (Map.Entry<String, Trial> row : trials.entrySet()) {
            System.err.println("  " + table.title() + ": " + row.getKey() + " ...");
            outcomes.put(row.getKey(), fork.run(row.getValue()));
        }
        System.out.println(table.render(new Ranking(SUBJECT, table.rankedBy(), outcomes), arena.machine(jdk)));
        if (outcomes.get(SUBJECT) instanceof Outcome.Failed failed) {
            throw new IllegalStateException(SUBJECT + "'s run of '" + table.title() + "': " + failed.reason());
        }
    }
}

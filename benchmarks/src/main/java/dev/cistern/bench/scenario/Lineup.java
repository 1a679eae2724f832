package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Jdk;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.report.Table;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;

/** The rows of a table that is not for every {@link Contender}. */
final class Lineup {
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
        arena.compareRows(table, jdk, trials);
    }
}

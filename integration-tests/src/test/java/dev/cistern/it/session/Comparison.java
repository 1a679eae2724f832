package dev.cistern.it.session;

import dev.cistern.CisternDataSource;
import dev.cistern.it.session.Borrower.Lender;
import dev.cistern.it.session.Script.Step;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Runs a script on a new driver connection per loan, then on a new pool, and compares what was seen after each step.
 *
 * @param mode sets the pool up, beyond its defaults
 */
record Comparison(Sandbox sandbox, Defaults defaults, Consumer<CisternDataSource> mode) {
    private record Seen(String outcome, String committed) {}

    private record Difference(Script script, List<Seen> expected, Seen pooled) {}

    /** Fails with the shortest script that it can find to show a difference. */
    void assertSame(Script script, String origin) {
        Difference found = firstDifference(script);
        if (found != null && sandbox.driver == Sandbox.Driver.DERBY) {
            // One of Derby's own brief locks can fail a step of either run, but not again at will.
            found = firstDifference(script);
        }
        if (found == null) {
            return;
        }
        Script shrunk = found.script.shrink(candidate -> {
            Difference difference = firstDifference(candidate);
            return difference == null ? null : difference.script;
        });
        Difference again = firstDifference(shrunk);
        throw new AssertionError(describe(again != null ? again : found, origin));
    }

    private Difference firstDifference(Script script) {
        try (CisternDataSource pool = defaults.pool(sandbox)) {
            mode.accept(pool);
            List<Seen> expected = run(script, () -> defaults.connect(sandbox));
            List<Seen> pooled = run(script, pool::getConnection);
            for (int i = 0; i < expected.size(); i++) {
                if (!expected.get(i).equals(pooled.get(i))) {
                    return new Difference(script.first(i + 1), expected, pooled.get(i));
                }
            }
            return null;
        } catch (SQLException e) {
            throw new IllegalStateException("The sandbox failed", e);
        }
    }

    private List<Seen> run(Script script, Lender lender) throws SQLException {
        sandbox.restoreRows();
        Map<Integer, Borrower> borrowers = new HashMap<>();
        List<Seen> seen = new ArrayList<>();
        try {
            for (Step step : script.steps()) {
                Borrower borrower = borrowers.computeIfAbsent(step.borrower(), number -> new Borrower(lender));
                seen.add(new Seen(step.call().outcome(borrower), sandbox.committedRows()));
            }
        } finally {
            for (Borrower borrower : borrowers.values()) {
                borrower.close();
            }
        }
        return seen;
    }

    private String describe(Difference difference, String origin) {
        StringBuilder text = new StringBuilder("%s, defaults %s, %s%n".formatted(sandbox.driver, defaults, origin));
        List<Step> steps = difference.script.steps();
        for (int i = 0; i < steps.size(); i++) {
            Step step = steps.get(i);
            text.append("  #%d %s -> %s%n"
                    .formatted(step.borrower(), step.call().text(), difference.expected.get(i).outcome));
        }
        return text
                + "  driver: %s%n  pool:   %s".formatted(difference.expected.get(steps.size() - 1), difference.pooled);
    }
}

package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.it.session.Script.Step;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Three handles that take turns on two connections cannot be told from three driver connections. The pool runs a script
 * first, leaving out the steps that would have to queue and those that it refuses; the drivers then run the rest.
 *
 * <p>It takes the properties of {@link DifferentialTest}.
 */
class LeaseDifferentialTest {
    private static final int CONNECTIONS = 2;
    private static final String REFUSED = "refused";

    private record Seen(Step step, String outcome, String committed) {}

    private record Difference(List<Seen> pooled, Seen expected) {}

    private Sandbox sandbox;
    private Defaults defaults;
    private LeaseVocabulary vocabulary;
    private int compared;

    static Stream<Arguments> runs() {
        return DifferentialTest.runs().stream()
                .filter(run -> !((Sandbox.Driver) run.get()[0]).isPlain())
                .filter(run -> run.get()[1] == Defaults.OF_THE_DRIVER || run.get()[1] == Defaults.MANUAL_COMMIT);
    }

    @ParameterizedTest(name = "{0}/{1} from seed {2}")
    @MethodSource("runs")
    void handlesOnASmallerPoolActLikeConnectionsOfTheirOwn(Sandbox.Driver driver, Defaults chosen, long firstSeed)
            throws SQLException {
        try (Sandbox opened = new Sandbox(driver)) {
            sandbox = opened;
            defaults = chosen;
            vocabulary = new LeaseVocabulary(sandbox);
            for (long seed = firstSeed; seed < firstSeed + (driver == Sandbox.Driver.H2 ? 10 : 2); seed++) {
                Script script = vocabulary.random(seed);
                if (firstDifference(script) != null) {
                    throw new AssertionError(describe(script, seed));
                }
            }
        }
        assertThat(compared).as("steps compared").isGreaterThan(100);
    }

    @Test
    void askingForTheSchemaBeginsATransactionEveryTime() throws SQLException {
        Call ask = Vocabulary.HANDLE.ask("getSchema()", Connection::getSchema);
        Call rollBack = Vocabulary.HANDLE.tell("rollback()", Connection::rollback);
        Call change = Vocabulary.HANDLE.tell("setReadOnly(true)", c -> c.setReadOnly(true));
        try (Sandbox opened = new Sandbox(Sandbox.Driver.POSTGRESQL)) {
            sandbox = opened;
            defaults = Defaults.MANUAL_COMMIT;
            vocabulary = new LeaseVocabulary(sandbox);
            List<Step> steps = Stream.of(ask, rollBack, ask, change)
                    .map(call -> new Step(0, call))
                    .toList();
            assertThat(firstDifference(new Script(steps))).isNull();
        }
    }

    private String describe(Script script, long seed) {
        Script shrunk = script.shrink(candidate -> firstDifference(candidate) == null ? null : candidate);
        Difference difference = firstDifference(shrunk);
        StringBuilder text = new StringBuilder("%s, defaults %s, seed %d%n".formatted(sandbox.driver, defaults, seed));
        for (Seen seen : difference.pooled) {
            text.append("  #%d %s -> %s%n"
                    .formatted(seen.step.borrower(), seen.step.call().text(), seen.outcome));
        }
        return text
                + "  pool committed: %s%n  driver: %s, committed: %s"
                        .formatted(
                                difference.pooled.get(difference.pooled.size() - 1).committed,
                                difference.expected.outcome,
                                difference.expected.committed);
    }

    private Difference firstDifference(Script script) {
        try {
            return replayOnDrivers(runOnPool(script));
        } catch (SQLException e) {
            throw new IllegalStateException("The sandbox failed", e);
        }
    }

    private List<Seen> runOnPool(Script script) throws SQLException {
        List<Seen> seen = new ArrayList<>();
        try (CisternDataSource pool = defaults.pool(sandbox)) {
            pool.setMaxSize(CONNECTIONS);
            pool.setLeaseMode(LeaseMode.TRANSACTION);
            pool.start();
            try (Crowd crowd = new Crowd(pool::getConnection)) {
                Set<Integer> holders = new HashSet<>();
                for (Step step : script.steps()) {
                    holders.remove(step.borrower());
                    if (holders.size() < CONNECTIONS) {
                        seen.add(crowd.run(step));
                        if (pool.stats().inUse() > holders.size()) {
                            holders.add(step.borrower());
                        }
                    }
                }
            }
            assertThat(pool.stats().inUse()).as("connections lost").isZero();
        }
        return seen;
    }

    private Difference replayOnDrivers(List<Seen> pooled) throws SQLException {
        try (Crowd crowd = new Crowd(() -> defaults.connect(sandbox))) {
            for (int i = 0; i < pooled.size(); i++) {
                Seen seen = pooled.get(i);
                if (seen.outcome.equals(REFUSED)) {
                    continue;
                }
                Seen expected = crowd.run(seen.step);
                if (isDeferredError(seen, expected)) {
                    return null;
                }
                if (!expected.equals(seen) && !mayDiffer(seen.step.call())) {
                    return new Difference(pooled.subList(0, i + 1), expected);
                }
                compared++;
            }
        }
        return null;
    }

    /** H2 checks SQL when it is prepared, and a handle only when it runs. From there on the two runs have parted. */
    private boolean isDeferredError(Seen pooled, Seen expected) {
        return sandbox.driver == Sandbox.Driver.H2
                && pooled.outcome.equals(Call.DONE)
                && expected.outcome.startsWith("SQLState 42");
    }

    /** Warnings go with their connection. A statement's timeout stays its own, where H2 would give it to all. */
    private boolean mayDiffer(Call call) {
        return call.text().endsWith("getWarnings()")
                || (sandbox.driver == Sandbox.Driver.H2 && call.text().endsWith("getQueryTimeout()"));
    }

    /** The borrowers of one run, on fresh tables. */
    private final class Crowd implements AutoCloseable {
        private final Borrower.Lender lender;
        private final Map<Integer, Borrower> borrowers = new HashMap<>();

        Crowd(Borrower.Lender lender) throws SQLException {
            this.lender = lender;
            sandbox.restoreRows();
            vocabulary.restartKeys();
        }

        Seen run(Step step) throws SQLException {
            Call call = new Call(step.call().text(), borrower -> {
                try {
                    return step.call().action().run(borrower);
                } catch (SQLException e) {
                    if (String.valueOf(e.getMessage()).startsWith("This SQL asks about an earlier statement")) {
                        return REFUSED;
                    }
                    throw e;
                }
            });
            String outcome = call.outcome(borrowers.computeIfAbsent(step.borrower(), number -> new Borrower(lender)));
            return new Seen(step, outcome, sandbox.committedRows());
        }

        @Override
        public void close() throws SQLException {
            for (Borrower borrower : borrowers.values()) {
                borrower.close();
            }
        }
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.SelectOne;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.net.FaultProxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.apache.commons.math3.stat.StatUtils;

/**
 * A borrow after a pause, which is when a pool checks the connection if it ever does.
 *
 * @param first when the first timed borrow is due. Pools run side by side, each in its own part of the second.
 */
record SparseScenario(Contender pool, Database database, Instant first, int borrows) implements Trial {
    private static final String TITLE = "One borrow a second";
    private static final Duration PAUSE = Duration.ofSeconds(1);
    private static final int WARM_UP_REQUESTS = 2_000;
    private static final Metric BORROW = Metric.lowerIsBetter("us p50 borrow", 0);
    private static final Metric REQUEST = Metric.lowerIsBetter("us p50 with the query", 0);
    private static final Metric WORST = Metric.lowerIsBetter("us worst borrow", 0);
    private static final Metric LENT_DEAD = Metric.lowerIsBetter("lent a dead connection", 0);

    static void run(Harness harness) throws Exception {
        harness.withServer(TITLE, ServerKind.POSTGRESQL, server -> {
            List<Contender> pools = harness.pools();
            int borrows = harness.quick() ? 7 : 21;
            Instant warm = Instant.now().plusSeconds(3L + pools.size());
            Map<String, Outcome> outcomes = harness.runSideBySide(TITLE, pool -> {
                Instant first =
                        warm.plus(PAUSE.multipliedBy(pools.indexOf(pool)).dividedBy(pools.size()));
                return new SparseScenario(pool, Database.on(server), first, borrows);
            });
            String method = """
                    %d borrows, each with a `select 1` on a local PostgreSQL. The pools run side by side and take turns. Then a
                    proxy resets every connection, and a borrow a second later shows whether the pool checks before it lends.""".formatted(borrows);
            print(harness, TITLE, method, outcomes);
            outcomes.values().removeIf(each -> each instanceof Outcome.Measured run && run.get(LENT_DEAD) > 0);
            print(harness, TITLE + ", among the pools that check", "The same run.", outcomes);
        });
    }

    private static void print(Harness harness, String title, String method, Map<String, Outcome> outcomes) {
        var table = new Table(title, method, List.of(BORROW, REQUEST), List.of(WORST, LENT_DEAD));
        harness.print(table, harness.jdk(), outcomes);
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        double[] borrowed = new double[borrows];
        double[] answered = new double[borrows];
        try (OpenPool open = pool.openFilled(database)) {
            for (int i = 0; i < WARM_UP_REQUESTS; i++) {
                SelectOne.through(open.dataSource());
            }
            for (int i = 0; i < borrows; i++) {
                awaitTurn();
                long asked = System.nanoTime();
                try (Connection connection = open.dataSource().getConnection()) {
                    borrowed[i] = (System.nanoTime() - asked) / 1e3;
                    SelectOne.on(connection);
                }
                answered[i] = (System.nanoTime() - asked) / 1e3;
            }
            // The other pools have yet to take their last turn.
            Thread.sleep(PAUSE.toMillis());
        }
        return Map.of(
                BORROW, StatUtils.percentile(borrowed, 50),
                REQUEST, StatUtils.percentile(answered, 50),
                WORST, StatUtils.max(borrowed),
                LENT_DEAD, lendsDeadConnection() ? 1.0 : 0.0);
    }

    @Override
    public Duration expectedTime() {
        return PAUSE.multipliedBy(borrows).plusSeconds(15);
    }

    private boolean lendsDeadConnection() throws Exception {
        try (var proxy = new FaultProxy(database.port())) {
            OpenPool open = pool.openFilled(database.through(proxy));
            SelectOne.through(open.dataSource());
            proxy.resetExisting();
            Thread.sleep(PAUSE.toMillis());
            try {
                SelectOne.through(open.dataSource());
                return false;
            } catch (SQLException dead) {
                return true;
            }
        }
    }

    /** Sleeps until this pool's next turn. It skips a turn that is already past, or that would cut the pause short. */
    private void awaitTurn() throws InterruptedException {
        Instant earliest = Instant.now().plus(PAUSE.multipliedBy(9).dividedBy(10));
        Instant turn = first;
        while (turn.isBefore(earliest)) {
            turn = turn.plus(PAUSE);
        }
        TimeUnit.MILLISECONDS.sleep(Duration.between(Instant.now(), turn).toMillis());
    }
}

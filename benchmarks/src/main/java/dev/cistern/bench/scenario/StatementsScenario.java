package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.GrowthTrial;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.SizedWork;
import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What it costs a pool to keep track of a loan's statements, by when they are closed. */
enum StatementsScenario implements SizedWork {
    CLOSED("Each is closed before the next."),
    OPEN("All are left open until the connection closes. A pool that does not close them then has less to do."),
    OLDEST_FIRST("All are left open, and then closed in the order of their making.");

    private final String closing;

    StatementsScenario(String closing) {
        this.closing = closing;
    }

    static void run(Harness harness) throws IOException, InterruptedException {
        for (StatementsScenario work : harness.chosen(List.of(values()))) {
            String description = "One loan prepares and executes statements on the do-nothing driver. " + work.closing;
            GrowthTrial.compare(harness, harness.jdk(), "Statements in one loan (" + work + ")", description, work);
        }
    }

    @Override
    public String unit() {
        return "statement";
    }

    @Override
    public List<Integer> sizes() {
        return List.of(100_000, 1_000_000);
    }

    @Override
    public int run(OpenPool pool, int count, Stopwatch stopwatch) throws SQLException {
        List<PreparedStatement> toClose = new ArrayList<>(this == OLDEST_FIRST ? count : 0);
        stopwatch.start();
        try (Connection connection = pool.dataSource().getConnection()) {
            for (int i = 0; i < count; i++) {
                PreparedStatement statement =
                        connection.prepareStatement("update account set balance = 0 where id = ?");
                stopwatch.consume(statement);
                statement.setInt(1, i);
                statement.executeUpdate();
                if (this == CLOSED) {
                    statement.close();
                } else if (this == OLDEST_FIRST) {
                    toClose.add(statement);
                }
            }
            stopwatch.weighHeap();
            for (PreparedStatement statement : toClose) {
                statement.close();
            }
        }
        return count;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}

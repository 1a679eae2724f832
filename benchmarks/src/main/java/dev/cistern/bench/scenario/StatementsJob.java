package dev.cistern.bench.scenario;

import dev.cistern.bench.measure.Lap;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** What it costs a pool to keep track of a loan's statements, by when they are closed. */
enum StatementsJob implements Job {
    CLOSED("Each is closed before the next."),
    OPEN("All are left open until the connection closes. A pool that does not close them then has less to do."),
    OLDEST_FIRST("All are left open, and then closed in the order of their making.");

    private final String closing;

    StatementsJob(String closing) {
        this.closing = closing;
    }

    static void compare(Arena arena) throws IOException, InterruptedException {
        for (StatementsJob job : arena.chosen(List.of(values()))) {
            String work = "One loan prepares and executes statements on the do-nothing driver. " + job.closing;
            GrowthTrial.compare(arena, arena.options().jdk, "Statements in one loan (" + job + ")", work, job);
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
    public int run(OpenPool pool, int count, Lap lap) throws SQLException {
        List<PreparedStatement> toClose = new ArrayList<>(this == OLDEST_FIRST ? count : 0);
        lap.start();
        try (Connection connection = pool.dataSource().getConnection()) {
            for (int i = 0; i < count; i++) {
                PreparedStatement statement =
                        connection.prepareStatement("update account set balance = 0 where id = ?");
                lap.use(statement);
                statement.setInt(1, i);
                statement.executeUpdate();
                if (this == CLOSED) {
                    statement.close();
                } else if (this == OLDEST_FIRST) {
                    toClose.add(statement);
                }
            }
            lap.peak();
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

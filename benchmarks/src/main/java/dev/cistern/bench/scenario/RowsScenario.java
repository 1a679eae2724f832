package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.GrowthTrial;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.SizedWork;
import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** What the wrapper of a result adds to each row. */
record RowsScenario() implements SizedWork {
    static void run(Harness harness) throws IOException, InterruptedException {
        String description =
                "One result of the do-nothing driver: `next`, `getInt`, `getLong`, `getString` and `getObject` for each row.";
        GrowthTrial.compare(harness, harness.jdk(), "Rows through a wrapped result", description, new RowsScenario());
    }

    @Override
    public String unit() {
        return "row";
    }

    @Override
    public List<Integer> sizes() {
        return List.of(100_000, 1_000_000);
    }

    @Override
    public int run(OpenPool pool, int rows, Stopwatch stopwatch) throws SQLException {
        stopwatch.start();
        try (Connection connection = pool.dataSource().getConnection();
                PreparedStatement statement =
                        connection.prepareStatement("select id, total, name, note from account")) {
            statement.setMaxRows(rows);
            try (ResultSet result = statement.executeQuery()) {
                stopwatch.consume(result);
                long sum = read(result);
                if (sum != rows * (rows + 1L)) {
                    throw new SQLException(rows + " rows added up to " + sum);
                }
                stopwatch.weighHeap();
            }
        }
        return rows;
    }

    private static long read(ResultSet result) throws SQLException {
        long sum = 0;
        while (result.next()) {
            Stopwatch.forceFieldReloads();
            sum += result.getInt(1);
            Stopwatch.forceFieldReloads();
            sum += result.getLong(2);
            Stopwatch.forceFieldReloads();
            sum += result.getString(3).length();
            Stopwatch.forceFieldReloads();
            sum += result.getObject(4).toString().length();
            Stopwatch.forceFieldReloads();
        }
        return sum;
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.measure.Lap;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;

/** What the wrapper of a result adds to each row. */
record RowsJob() implements Job {
    static void compare(Arena arena) throws IOException, InterruptedException {
        String work =
                "One result of the do-nothing driver: `next`, `getInt`, `getLong`, `getString` and `getObject` for each row.";
        GrowthTrial.compare(arena, arena.options().jdk, "Rows through a wrapped result", work, new RowsJob());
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
    public int run(OpenPool pool, int rows, Lap lap) throws SQLException {
        lap.start();
        try (Connection connection = pool.dataSource().getConnection();
                PreparedStatement statement =
                        connection.prepareStatement("select id, total, name, note from account")) {
            statement.setMaxRows(rows);
            try (ResultSet result = statement.executeQuery()) {
                lap.use(result);
                long sum = read(result);
                if (sum != rows * (rows + 1L)) {
                    throw new SQLException(rows + " rows added up to " + sum);
                }
                lap.peak();
            }
        }
        return rows;
    }

    private static long read(ResultSet result) throws SQLException {
        long sum = 0;
        while (result.next()) {
            Lap.forgetFields();
            sum += result.getInt(1);
            Lap.forgetFields();
            sum += result.getLong(2);
            Lap.forgetFields();
            sum += result.getString(3).length();
            Lap.forgetFields();
            sum += result.getObject(4).toString().length();
            Lap.forgetFields();
        }
        return sum;
    }
}

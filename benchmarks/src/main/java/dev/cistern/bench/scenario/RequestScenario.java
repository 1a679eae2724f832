package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** The cost of the pool and its wrappers in a request that runs one query. */
public class RequestScenario {
    static void run(Harness harness) throws IOException, InterruptedException {
        new JmhBenchmark(RequestScenario.class)
                .compare(harness, "Borrow, prepare, query, close", JmhBenchmark.ON_THE_USUAL_POOL, List.of(1));
    }

    @Benchmark
    public void request(NoOpPool pool, Blackhole blackhole) throws SQLException {
        cycle(pool.dataSource, "select balance from account where id = ?", blackhole);
    }

    static void cycle(DataSource pool, String sql, Blackhole blackhole) throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement(sql)) {
            // Without these, escape analysis could drop wrappers that any real caller pays for.
            blackhole.consume(connection);
            blackhole.consume(statement);
            statement.setInt(1, 42);
            try (ResultSet result = statement.executeQuery()) {
                blackhole.consume(result);
                blackhole.consume(result.next());
                blackhole.consume(result.getInt(1));
            }
        }
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** The cost of the pool's fast path alone. */
public class BorrowScenario {
    static void run(Harness harness) throws IOException, InterruptedException {
        new JmhBenchmark(BorrowScenario.class)
                .compare(harness, "Borrow and return", JmhBenchmark.ON_THE_USUAL_POOL, List.of(1, 2, 8));
    }

    @Benchmark
    public void borrow(NoOpPool pool, Blackhole blackhole) throws SQLException {
        cycle(pool.dataSource, blackhole);
    }

    static void cycle(DataSource pool, Blackhole blackhole) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            // Without this, escape analysis could drop a handle that any real caller pays for.
            blackhole.consume(connection);
        }
    }
}

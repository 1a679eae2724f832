package dev.cistern.bench.scenario;

import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.infra.Blackhole;

/** The cost of the pool's fast path alone. */
public class BorrowBenchmark {
    static void compare(Arena arena) throws IOException, InterruptedException {
        new Workload(BorrowBenchmark.class)
                .compare(arena, "Borrow and return", Workload.ON_THE_USUAL_POOL, List.of(1, 2, 8));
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

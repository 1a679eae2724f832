package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** The cost of the wrappers for one statement of a transaction, with no borrow. */
@State(Scope.Thread)
@SuppressWarnings("NullAway.Init") // JMH calls borrow.
public class HeldScenario {
    private Connection connection;

    static void run(Harness harness) throws IOException, InterruptedException {
        new JmhBenchmark(HeldScenario.class)
                .compare(
                        harness,
                        "Create, execute and close a statement on a held connection",
                        JmhBenchmark.ON_THE_USUAL_POOL + " Auto-commit is off.",
                        List.of(1));
    }

    @Setup(Level.Iteration)
    public void borrow(NoOpPool pool) throws SQLException {
        connection = pool.dataSource.getConnection();
        connection.setAutoCommit(false);
    }

    @TearDown(Level.Iteration)
    public void giveBack() throws SQLException {
        connection.commit();
        connection.close();
    }

    @Benchmark
    public void statement(Blackhole blackhole) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            // Without this, escape analysis could drop a wrapper that any real caller pays for.
            blackhole.consume(statement);
            blackhole.consume(statement.execute("update account set balance = 0"));
        }
    }
}

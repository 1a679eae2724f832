package dev.cistern.bench.scenario;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.scenario.JmhTrial.Pace;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;

/** Asynchronous borrowing. Results are taken with {@code get}, which is all that Tomcat JDBC's futures offer. */
public class AsyncBenchmark extends NoOpPool {
    private static final int CROWD = 10 * Contender.USUAL_SIZE;

    @Param("1")
    public int outstanding;

    /** One thread's requests, oldest first. */
    @State(Scope.Thread)
    public static class Requests {
        private final Queue<Future<Connection>> futures = new ArrayDeque<>();

        /** Or a thread that has ended its iteration would keep connections from one that has not. */
        @TearDown(Level.Iteration)
        public void finish() throws ExecutionException, InterruptedException, SQLException {
            while (!futures.isEmpty()) {
                futures.remove().get().close();
            }
        }
    }

    static void compare(Arena arena) throws IOException, InterruptedException {
        compare(arena, 1, "uncontended");
        compare(arena, CROWD, CROWD + " requests outstanding");
    }

    private static void compare(Arena arena, int outstanding, String load) throws IOException, InterruptedException {
        var parameters = Map.of("outstanding", String.valueOf(outstanding));
        new Workload(AsyncBenchmark.class, parameters, TimeUnit.MILLISECONDS, Pace.USUAL)
                .compareWith(
                        Contender.TOMCAT,
                        arena,
                        "Asynchronous borrow, " + load,
                        "A thread asks a pool of %d until it has %d outstanding, then awaits the oldest and returns it."
                                .formatted(Contender.USUAL_SIZE, outstanding));
    }

    @Benchmark
    public void borrow(Requests requests, Blackhole blackhole)
            throws ExecutionException, InterruptedException, SQLException {
        while (requests.futures.size() < outstanding) {
            requests.futures.add(ask());
        }
        try (Connection connection = requests.futures.remove().get()) {
            blackhole.consume(connection);
        }
    }

    private Future<Connection> ask() throws SQLException {
        return dataSource instanceof CisternDataSource cistern
                ? cistern.getConnectionAsync()
                : ((org.apache.tomcat.jdbc.pool.DataSource) dataSource).getConnectionAsync();
    }
}

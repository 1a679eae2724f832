package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.infra.Blackhole;
import org.openjdk.jmh.infra.ThreadParams;

/** Borrowing for many users in turn, with room for them all and without. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameters and calls open.
public class UsersScenario {
    private static final int USERS = 100;
    private static final String[] NAMES = numbered("user");
    private static final String[] PASSWORDS = numbered("password");

    @Param
    public Contender contender;

    @Param("100")
    public int cap;

    @Param("0")
    public int connectMillis;

    private OpenPool pool;

    /** One thread's place in the round of users. */
    @State(Scope.Thread)
    public static class Turn {
        private int user;

        @Setup
        public void spreadOut(ThreadParams thread) {
            user = thread.getThreadIndex() * USERS / thread.getThreadCount();
        }

        int next() {
            user = (user + 1) % USERS;
            return user;
        }
    }

    static void run(Harness harness) throws IOException, InterruptedException {
        compare(harness, USERS, 0, "Every user fits, but Tomcat JDBC takes any idle connection and reconnects it.");
        String crowded = "A user's connection is gone by its next turn, so every borrow reconnects.";
        compare(harness, Contender.USUAL_SIZE, 0, crowded);
        compare(harness, Contender.USUAL_SIZE, 1, crowded);
    }

    private static void compare(Harness harness, int cap, int connectMillis, String consequence)
            throws IOException, InterruptedException {
        var parameters = Map.of("cap", String.valueOf(cap), "connectMillis", String.valueOf(connectMillis));
        TimeUnit per = connectMillis == 0 ? TimeUnit.MILLISECONDS : TimeUnit.SECONDS;
        new JmhBenchmark(UsersScenario.class, parameters, per)
                .compareWith(
                        Contender.TOMCAT,
                        harness,
                        "%d users, cap of %d, %s connects"
                                .formatted(USERS, cap, connectMillis == 0 ? "free" : connectMillis + " ms"),
                        "Borrow and return for each user in turn; Tomcat JDBC has `alternateUsernameAllowed`.\n"
                                + consequence);
    }

    @Setup
    public void open() throws Exception {
        pool = contender.open(Database.noOp(Duration.ofMillis(connectMillis)), cap);
        if (pool.dataSource() instanceof org.apache.tomcat.jdbc.pool.DataSource tomcat) {
            tomcat.setAlternateUsernameAllowed(true);
        }
    }

    @TearDown
    public void close() throws SQLException {
        pool.close();
    }

    @Benchmark
    public void borrow(Turn turn, Blackhole blackhole) throws SQLException {
        int user = turn.next();
        try (Connection connection = pool.dataSource().getConnection(NAMES[user], PASSWORDS[user])) {
            blackhole.consume(connection);
        }
    }

    private static String[] numbered(String prefix) {
        return IntStream.range(0, USERS).mapToObj(i -> prefix + i).toArray(String[]::new);
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.driver.NoOpDriver;
import dev.cistern.bench.driver.OtherDrivers;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import javax.sql.DataSource;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.infra.Blackhole;

/**
 * The cycle of {@link RequestScenario} as a real service runs it. The wrappers meet more driver classes than the JIT
 * compiler inlines, and no SQL text is the same as the one before.
 */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter.
public class DriversScenario {
    private static final int DRIVERS = 3;
    private static final int TEXTS = 200;

    @Param
    public Contender contender;

    private final DataSource[] pools = new DataSource[DRIVERS];
    private final String[] texts = new String[TEXTS];
    private int nextText;

    static void run(Harness harness) throws IOException, InterruptedException {
        new JmhBenchmark(DriversScenario.class)
                .compare(
                        harness,
                        "Borrow, prepare, query, close, on " + DRIVERS + " drivers with " + TEXTS + " SQL texts",
                        "JMH. Requests go in turn to pools of one kind, each on a do-nothing driver with classes of its own.",
                        List.of(1));
    }

    @Setup
    public void open() throws Exception {
        var drivers = List.of(NoOpDriver.class, OtherDrivers.Second.class, OtherDrivers.Third.class);
        Arrays.setAll(texts, i -> "select balance from account_" + i + " where id = ?");
        Set<String> reached = new HashSet<>();
        for (int i = 0; i < DRIVERS; i++) {
            pools[i] = contender
                    .open(Database.noOp(drivers.get(i), Duration.ZERO), Contender.USUAL_SIZE)
                    .dataSource();
            try (Connection connection = pools[i].getConnection()) {
                reached.add(connection.getMetaData().getDriverName());
            }
        }
        if (reached.size() != DRIVERS) {
            throw new IllegalStateException("The pools reached only " + reached);
        }
    }

    @Benchmark
    @OperationsPerInvocation(DRIVERS)
    public void request(Blackhole blackhole) throws SQLException {
        for (DataSource pool : pools) {
            RequestScenario.cycle(pool, texts[nextText], blackhole);
            nextText = nextText + 1 == TEXTS ? 0 : nextText + 1;
        }
    }
}

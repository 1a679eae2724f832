package dev.cistern.bench.scenario;

import dev.cistern.bench.driver.NoOpXaSource;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.JmhBenchmark;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.xa.LogFolder;
import dev.cistern.bench.xa.Narayana;
import dev.cistern.bench.xa.XaPool;
import jakarta.transaction.TransactionManager;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import javax.sql.XAConnection;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;

/** One enlisted transaction on the do-nothing driver. A pool's overhead is its time minus the time with no pool. */
@State(Scope.Benchmark)
@SuppressWarnings("NullAway.Init") // JMH sets the parameter and calls open.
public class XaOverheadScenario {
    /** The contenders, and the manager with a connection that the application keeps and enlists itself. */
    public enum Entrant {
        CISTERN,
        AGROAL,
        NO_POOL
    }

    @Param
    public Entrant contender;

    private LogFolder log;
    private TransactionManager manager;
    private OpenPool pool;
    private XAConnection kept;
    private Connection keptHandle;

    static void run(Harness harness) throws IOException, InterruptedException {
        var benchmark = new JmhBenchmark(XaOverheadScenario.class, Map.of(), TimeUnit.MILLISECONDS);
        String title = "Enlisted transaction";
        String alone = harness.baseline(title, benchmark.trial(Entrant.NO_POOL, 1, harness), benchmark.rate());
        String method = """
                JMH: begin, borrow, one update, close and commit, under Narayana on a do-nothing XA driver.
                The manager with no pool: %s.""".formatted(alone);
        harness.compareAmong(
                XaPool.CONTENDERS, benchmark.table(title, 1, method), pool -> benchmark.trial(pool, 1, harness));
    }

    @Setup
    public void open() throws Exception {
        log = LogFolder.create();
        manager = Narayana.start(log.path(), 120);
        if (contender == Entrant.NO_POOL) {
            kept = new NoOpXaSource().getXAConnection();
            keptHandle = kept.getConnection();
        } else {
            var database = new Database(NoOpXaSource.class.getName(), "jdbc:noop:0", "bench", "bench");
            pool = XaPool.open(Contender.valueOf(contender.name()), database, manager);
        }
    }

    @TearDown
    public void close() throws IOException, SQLException {
        if (contender != Entrant.NO_POOL) {
            pool.close();
        }
        log.close();
    }

    @Benchmark
    public int transaction() throws Exception {
        int count;
        manager.begin();
        if (contender == Entrant.NO_POOL) {
            manager.getTransaction().enlistResource(kept.getXAResource());
            count = update(keptHandle);
        } else {
            try (Connection connection = pool.dataSource().getConnection()) {
                count = update(connection);
            }
        }
        manager.commit();
        return count;
    }

    private static int update(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("update account set balance = ?")) {
            statement.setInt(1, 1);
            return statement.executeUpdate();
        }
    }
}

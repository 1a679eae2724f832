package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubDatabase;
import jakarta.transaction.TransactionManager;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import javax.sql.CommonDataSource;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterEach;

/** Pools under one manager, with an audit after each test that every connection came back and was closed once. */
abstract class UnderManager {
    interface Action {
        void run() throws Exception;
    }

    private static final String INSERT = "insert ";

    final Manager manager;
    final TransactionManager tm;
    final StubDatabase database = new StubDatabase();
    final StubDatabase other = new StubDatabase();

    /** Set by a test that holds one thread inside the driver while another completes the branch. */
    boolean sharesAConnection;

    private final List<CisternDataSource> pools = new ArrayList<>();

    UnderManager(Manager manager) {
        this.manager = manager;
        this.tm = manager.get();
    }

    @AfterEach
    void nothingLeaks() throws Exception {
        if (tm.getTransaction() != null) {
            tm.rollback();
        }
        tm.setTransactionTimeout(0);
        try (database;
                other) {
            for (CisternDataSource pool : pools) {
                Await.until("every connection is back", () -> pool.stats().inUse() == 0);
            }
        } finally {
            pools.forEach(CisternDataSource::close);
        }
        for (StubDatabase each : List.of(database, other)) {
            Await.until("every connection is closed", () -> each.openNow() == 0);
            if (!sharesAConnection) {
                assertThat(each.violations()).isEmpty();
            }
        }
    }

    CisternDataSource unattached(CommonDataSource source) {
        var pool = new CisternDataSource();
        pool.setDataSource(source);
        pool.setMinSize(0);
        pools.add(pool);
        return pool;
    }

    CisternDataSource pool(CommonDataSource source) {
        CisternDataSource pool = unattached(source);
        Jta.attach(pool, tm);
        return pool;
    }

    CisternDataSource pool(StubDatabase stub) {
        return pool(stub.xaDataSource());
    }

    static void run(DataSource pool, String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            run(connection, sql);
        }
    }

    static void run(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** The stub takes any text, but the pool takes one that it cannot read for a change of the session. */
    static void write(DataSource pool, String row) throws SQLException {
        run(pool, INSERT + row);
    }

    static void write(Connection connection, String row) throws SQLException {
        run(connection, INSERT + row);
    }

    static List<String> written(StubDatabase stub) {
        return stub.committed().stream().map(sql -> sql.replace(INSERT, "")).toList();
    }

    static List<String> column(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet rows = statement.executeQuery(sql)) {
            List<String> values = new ArrayList<>();
            while (rows.next()) {
                values.add(rows.getString(1));
            }
            return values;
        }
    }

    static Future<Boolean> elsewhere(Action action) {
        Callable<Boolean> call = () -> {
            action.run();
            return true;
        };
        var task = new FutureTask<>(call);
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    static List<String> xaCalls(StubDatabase stub) {
        return stub.connections().stream()
                .flatMap(connection -> connection.calls().stream())
                .filter(call -> call.startsWith("XAResource."))
                .map(call -> call.substring("XAResource.".length()))
                .toList();
    }
}

package dev.cistern.bench.faults;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;

/** A pool at its defaults that reaches a server through a proxy, as a user of its own. */
public record FaultFixture(DatabaseServer server, Login login, FaultProxy proxy, CisternDataSource pool)
        implements AutoCloseable {
    /** The pool is left unstarted. */
    public static FaultFixture on(DatabaseServer server) throws SQLException {
        Login login = server.createUser();
        var proxy = new FaultProxy(server.port());
        var pool = new CisternDataSource();
        pool.setUrl(server.url(proxy.port()));
        pool.setUsername(login.user());
        pool.setPassword(login.password());
        return new FaultFixture(server, login, proxy, pool);
    }

    /** Borrows as many as the pool may have, all at once, and has the server answer on each. */
    public void fill() throws SQLException {
        List<Connection> held = new ArrayList<>();
        try {
            while (held.size() < pool.getMaxSize()) {
                held.add(pool.getConnection());
            }
            for (Connection connection : held) {
                execute(connection, "select 1");
            }
        } finally {
            OpenPool.giveBack(held);
        }
    }

    /** Borrows, runs one statement and returns. */
    public void request(String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            execute(connection, sql);
        }
    }

    public int killSessions() throws SQLException {
        return server.killSessions(login.user());
    }

    static void execute(Connection connection, String sql) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.execute(sql);
        }
    }

    /** Closes the proxy before the pool, which frees every call that the proxy has stalled. */
    @Override
    public void close() {
        proxy.close();
        pool.close();
    }
}

package dev.cistern.it;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.net.Loopback;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.MySqlServer;
import dev.cistern.testkit.server.PostgresServer;
import java.util.Locale;

/** Each network driver, with the shared server that it is tested against. */
public enum RealDriver {
    POSTGRESQL,
    MARIADB,
    MYSQL;

    public DatabaseServer server() {
        return this == POSTGRESQL
                ? PostgresServer.shared()
                : hasMySqlServer() ? MySqlServer.shared() : MariaDbServer.shared();
    }

    /** MySQL's driver is tested against MySQL where there is one, and otherwise against MariaDB. */
    public boolean hasMySqlServer() {
        return this == MYSQL && MySqlServer.isAvailable();
    }

    /** The URL of a database, reached through this port: the server's own, or a proxy's. */
    public String url(int port, String database) {
        return "jdbc:%s://%s:%d/%s".formatted(name().toLowerCase(Locale.ROOT), Loopback.HOST, port, database);
    }

    /** An unstarted pool with default settings, on the server's application database. */
    public CisternDataSource pool(int port) {
        CisternDataSource pool = new CisternDataSource();
        pool.setUrl(url(port, server().database()));
        pool.setUsername(server().user());
        pool.setPassword(server().password());
        return pool;
    }

    public CisternDataSource pool() {
        return pool(server().port());
    }

    /** The session's {@code isolation} or {@code read_only}, which MariaDB and MySQL name differently. */
    public String transactionVariable(String name) {
        return (hasMySqlServer() ? "@@transaction_" : "@@tx_") + name;
    }

    /** A query for the number that the server knows this session by. */
    public String sessionIdQuery() {
        return this == POSTGRESQL ? "select pg_backend_pid()" : "select connection_id()";
    }
}

package dev.cistern.it;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.PostgresServer;

/** Each network driver, with the shared server that it is tested against. */
public enum RealDriver {
    POSTGRESQL,
    MARIADB,
    MYSQL;

    public DatabaseServer server() {
        return this == POSTGRESQL ? PostgresServer.shared() : MariaDbServer.shared();
    }

    /** The URL of a database, reached through this port: the server's own, or a proxy's. */
    public String url(int port, String database) {
        String url = server().url(port, database);
        return this == MYSQL ? url.replace("jdbc:mariadb:", "jdbc:mysql:") : url;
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

    /** A query for the number that the server knows this session by. */
    public String sessionIdQuery() {
        return this == POSTGRESQL ? "select pg_backend_pid()" : "select connection_id()";
    }
}

package dev.cistern.bench.pools;

import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.PostgresServer;
import java.util.Locale;

/** The database servers. */
public enum ServerKind {
    POSTGRESQL("PostgreSQL"),
    MARIADB("MariaDB");

    private final String title;

    ServerKind(String title) {
        this.title = title;
    }

    public String title() {
        return title;
    }

    public DatabaseServer launch() {
        return this == POSTGRESQL ? PostgresServer.launch() : MariaDbServer.launch();
    }

    /** The name on the command line. */
    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

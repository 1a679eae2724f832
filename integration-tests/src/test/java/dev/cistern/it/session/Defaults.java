package dev.cistern.it.session;

import dev.cistern.CisternDataSource;
import dev.cistern.Isolation;
import java.sql.Connection;
import java.sql.SQLException;

/** The settings with which every loan begins, as a pool is told them and as code without a pool would make them. */
enum Defaults {
    OF_THE_DRIVER(null, false, null, null),
    MANUAL_COMMIT(false, false, null, null),
    MANUAL_SERIALIZABLE_ELSEWHERE(false, true, Isolation.SERIALIZABLE, null),
    READ_ONLY_ELSEWHERE(null, true, Isolation.READ_UNCOMMITTED, true);

    private final Boolean autoCommit;
    private final boolean elsewhere;
    private final Isolation isolation;
    private final Boolean readOnly;

    Defaults(Boolean autoCommit, boolean elsewhere, Isolation isolation, Boolean readOnly) {
        this.autoCommit = autoCommit;
        this.elsewhere = elsewhere;
        this.isolation = isolation;
        this.readOnly = readOnly;
    }

    /** Whether a connection can have them. Firebird has no schemas, and DuckDB no choice of isolation or read-only. */
    boolean suits(Sandbox.Driver driver) {
        return !elsewhere || (driver != Sandbox.Driver.FIREBIRD && driver != Sandbox.Driver.DUCKDB);
    }

    CisternDataSource pool(Sandbox sandbox) {
        CisternDataSource pool = sandbox.pool();
        if (elsewhere && sandbox.driver.usesCatalogs()) {
            pool.setCatalog(sandbox.other);
        } else if (elsewhere) {
            pool.setSchema(sandbox.other);
        }
        pool.setTransactionIsolation(isolation);
        pool.setReadOnly(readOnly);
        pool.setAutoCommit(autoCommit);
        return pool;
    }

    Connection connect(Sandbox sandbox) throws SQLException {
        Connection connection = sandbox.connect();
        if (elsewhere && sandbox.driver.usesCatalogs()) {
            connection.setCatalog(sandbox.other);
        } else if (elsewhere) {
            connection.setSchema(sandbox.other);
        }
        if (isolation != null) {
            connection.setTransactionIsolation(isolation.level());
        }
        if (readOnly != null) {
            connection.setReadOnly(readOnly);
        }
        if (autoCommit != null) {
            connection.setAutoCommit(autoCommit);
        }
        return connection;
    }
}

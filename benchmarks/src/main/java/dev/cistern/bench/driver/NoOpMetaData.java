package dev.cistern.bench.driver;

import java.sql.Connection;

/** Names no real product, so that no pool takes a path meant for one. */
final class NoOpMetaData extends BlankDatabaseMetaData {
    private final Connection connection;

    NoOpMetaData(Connection connection) {
        this.connection = connection;
    }

    @Override
    public String getDatabaseProductName() {
        return "NoOp";
    }

    @Override
    public String getDriverName() {
        return connection.getClass().getName();
    }

    @Override
    public int getJDBCMajorVersion() {
        return 4;
    }

    @Override
    public int getJDBCMinorVersion() {
        return 3;
    }

    @Override
    public boolean supportsTransactions() {
        return true;
    }

    @Override
    public Connection getConnection() {
        return connection;
    }
}

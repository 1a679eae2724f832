package dev.cistern.bench.driver;

import java.sql.Connection;
import java.sql.ResultSet;

/** Answers every query with a new result. */
final class NoOpStatement extends BlankPreparedStatement {
    private final Connection connection;
    private boolean closed;

    NoOpStatement(Connection connection) {
        this.connection = connection;
    }

    @Override
    public ResultSet executeQuery() {
        return new NoOpResultSet(this);
    }

    @Override
    public ResultSet executeQuery(String sql) {
        return new NoOpResultSet(this);
    }

    @Override
    public int getUpdateCount() {
        return -1;
    }

    @Override
    public Connection getConnection() {
        return connection;
    }

    @Override
    public void close() {
        closed = true;
    }

    @Override
    public boolean isClosed() {
        return closed;
    }
}

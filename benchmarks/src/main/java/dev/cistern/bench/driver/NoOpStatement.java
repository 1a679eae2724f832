package dev.cistern.bench.driver;

import java.sql.Connection;
import java.sql.ResultSet;

/** Answers every query with a new result, of one row or as many as {@link #setMaxRows} allows. */
class NoOpStatement extends BlankPreparedStatement {
    private final Connection connection;
    private int rows = 1;
    private boolean closed;

    NoOpStatement(Connection connection) {
        this.connection = connection;
    }

    ResultSet newResult(int rowCount) {
        return new NoOpResultSet(this, rowCount);
    }

    @Override
    public void setMaxRows(int max) {
        rows = Math.max(1, max);
    }

    @Override
    public ResultSet executeQuery() {
        return newResult(rows);
    }

    @Override
    public ResultSet executeQuery(String sql) {
        return newResult(rows);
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

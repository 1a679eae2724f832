package dev.cistern.bench.driver;

import java.sql.Statement;

/** A result in which every numeric column holds the number of rows left, so the last row holds 1. */
class NoOpResultSet extends BlankResultSet {
    private final Statement statement;
    private int ahead;
    private boolean closed;

    NoOpResultSet(Statement statement, int rows) {
        this.statement = statement;
        this.ahead = rows;
    }

    @Override
    public boolean next() {
        return --ahead >= 0;
    }

    @Override
    public int getInt(int column) {
        return ahead + 1;
    }

    @Override
    public long getLong(int column) {
        return getInt(column);
    }

    @Override
    public Object getObject(int column) {
        return getString(column);
    }

    @Override
    public Statement getStatement() {
        return statement;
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

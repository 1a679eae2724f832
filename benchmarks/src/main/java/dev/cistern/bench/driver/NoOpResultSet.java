package dev.cistern.bench.driver;

import java.sql.Statement;

/** One row, whose columns all hold 1. */
final class NoOpResultSet extends BlankResultSet {
    private final Statement statement;
    private int row;
    private boolean closed;

    NoOpResultSet(Statement statement) {
        this.statement = statement;
    }

    @Override
    public boolean next() {
        return ++row == 1;
    }

    @Override
    public int getInt(int column) {
        return 1;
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

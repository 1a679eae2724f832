package dev.cistern.bench.driver;

import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.Statement;
import java.util.concurrent.Executor;

/** Remembers its settings, as pools read them back to decide what to reset. */
class NoOpConnection extends BlankConnection {
    private boolean autoCommit = true;
    private boolean readOnly;
    private int transactionIsolation = Connection.TRANSACTION_READ_COMMITTED;
    private int holdability = ResultSet.CLOSE_CURSORS_AT_COMMIT;
    private int networkTimeout;
    private String catalog = "bench";
    private String schema = "public";
    private boolean closed;

    PreparedStatement newStatement() {
        return new NoOpStatement(this);
    }

    @Override
    public Statement createStatement() {
        return newStatement();
    }

    @Override
    public Statement createStatement(int type, int concurrency) {
        return newStatement();
    }

    @Override
    public Statement createStatement(int type, int concurrency, int holdability) {
        return newStatement();
    }

    @Override
    public PreparedStatement prepareStatement(String sql) {
        return newStatement();
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int generatedKeys) {
        return newStatement();
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency) {
        return newStatement();
    }

    @Override
    public PreparedStatement prepareStatement(String sql, int type, int concurrency, int holdability) {
        return newStatement();
    }

    @Override
    public DatabaseMetaData getMetaData() {
        return new NoOpMetaData(this);
    }

    @Override
    public boolean getAutoCommit() {
        return autoCommit;
    }

    @Override
    public void setAutoCommit(boolean autoCommit) {
        this.autoCommit = autoCommit;
    }

    @Override
    public boolean isReadOnly() {
        return readOnly;
    }

    @Override
    public void setReadOnly(boolean readOnly) {
        this.readOnly = readOnly;
    }

    @Override
    public int getTransactionIsolation() {
        return transactionIsolation;
    }

    @Override
    public void setTransactionIsolation(int transactionIsolation) {
        this.transactionIsolation = transactionIsolation;
    }

    @Override
    public int getHoldability() {
        return holdability;
    }

    @Override
    public void setHoldability(int holdability) {
        this.holdability = holdability;
    }

    @Override
    public int getNetworkTimeout() {
        return networkTimeout;
    }

    @Override
    public void setNetworkTimeout(Executor executor, int milliseconds) {
        networkTimeout = milliseconds;
    }

    @Override
    public String getCatalog() {
        return catalog;
    }

    @Override
    public void setCatalog(String catalog) {
        this.catalog = catalog;
    }

    @Override
    public String getSchema() {
        return schema;
    }

    @Override
    public void setSchema(String schema) {
        this.schema = schema;
    }

    @Override
    public boolean isValid(int timeoutSeconds) {
        return !closed;
    }

    @Override
    public void abort(Executor executor) {
        closed = true;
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

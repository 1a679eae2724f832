package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A movable handle's statement: its executions, and what they leave to be asked for. */
public class VirtualStatement extends ForwardingVirtualStatement {
    private final List<VirtualResultSet> openResults = new ArrayList<>(1);

    /** The execution may have results that have not been asked for. */
    private boolean resultsPending;

    private boolean hasExecuted;
    private boolean keysPending;
    private boolean mayHaveSeveral;
    private long updateCount = -1;
    private boolean closesOnCompletion;

    // Frameworks read these two just before they close a statement, which should not have to queue. Negative: unknown.
    private int maxRows = -1;
    private int queryTimeout = -1;

    /** Set by a cancel, which cannot reach the driver while the execution still waits for a connection. */
    private volatile boolean cancelled;

    VirtualStatement(VirtualConnection connection, Recipe recipe) {
        super(connection, recipe);
    }

    @Override
    public final Connection getConnection() throws SQLException {
        requireOpen();
        return connection;
    }

    @Override
    public final void close() throws SQLException {
        if (!closed && !tenancy.isOver()) {
            closed = true;
            tenancy.closed(this);
            unbind();
            tenancy.settle();
        }
    }

    @Override
    public final boolean isClosed() throws SQLException {
        return closed || tenancy.isClosed();
    }

    @Override
    public final void cancel() throws SQLException {
        requireOpen();
        cancelled = true;
        Statement physical = target;
        try {
            if (physical != null) {
                physical.cancel();
            }
        } catch (SQLException e) {
            // If it has just been let go of, there was nothing left to cancel.
            if (target == physical) {
                throw e;
            }
        }
    }

    @Override
    public final void closeOnCompletion() throws SQLException {
        requireOpen();
        closesOnCompletion = true;
    }

    @Override
    public final boolean isCloseOnCompletion() throws SQLException {
        requireOpen();
        return closesOnCompletion;
    }

    @Override
    public final int getMaxRows() throws SQLException {
        requireOpen();
        return maxRows >= 0 && bound() == null ? maxRows : super.getMaxRows();
    }

    @Override
    public final int getQueryTimeout() throws SQLException {
        requireOpen();
        return queryTimeout >= 0 && bound() == null ? queryTimeout : super.getQueryTimeout();
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        Step step = physical -> physical.addBatch(sql);
        // On a prepared statement this is an error, which is the driver's to raise.
        apply(step, recipe.sql != null);
        recipe.batch.add(step);
        recipe.batchedSql.add(sql);
    }

    @Override
    public final void clearBatch() throws SQLException {
        apply(Statement::clearBatch, false);
        recipe.clearBatch();
    }

    /** Those of a connection that has gone back are lost. */
    @Override
    public final @Nullable SQLWarning getWarnings() throws SQLException {
        requireOpen();
        Statement physical = bound();
        return physical == null ? null : physical.getWarnings();
    }

    @Override
    public final void clearWarnings() throws SQLException {
        apply(Statement::clearWarnings, false);
    }

    @Override
    public final @Nullable ResultSet getResultSet() throws SQLException {
        Statement physical = resultsPending || !openResults.isEmpty() ? executedOn() : null;
        requireOpen();
        ResultSet result = physical == null ? null : results(physical.getResultSet());
        resultsPending &= mayHaveSeveral;
        return result;
    }

    @Override
    public final int getUpdateCount() throws SQLException {
        return (int) Math.min(getLargeUpdateCount(), Integer.MAX_VALUE);
    }

    @Override
    public final long getLargeUpdateCount() throws SQLException {
        requireOpen();
        return updateCount;
    }

    @Override
    public final boolean getMoreResults() throws SQLException {
        return moveOn(Statement::getMoreResults);
    }

    @Override
    public final boolean getMoreResults(int current) throws SQLException {
        return moveOn(physical -> physical.getMoreResults(current));
    }

    @Override
    public final @Nullable ResultSet getGeneratedKeys() throws SQLException {
        ResultSet keys = results(executedOn().getGeneratedKeys());
        keysPending = false;
        return keys;
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        requireOpen();
        return type.isInstance(this) ? type.cast(this) : super.unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        requireOpen();
        return type.isInstance(this) || super.isWrapperFor(type);
    }

    @Override
    final void option(String name, boolean suspect, Step step) throws SQLException {
        super.option(name, suspect, step);
        maxRows = -1;
        queryTimeout = -1;
    }

    /** A callable statement's out parameters can be read until it closes. */
    @Override
    final boolean hasOutcomePending() {
        return resultsPending
                || keysPending
                || !openResults.isEmpty()
                || (hasExecuted && this instanceof CallableStatement);
    }

    @Override
    final void leave(Statement physical, boolean usable) throws SQLException {
        forgetOutcome();
        if (usable && !closed) {
            maxRows = physical.getMaxRows();
            queryTimeout = physical.getQueryTimeout();
        }
    }

    @Override
    final Statement beginExecution(@Nullable String given, boolean asksKeys, boolean isBatch) throws SQLException {
        requireOpen();
        cancelled = false;
        try {
            return beginOn(tenancy.begin(), given, asksKeys, isBatch);
        } catch (SQLException e) {
            // Drivers empty a batch that fails. Left here, its rows would run with the next one.
            if (isBatch && !tenancy.isOver()) {
                clearBatchAfter(e);
            }
            throw e;
        }
    }

    private void clearBatchAfter(SQLException failure) {
        try {
            clearBatch();
        } catch (SQLException e) {
            failure.addSuppressed(e);
        }
    }

    private Statement beginOn(Physical physical, @Nullable String given, boolean asksKeys, boolean isBatch)
            throws SQLException {
        try {
            Statement statement = bind(physical);
            if (cancelled) {
                throw new SQLException("The statement was cancelled while it waited for a connection", "57014");
            }
            forgetOutcome();
            updateCount = -1;
            String sql = given != null ? given : recipe.sql;
            mayHaveSeveral =
                    (sql != null && tenancy.executing(physical, sql).several()) || this instanceof CallableStatement;
            if (isBatch) {
                for (String batched : recipe.batchedSql) {
                    tenancy.executing(physical, batched);
                }
                recipe.clearBatch();
            }
            keysPending = asksKeys || recipe.asksKeys;
            return statement;
        } catch (SQLException | RuntimeException | Error e) {
            tenancy.end();
            throw e;
        }
    }

    @Override
    final void endExecution(boolean succeeded) {
        if (succeeded) {
            tenancy.executed();
        }
        hasExecuted = succeeded;
        keysPending &= succeeded;
        tenancy.end();
    }

    @Override
    final boolean executed(Statement physical, boolean gaveResult) throws SQLException {
        updateCount = gaveResult ? -1 : physical.getUpdateCount();
        resultsPending = gaveResult || mayHaveSeveral;
        return gaveResult;
    }

    @Override
    final long executed(long count) {
        updateCount = count;
        return count;
    }

    @Override
    final @Nullable ResultSet results(@Nullable ResultSet physical) {
        if (physical == null) {
            return null;
        }
        VirtualResultSet result = new VirtualResultSet(connection, this, physical);
        openResults.add(result);
        return result;
    }

    /** The physical statement of the last execution. No other can answer for it. */
    @Override
    final Statement executedOn() throws SQLException {
        requireOpen();
        Statement physical = bound();
        if (physical == null || !hasExecuted) {
            throw gone("This statement has not been executed, or was executed on");
        }
        return physical;
    }

    final void resultClosed(VirtualResultSet result) throws SQLException {
        // The same result may have been asked for twice, and so be here twice.
        boolean wasOpen = openResults.contains(result);
        openResults.removeIf(open -> open == result || open.isGone());
        if (wasOpen && closesOnCompletion && openResults.isEmpty()) {
            close();
        }
    }

    private boolean moveOn(Advance advance) throws SQLException {
        requireOpen();
        Statement physical = hasExecuted ? bound() : null;
        boolean gaveResult = physical != null && advance.on(physical);
        updateCount = physical == null || gaveResult ? -1 : physical.getUpdateCount();
        resultsPending = gaveResult || updateCount != -1;
        openResults.removeIf(VirtualResultSet::isGone);
        tenancy.settle();
        return gaveResult;
    }

    private void forgetOutcome() {
        openResults.clear();
        resultsPending = false;
        keysPending = false;
        hasExecuted = false;
    }

    private interface Advance {
        boolean on(Statement physical) throws SQLException;
    }
}

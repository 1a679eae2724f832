package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.ReplayStep;
import dev.cistern.internal.handle.BorrowedSession;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A movable handle's statement: its executions, and what they leave to be asked for. */
public class MovableStatement extends StatementBinding {
    /** The head of the list of this statement's open results, which {@link MovableResultSet#earlier} links. */
    private @Nullable MovableResultSet openResult;

    /** Whether the last execution may have results that the borrower has not asked for. */
    private boolean resultsPending;

    private boolean hasExecuted;
    private boolean keysPending;
    private boolean mayHaveSeveral;
    private long updateCount = -1;
    private boolean closesOnCompletion;

    // Frameworks read these two just before they close a statement, which should not have to wait for a connection. So
    // they are kept from the last physical statement. A negative value means unknown.
    private int maxRows = -1;
    private int queryTimeout = -1;

    /** Set by a cancel, which cannot reach the driver while the execution still waits for a connection. */
    private volatile boolean cancelled;

    MovableStatement(MovableConnection connection, StatementReplay replay) {
        super(connection, replay);
    }

    @Override
    public final Connection getConnection() throws SQLException {
        requireOpen();
        return connection;
    }

    @Override
    public final void close() throws SQLException {
        if (closed) {
            return;
        }
        boolean alone = binding.beginClosing();
        try {
            Statement physical = target;
            if (alone) {
                finish();
            } else if (!binding.isOver()) {
                // Another thread is in a call, which this close may be meant to stop. Only that thread may touch the
                // children.
                closed = true;
                if (physical != null) {
                    physical.close();
                }
            }
        } finally {
            binding.endClosing(alone);
        }
    }

    @Override
    public final boolean isClosed() throws SQLException {
        return closed || binding.isClosed();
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
            // If the physical statement has just been detached, there was nothing left to cancel.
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
        ReplayStep step = physical -> physical.addBatch(sql);
        // On a prepared statement this is an error, which is the driver's to raise.
        apply(step, replay.sql != null);
        replay.addText(sql, step);
    }

    @Override
    public final void clearBatch() throws SQLException {
        apply(Statement::clearBatch, false);
        replay.clearBatch();
    }

    /** The warnings of a connection that has gone back to the pool are lost. */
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
        Statement physical = resultsPending || openResult != null ? executedOn() : null;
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
        return moveOn(null);
    }

    @Override
    public final boolean getMoreResults(int current) throws SQLException {
        return moveOn(current);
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
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        Statement physical = beginBound();
        try {
            return physical.unwrap(type);
        } finally {
            binding.end();
        }
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        requireOpen();
        if (type.isInstance(this)) {
            return true;
        }
        Statement physical = beginBound();
        try {
            return physical.isWrapperFor(type);
        } finally {
            binding.end();
        }
    }

    @Override
    public final void option(String name, boolean suspect, ReplayStep step) throws SQLException {
        super.option(name, suspect, step);
        maxRows = -1;
        queryTimeout = -1;
    }

    /** A callable statement's out parameters can be read until it closes. */
    @Override
    final boolean hasOutcomePending() {
        return resultsPending
                || keysPending
                || openResult != null
                || (hasExecuted && this instanceof MovableCallableStatement);
    }

    @Override
    final void leave(Statement physical, boolean usable) throws SQLException {
        forgetOutcome();
        if (usable) {
            maxRows = physical.getMaxRows();
            queryTimeout = physical.getQueryTimeout();
        }
    }

    @Override
    public final boolean beginExecution(@Nullable String given, boolean asksKeys, boolean isBatch) throws SQLException {
        requireOpen();
        if (cancelled) {
            cancelled = false;
        }
        try {
            beginOn(binding.begin(), given, asksKeys, isBatch);
            return true;
        } catch (SQLException e) {
            // Drivers empty a batch that fails. Left here, its rows would run with the next one.
            if (isBatch && !binding.isOver()) {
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

    private void beginOn(BorrowedSession borrowed, @Nullable String given, boolean asksKeys, boolean isBatch)
            throws SQLException {
        try {
            bind(borrowed);
            if (cancelled) {
                throw new SQLException("The statement was cancelled while it waited for a connection", "57014");
            }
            forgetOutcome();
            updateCount = -1;
            String sql = given != null ? given : replay.sql;
            mayHaveSeveral =
                    (sql != null && binding.guard.executing(borrowed, sql).several())
                            || this instanceof MovableCallableStatement;
            if (isBatch) {
                for (String batched : replay.batchedSql()) {
                    binding.guard.executing(borrowed, batched);
                }
                replay.clearBatch();
            }
            keysPending = asksKeys || replay.asksKeys;
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    @Override
    public final void end(Call call, @Nullable Throwable failure) {
        if (call == Call.EXECUTE) {
            hasExecuted = failure == null;
            keysPending &= hasExecuted;
            if (hasExecuted) {
                binding.guard.executed();
            }
        }
        super.end(call, failure);
    }

    @Override
    public final boolean executed(boolean gaveResult) throws SQLException {
        updateCount = gaveResult ? -1 : target().getUpdateCount();
        resultsPending = gaveResult || mayHaveSeveral;
        return gaveResult;
    }

    @Override
    public final long executed(long count) {
        updateCount = count;
        return count;
    }

    @Override
    public final @Nullable ResultSet executed(@Nullable ResultSet rows) {
        return results(rows);
    }

    private @Nullable ResultSet results(@Nullable ResultSet physical) {
        if (physical == null) {
            return null;
        }
        MovableResultSet result = new MovableResultSet(connection, this, physical);
        result.earlier = openResult;
        openResult = result;
        return result;
    }

    /** The physical statement of the last execution, which alone knows that execution's outcome. */
    @Override
    public final Statement executedOn() throws SQLException {
        requireOpen();
        Statement physical = bound();
        if (physical == null || !hasExecuted) {
            throw gone("This statement has not been executed, or was executed on");
        }
        return physical;
    }

    final void resultClosed(MovableResultSet result) {
        if (dropClosedResults(result) && closesOnCompletion && openResult == null) {
            finish();
        }
    }

    /**
     * Drops the closed results from the list, and says whether the given result was in it. A result that the borrower
     * has asked for twice is in the list twice.
     */
    private boolean dropClosedResults(@Nullable MovableResultSet known) {
        boolean found = false;
        MovableResultSet each = openResult;
        openResult = null;
        while (each != null) {
            MovableResultSet following = each.earlier;
            found |= each == known;
            if (each != known && each.needsConnection()) {
                each.earlier = openResult;
                openResult = each;
            }
            each = following;
        }
        return found;
    }

    /** @param current what to do with the current result, or null to leave that to the driver */
    private boolean moveOn(@Nullable Integer current) throws SQLException {
        binding.beginAsIs();
        try {
            requireOpen();
            Statement physical = hasExecuted ? bound() : null;
            boolean gaveResult = physical != null
                    && (current == null ? physical.getMoreResults() : physical.getMoreResults(current));
            updateCount = physical == null || gaveResult ? -1 : physical.getUpdateCount();
            resultsPending = gaveResult || updateCount != -1;
            dropClosedResults(null);
            return gaveResult;
        } finally {
            binding.end();
        }
    }

    private void finish() {
        closed = true;
        binding.children.remove(this);
        detach();
    }

    private void forgetOutcome() {
        openResult = null;
        resultsPending = false;
        keysPending = false;
        hasExecuted = false;
    }
}

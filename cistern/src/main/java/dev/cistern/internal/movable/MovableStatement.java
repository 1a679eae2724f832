package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.ReplayStep;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A movable handle's statement: its executions, and what they leave to be asked for. */
public class MovableStatement extends StatementSetters {
    /** The head of the list of this statement's open results, which {@link MovableResultSet#earlier} links. */
    private @Nullable MovableResultSet openResult;

    /** Whether the last execution may have results that the borrower has not asked for. */
    private boolean resultsPending;

    /** Whether the present physical statement made the last execution, successful or not. */
    private boolean ranHere;

    /** What the last execution left, kept for when its physical statement has gone. Null if none has been copied. */
    private @Nullable OutcomeCopy copy;

    private boolean succeeded;
    private boolean mayHaveKeys;
    private boolean keysPending;
    private boolean mayHaveSeveral;
    private boolean closesOnCompletion;

    // These describe the execution that is under way.
    private boolean runsBatch;
    private boolean wantsKeys;
    private boolean writes;

    // Frameworks read these two just before they close a statement, which should not have to wait for a connection. So
    // they are kept from the last physical statement. A negative value means unknown.
    private int maxRows = -1;
    private int queryTimeout = -1;

    // After a failed wait those questions must not wait again. The answers are then the borrower's own values, or none.
    private boolean waitFailed;
    private int maxRowsGiven;
    private int queryTimeoutGiven;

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
        return closed || binding.isClosed() || isCompleted();
    }

    @Override
    public final void cancel() throws SQLException {
        requireOpen();
        cancelled = true;
        Statement physical = bound();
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

    /** The driver decides when the statement is complete, and this statement closes with the physical one. */
    @Override
    public final void closeOnCompletion() throws SQLException {
        option("closeOnCompletion", null, Statement::closeOnCompletion);
        closesOnCompletion = true;
    }

    @Override
    public final int getMaxRows() throws SQLException {
        requireOpen();
        if (bound() != null || (maxRows < 0 && !waitFailed)) {
            return super.getMaxRows();
        }
        return maxRows >= 0 ? maxRows : maxRowsGiven;
    }

    @Override
    public final int getQueryTimeout() throws SQLException {
        requireOpen();
        if (bound() != null || (queryTimeout < 0 && !waitFailed)) {
            return super.getQueryTimeout();
        }
        return queryTimeout >= 0 ? queryTimeout : queryTimeoutGiven;
    }

    @Override
    public final @Nullable SQLWarning getWarnings() throws SQLException {
        requireOpen();
        OutcomeCopy left = leftBehind();
        if (left != null) {
            return left.warnings;
        }
        Statement physical = bound();
        return physical == null ? null : physical.getWarnings();
    }

    @Override
    public final void clearWarnings() throws SQLException {
        applyIfBound(Statement::clearWarnings);
        if (copy != null) {
            copy.warnings = null;
        }
    }

    @Override
    @SuppressWarnings("NullAway") // The checker takes the lambda's answer for one that cannot be null.
    public final @Nullable ResultSet getResultSet() throws SQLException {
        requireOpen();
        if (leftBehind() == null) {
            return ask(physical -> {
                ResultSet result = results(physical.getResultSet());
                resultsPending &= mayHaveSeveral;
                // Asked twice, a driver may give a result that is closed.
                dropClosedResults();
                return result;
            });
        } else if (ranHere ? resultsPending || openResult != null : copy != null && copy.lostResult) {
            throw gone("This statement was executed on");
        }
        return null;
    }

    @Override
    public final int getUpdateCount() throws SQLException {
        requireOpen();
        OutcomeCopy known = copyWithCount();
        return known != null ? known.count : super.getUpdateCount();
    }

    @Override
    public final long getLargeUpdateCount() throws SQLException {
        requireOpen();
        OutcomeCopy known = copyWithCount();
        return known != null ? known.largeCount : super.getLargeUpdateCount();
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
    @SuppressWarnings("NullAway") // The checker takes the lambda's answer for one that cannot be null.
    public final @Nullable ResultSet getGeneratedKeys() throws SQLException {
        requireOpen();
        if (mayHaveKeys && leftBehind() != null) {
            throw gone("This statement was executed on");
        }
        return ask(physical -> {
            ResultSet keys = results(physical.getGeneratedKeys());
            keysPending = false;
            dropClosedResults();
            return keys;
        });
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
        return type.isInstance(this) || ask(physical -> physical.isWrapperFor(type));
    }

    /** The driver's text, which may show the parameters, needs a physical statement. */
    @Override
    public final String toString() {
        Statement physical = bound();
        return getClass().getSimpleName() + "[" + (physical != null ? physical : Objects.toString(replay.sql, ""))
                + "]";
    }

    @Override
    public final void option(String setter, @Nullable Object value, ReplayStep step) throws SQLException {
        super.option(setter, value, step);
        maxRows = -1;
        queryTimeout = -1;
        if (value instanceof Number limit && setter.endsWith("MaxRows")) {
            maxRowsGiven = (int) Math.min(limit.longValue(), Integer.MAX_VALUE);
        } else if (value instanceof Integer seconds && setter.equals("setQueryTimeout")) {
            queryTimeoutGiven = seconds;
        }
    }

    /** A callable statement's out parameters can be read until it closes. */
    @Override
    final boolean hasOutcomePending() {
        return resultsPending
                || keysPending
                || openResult != null
                || (ranHere && succeeded && this instanceof MovableCallableStatement);
    }

    @Override
    final void leave(Statement physical, boolean usable) throws SQLException {
        boolean hasOutcome = ranHere;
        boolean losesResult = hasOutcome && (resultsPending || openResult != null);
        ranHere = false;
        openResult = null;
        resultsPending = false;
        keysPending = false;
        if (hasOutcome && copy == null && !closed) {
            copy = new OutcomeCopy();
        }
        if (losesResult && copy != null) {
            copy.lostResult = true;
        }
        if (usable) {
            if (hasOutcome) {
                copyOutcome(physical, true);
            }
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
            waitFailed = true;
            BorrowedSession borrowed = binding.begin();
            waitFailed = false;
            beginOn(borrowed, given, asksKeys, isBatch);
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
            Statement physical = bind(borrowed);
            if (cancelled) {
                throw new SQLException("The statement was cancelled while it waited for a connection", "57014");
            }
            String sql = given != null ? given : replay.sql;
            binding.guard.beginExecution(borrowed);
            Footprint footprint = sql == null ? null : binding.guard.executing(borrowed, sql);
            if (isBatch) {
                sendBatch(borrowed, physical);
            } else {
                replay.requireParametersOn(physical);
            }
            HookRun hook = binding.runningHook;
            if (hook != null) {
                hook.executing(borrowed, isBatch ? null : replay.copy(), given);
            }
            ranHere = true;
            copy = null;
            runsBatch = isBatch;
            mayHaveSeveral = (footprint != null && footprint.several()) || this instanceof MovableCallableStatement;
            wantsKeys = asksKeys || replay.asksKeys;
            writes = footprint == null || footprint.writes();
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    private void sendBatch(BorrowedSession borrowed, Statement physical) throws SQLException {
        replay.batch().requireWholeOn(physical);
        if (replay.sql == null) {
            for (String batched : replay.batch().texts()) {
                binding.guard.executing(borrowed, batched);
            }
        }
        replay.sendBatchTo(physical, true);
        replay.clearBatch();
    }

    @Override
    public final void end(Call call, @Nullable Throwable failure) {
        try {
            if (call == Call.EXECUTE) {
                endExecution(failure);
            }
        } finally {
            super.end(call, failure);
        }
    }

    private void endExecution(@Nullable Throwable failure) {
        succeeded = failure == null;
        if (!succeeded && binding.runningHook != null) {
            binding.runningHook.failed();
        }
        // A batch that fails may have stored some of its rows, and the driver has their keys.
        if (succeeded || runsBatch) {
            keysPending = wantsKeys;
            mayHaveKeys = wantsKeys || writes;
        }
        if (!succeeded || runsBatch) {
            // The driver may have refused the call, or had nothing to send, and so left the earlier results open.
            dropClosedResults();
            resultsPending = false;
        }
        if (!(failure instanceof Error)) {
            binding.guard.executed(succeeded);
            outcomeChanged();
        }
    }

    @Override
    public final boolean executed(boolean gaveResult) {
        openResult = null;
        resultsPending = gaveResult || mayHaveSeveral;
        return gaveResult;
    }

    @Override
    public final long executed(long count) {
        executed(false);
        return count;
    }

    @Override
    public final @Nullable ResultSet executed(@Nullable ResultSet rows) {
        executed(false);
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
        if (physical == null || !ranHere) {
            throw gone("This statement has not been executed, or was executed on");
        }
        return physical;
    }

    final void resultClosed() {
        dropClosedResults();
        if (isCompleted()) {
            finish();
        }
    }

    /** A result that the borrower has asked for twice is in the list twice, and both go when either is closed. */
    private void dropClosedResults() {
        MovableResultSet each = openResult;
        openResult = null;
        while (each != null) {
            MovableResultSet following = each.earlier;
            if (each.needsConnection()) {
                each.earlier = openResult;
                openResult = each;
            }
            each = following;
        }
    }

    /** @param current what to do with the current result, or null to leave that to the driver */
    private boolean moveOn(@Nullable Integer current) throws SQLException {
        requireOpen();
        OutcomeCopy left = leftBehind();
        if (left != null && (current == null || (current >= CLOSE_CURRENT_RESULT && current <= CLOSE_ALL_RESULTS))) {
            left.passResult();
            return false;
        }
        return ask(physical -> {
            if (copy != null) {
                // Even a call that fails may have moved the driver on.
                copy.hasCount = false;
            }
            boolean gaveResult = current == null ? physical.getMoreResults() : physical.getMoreResults(current);
            if (!ranHere) {
                copy = left != null ? left : new OutcomeCopy();
            }
            if (copy != null) {
                copy.passResult();
            }
            dropClosedResults();
            resultsPending =
                    gaveResult || (ranHere && mayHaveSeveral && !isCompleted() && copyCount(physical).count != -1);
            outcomeChanged();
            return gaveResult;
        });
    }

    /** The copy of the last execution's outcome, if the physical statement that made it has gone. */
    private @Nullable OutcomeCopy leftBehind() {
        return ranHere && bound() != null ? null : copy;
    }

    /** The copy, if it has to answer for the update count: the driver has gone, or has given the count already. */
    private @Nullable OutcomeCopy copyWithCount() {
        return copy != null && copy.hasCount ? copy : leftBehind();
    }

    /** A global transaction ends its loan without telling the statements, so there the outcome is copied early. */
    private void outcomeChanged() {
        Statement physical = bound();
        if (isCompleted()) {
            finish();
        } else if (ranHere && physical != null && binding.pool.coordinator != null) {
            try {
                // MySQL's warnings take a query, which would disturb ROW_COUNT(), and they go with the commit anyway.
                copyOutcome(physical, session().dialect().syntax() != Syntax.MYSQL);
            } catch (SQLException e) {
                // The connection's own handle has judged the error, and the borrower's next call will meet it.
            }
        }
    }

    private void copyOutcome(Statement physical, boolean withWarnings) throws SQLException {
        OutcomeCopy made = copyCount(physical);
        made.warnings = withWarnings ? physical.getWarnings() : null;
    }

    private OutcomeCopy copyCount(Statement physical) throws SQLException {
        OutcomeCopy made = copy != null ? copy : new OutcomeCopy();
        copy = made;
        made.copyCount(physical);
        return made;
    }

    /** Whether the driver has closed the physical statement with its last result. */
    private boolean isCompleted() {
        Statement physical = closesOnCompletion ? bound() : null;
        try {
            return physical != null && physical.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    private void finish() {
        closed = true;
        binding.children.remove(this);
        detach();
    }
}

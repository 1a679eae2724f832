package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.ReplayStep;
import dev.cistern.internal.delegate.StatementRecorder;
import dev.cistern.internal.handle.BorrowedSession;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes a movable statement's options and parameters. The driver sees each at once if the handle has a connection, or if
 * it might refuse it. All are recorded, for the statement's next connection.
 */
public abstract class StatementSetters extends StatementBinding implements StatementRecorder {
    private static final List<@Nullable Object> SEVERAL_IN_A_ROW = List.of("addBatch");

    /** Whether a value that {@link #keep} has seen for the present setter cannot be replayed. */
    private boolean unrepeatable;

    StatementSetters(MovableConnection connection, StatementReplay replay) {
        super(connection, replay);
    }

    @Override
    public final StatementRecorder recorder() {
        return this;
    }

    /** Copies the value if that is possible. Otherwise the statement keeps the connection that gets the value. */
    @Override
    public final <T> @Nullable T keep(@Nullable T value) {
        @SuppressWarnings("unchecked") // A copy has its original's class.
        T copy = value == null ? null : (T) ParameterValues.copy(value);
        unrepeatable |= value != null && copy == null;
        return copy != null ? copy : value;
    }

    @Override
    public final void parameter(int index, ReplayStep step) throws SQLException {
        if (bound() != null || isMarked(index)) {
            apply(step, false);
            replay.setParameter(index, step);
        } else {
            parameter(index, "set", null, null, step);
        }
    }

    @Override
    public final void parameter(
            Object key, String setter, @Nullable Object value, @Nullable Object type, ReplayStep step)
            throws SQLException {
        if (unrepeatable) {
            unrepeatable = false;
            giveOnce(key, step);
            return;
        }
        if (binding.pool.coordinator != null && setter.contains("lob(")) {
            // Binding a LOB counts as work, even for a null, and so must join the global transaction.
            Statement physical = beginBound();
            try {
                step.on(physical);
            } finally {
                binding.end();
            }
        } else if (bound() != null) {
            apply(step, false);
        } else {
            Object place = key instanceof Integer index && isMarked(index) ? null : Arrays.asList(replay.sql, key);
            applyUnlessAccepted(AcceptedCalls.parameter(setter, value, type, place), step);
        }
        replay.setParameter(key, step);
    }

    @Override
    public void option(String setter, @Nullable Object value, ReplayStep step) throws SQLException {
        ReplayStep now = binding.membership != null && setter.equals("setQueryTimeout") ? beginningNothing(step) : step;
        if (bound() != null) {
            apply(now, false);
        } else {
            applyUnlessAccepted(AcceptedCalls.option(setter, value, replay.limitsRows()), now);
        }
        replay.setOption(setter, step);
    }

    @Override
    public final void addBatch(String sql) throws SQLException {
        ReplayStep step = physical -> physical.addBatch(sql);
        if (sql == null || replay.sql != null) {
            // This is an error, which is the driver's to raise.
            apply(step, true);
            return;
        }
        int semicolon = sql.indexOf(';');
        if (semicolon >= 0
                && !sql.substring(semicolon + 1).isBlank()
                && !binding.pool.accepted.contains(SEVERAL_IN_A_ROW)) {
            // Some drivers take no row of several statements.
            applyUnlessAccepted(SEVERAL_IN_A_ROW, physical -> {
                step.on(physical);
                physical.clearBatch();
                replay.batch().clearedInDriver();
            });
        }
        addToBatch(sql, step);
    }

    @Override
    public final void clearBatch() throws SQLException {
        applyIfBound(Statement::clearBatch);
        replay.clearBatch();
    }

    final void addToBatch(Object row, ReplayStep step) throws SQLException {
        // This makes the physical statement, if the handle has a connection.
        apply(unused -> {}, false);
        Statement physical = bound();
        boolean now = physical != null && replay.batch().keepsUpWith(physical);
        if (physical != null && now) {
            step.on(physical);
        }
        replay.batch().add(row, now ? physical : null);
    }

    /** H2 sets a query timeout by SQL. Under manual commit that counts as local work, which bars a global transaction. */
    private ReplayStep beginningNothing(ReplayStep setTimeout) {
        return physical -> {
            BorrowedSession on = session();
            boolean paused =
                    on.dialect().sharesQueryTimeout() && mayBarJoining(on) && BranchMembership.pauseManualCommit(on);
            try {
                setTimeout.on(physical);
            } finally {
                if (paused) {
                    BranchMembership.resumeManualCommit(on);
                }
            }
        };
    }

    private boolean isMarked(int index) {
        return index >= 1 && index <= replay.marks();
    }

    private void applyUnlessAccepted(List<@Nullable Object> kind, ReplayStep step) throws SQLException {
        boolean isNew = !binding.pool.accepted.contains(kind);
        apply(step, isNew);
        if (isNew) {
            binding.pool.accepted.add(kind);
        }
    }

    /** Gives the driver a value that cannot be replayed, on the connection where the statement would now run. */
    private void giveOnce(Object key, ReplayStep step) throws SQLException {
        Statement physical = beginBound();
        try {
            // Sending rows later would overwrite the value.
            replay.sendBatchTo(physical, false);
            step.on(physical);
            // This is noted before the call ends, or the connection would go back to the pool with the value.
            replay.setUncopied(key, physical);
        } finally {
            binding.end();
        }
    }
}

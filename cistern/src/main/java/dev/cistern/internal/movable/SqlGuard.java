package dev.cistern.internal.movable;

import dev.cistern.PinReason;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.sql.Completions;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Judges each text that a movable handle is about to run. It refuses a text that must not run on the current connection,
 * and pins the handle to that connection if the text leaves something there.
 */
final class SqlGuard {
    private final ConnectionBinding binding;

    private @Nullable BorrowedSession lastOn;

    private final KeyOwnership keys = new KeyOwnership();

    /** Whether more than queries have run on {@link #lastOn}. */
    private boolean wrote;

    SqlGuard(ConnectionBinding binding) {
        this.binding = binding;
    }

    /** Starts an execution, whose texts follow through {@link #executing}. */
    void beginExecution(BorrowedSession physical) {
        keys.beginExecution(physical);
    }

    /** Takes account of a text that is about to run. */
    Footprint executing(BorrowedSession physical, String sql) throws SQLException {
        Footprint footprint = physical.texts().footprints().of(sql);
        boolean local = physical.branch() == null;
        boolean givesBack = binding.pool.givesBack;
        if (binding.pool.routes) {
            requireRightHost(physical, footprint.writes());
        }
        record(physical, sql, footprint, !local || !givesBack);
        Effect effect = physical.texts().effects().of(sql);
        if (!local
                && effect.evadesDriver()
                && Completions.anyIn(sql, physical.dialect().syntax())) {
            throw MovableSettings.refusedInGlobalTransaction("COMMIT or ROLLBACK");
        }
        if (effect == Effect.SESSION || (local && effect.evadesDriver())) {
            binding.pin(effect == Effect.SESSION ? PinReason.SESSION_SQL : PinReason.TRANSACTION_SQL);
        } else if (local
                && footprint.writes()
                && givesBack
                && physical.connection().getAutoCommit()) {
            binding.pin(PinReason.AUTO_COMMIT_WRITE);
        } else if (local && footprint.asksKey()) {
            binding.pin(PinReason.KEY_QUERY);
        } else if (local && footprint.writes() && givesBack && binding.pool.temporaryTables.mayExist(physical)) {
            binding.pin(PinReason.TEMPORARY_ROWS);
        }
        // A reset may cost a login, and a tie refuses any other connection. So unlike a pin they do not follow every
        // write.
        if (footprint.writes() && binding.pool.temporaryTables.isOneIn(sql, physical)) {
            physical.changedSession();
            if (binding.membership != null) {
                binding.membership.tieTo(physical);
            }
        }
        return footprint;
    }

    /** Ends an execution. Only now is it known whether a routine of a query may have drawn a key. */
    void executed(boolean succeeded) {
        BorrowedSession physical = lastOn;
        if (physical != null
                && keys.endExecution(physical, succeeded)
                && binding.pool.givesBack
                && physical.branch() == null
                && !physical.isInTransaction()) {
            binding.pin(PinReason.AUTO_COMMIT_WRITE);
        }
    }

    /** Work that is refused is rolled back, or a later call could commit what the borrower was told had failed. */
    void committing(BorrowedSession physical) throws SQLException {
        if (binding.pool.routes && physical.isInTransaction() && isSuperseded(physical, wrote && lastOn == physical)) {
            SQLException refusal = superseded(", so its transaction was rolled back");
            try {
                physical.connection().rollback();
            } catch (SQLException e) {
                refusal.addSuppressed(e);
                physical.abort();
            }
            throw refusal;
        }
    }

    private void requireRightHost(BorrowedSession physical, boolean writes) throws SQLException {
        if (binding.isMisplaced(physical)) {
            throw new SQLException(
                    "This connection is no longer read-only, but cannot leave its replica: it has a transaction, a result or session state there. Borrow another",
                    "25006");
        }
        if (isSuperseded(physical, writes)) {
            throw superseded("");
        }
    }

    private boolean isSuperseded(BorrowedSession physical, boolean writes) {
        return binding.pool.lender.isSuperseded(physical, binding.wouldTakeReplica(), writes);
    }

    private static SQLException superseded(String consequence) {
        return new SQLException(
                "This connection's host is no longer the one primary" + consequence + ". Borrow another", "25006");
    }

    /**
     * Refuses SQL that asks its session about earlier statements, when those may have been another borrower's.
     *
     * @param shared whether other handles' statements on this connection are the same transaction's
     */
    private void record(BorrowedSession on, String sql, Footprint footprint, boolean shared) throws SQLException {
        // With several hosts, no session can tell that the thread's latest statement ran on another host.
        boolean follows = lastOn == on
                // The statement may have run unseen, on the driver's own object.
                || (on.guardsDiagnostics() && on.isUnwrapped())
                || (lastOn == null && (shared || (on.guardsDiagnostics() && !binding.pool.routes)));
        if ((footprint.asksPrevious() && !follows)
                || (footprint.asksKey() && !keys.canAnswer(on, sql, shared) && !on.leaveKeyToServer(footprint))) {
            throw new SQLException(
                    "This SQL asks about an earlier statement, whose connection has gone back to the pool. Ask in the same transaction, straight after that statement, or use getGeneratedKeys",
                    "55000");
        }
        if (footprint.generates()) {
            keys.trying(on, sql);
        }
        wrote = footprint.writes() || (wrote && lastOn == on);
        lastOn = on;
    }
}

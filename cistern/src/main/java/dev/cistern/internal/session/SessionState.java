package dev.cistern.internal.session;

import dev.cistern.internal.dialect.CommandWatch;
import dev.cistern.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * What the current loan has done to a session. Only the session's owner changes it, and the slot's state word publishes
 * those changes to the next owner. A loan that records anything here must first have marked its slot dirty, or its return
 * would skip the clean-up that calls {@link #endedLoan}.
 *
 * <p>It is the base of {@link Session}, so that reading it on each call costs no further load.
 */
public abstract class SessionState {
    private boolean workOpen;
    private boolean untracked;
    private boolean changed;
    private boolean redirected;
    private boolean unwrapped;
    private boolean valueGivenOut;
    private boolean outcomeMatters;
    private boolean mayOwe;
    private boolean doubted;
    private volatile boolean inBranch;
    private LatestExecution latest = new LatestExecution();

    /** Made at the first unwrap. It is on only while an unwrap is the sole reason for having lost track. */
    private @Nullable CommandWatch commands;

    /** This is only for the reports of {@link LoanWatch}. */
    private long transactions;

    SessionState() {}

    /** A call has run that begins a transaction, or may do so on this driver. */
    public final void beganWork() {
        if (!workOpen) {
            workOpen = true;
            transactions++;
        }
    }

    /** A commit or a rollback has succeeded. */
    public final void endedWork() {
        workOpen = false;
        outcomeMatters = false;
    }

    /** Whether a transaction may be open. It then holds locks, and a setting that is sent late could show in it. */
    public final boolean isInTransaction() {
        return workOpen;
    }

    /** The transaction or the settings may have changed in a way that the pool cannot follow. */
    public final void lostTrack() {
        untracked = true;
        if (commands != null) {
            commands.stop();
        }
    }

    /** Whether only the driver knows the settings, so that getters and setters must go straight to it. */
    public final boolean isUntracked() {
        return untracked;
    }

    /** Something may be left in the server's session, such as a variable or a temporary table. */
    public final void changedSession() {
        changed = true;
    }

    public final boolean isChanged() {
        return changed;
    }

    /** SQL may have made a name stand for another table, if only for a while. */
    final void redirectedNames() {
        redirected = true;
    }

    final boolean hasRedirectedNames() {
        return redirected;
    }

    /** The borrower has the driver's own connection or statement, with which it can do anything unseen. */
    public final void gaveOutDriverObject() {
        unwrapped = true;
    }

    /** The borrower has the driver's own connection, whose use some drivers let the pool see afterwards. */
    public final void gaveOutConnection(Dialect dialect, Connection raw) throws SQLException {
        unwrapped = true;
        if (!untracked) {
            untracked = true;
            commands = commands != null ? commands : dialect.watchCommands(raw);
            if (commands != null) {
                commands.start();
            }
        }
    }

    public final boolean isUnwrapped() {
        return unwrapped;
    }

    /** Whether the borrower has the driver's connection, but is known to have sent nothing through it. */
    final boolean isUnwrappedButUnused() {
        return commands != null && commands.sawOnlyOwnCalls();
    }

    /** Whether the borrower may have run SQL that the pool has not seen, on one of the driver's own objects. */
    final boolean mayHaveRunUnseenSql() {
        return isUnwrapped() && !isUnwrappedButUnused();
    }

    /** For the return of a loan that {@link #isUnwrappedButUnused}. The pool has seen all that reached the server. */
    final void regainedTrack() {
        untracked = false;
        unwrapped = false;
    }

    /** One of the handle's own calls begins, in a loan that {@link #isUntracked}. */
    public final void beginOwnCall() {
        if (commands != null) {
            commands.beginOwnCall();
        }
    }

    public final void endOwnCall() {
        if (commands != null) {
            commands.endOwnCall();
        }
    }

    /** The borrower has a LOB, an array or a stream, whose use may be work in the transaction. */
    public final void gaveOutValue() {
        valueGivenOut = true;
    }

    public final boolean hasGivenOutValue() {
        return valueGivenOut;
    }

    /** The transaction does more than read, so its borrower has to wait for its end. */
    public final void didMoreThanRead() {
        outcomeMatters = true;
    }

    final boolean outcomeMatters() {
        return outcomeMatters;
    }

    final void beganOwing() {
        mayOwe = true;
    }

    final void settled() {
        mayOwe = false;
    }

    /**
     * Whether a {@link Debt} may be open, or on its way from a pool thread. Until the owner has paid or taken it, nothing
     * else may reach the server. It outlasts the loan.
     */
    public final boolean mayOwe() {
        return mayOwe;
    }

    /** The connection must be checked before its next loan. */
    public final void doubt() {
        doubted = true;
    }

    /** Says whether a check is due, and forgets it. */
    public final boolean takeDoubt() {
        boolean due = doubted;
        doubted = false;
        return due;
    }

    /** From now on only the driver's {@code XAResource} may end the transaction. */
    public final void beganBranch() {
        inBranch = true;
        transactions++;
    }

    public final void endedBranch() {
        workOpen = false;
        inBranch = false;
    }

    final boolean isInBranch() {
        return inBranch;
    }

    public final void beganExecution(Statement statement, @Nullable String sql, long stamp) {
        LatestExecution execution = latest;
        if (execution.isWornOut()) {
            execution = new LatestExecution();
            latest = execution;
        }
        execution.sql = sql;
        execution.stamp = stamp;
        execution.running = statement;
    }

    /** The text of the latest execution, in whichever loan. */
    final @Nullable String lastSql() {
        return latest.sql;
    }

    /** The text of the latest execution, if that was in the loan with this stamp. */
    final @Nullable String lastSqlOf(long stamp) {
        LatestExecution execution = latest;
        return execution.stamp == stamp ? execution.sql : null;
    }

    final void forgetSql() {
        latest.sql = null;
    }

    /** Tells one transaction from the next. */
    final long transactionNumber() {
        return transactions;
    }

    public final void endedExecution() {
        latest.running = null;
    }

    /** The statement to cancel. Another thread may read this, and may then see it late. */
    final @Nullable Statement running() {
        return latest.running;
    }

    /** The clean-up has undone everything. */
    void endedLoan() {
        workOpen = false;
        outcomeMatters = false;
        untracked = false;
        changed = false;
        redirected = false;
        unwrapped = false;
        valueGivenOut = false;
        if (commands != null) {
            commands.stop();
        }
    }
}

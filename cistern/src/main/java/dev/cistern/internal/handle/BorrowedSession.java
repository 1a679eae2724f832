package dev.cistern.internal.handle;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.session.AppliedSettings;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionContext;
import dev.cistern.internal.session.SessionProperty;
import dev.cistern.internal.session.SetUpTables;
import dev.cistern.internal.session.ValueResidence.Place;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.pool.CloseCause;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One loan of a physical connection, as seen by a handle that may go through several. */
public final class BorrowedSession {
    /** With {@link #stamp}, for a caller that has to mark the loan as lost and has no stack left for a call. */
    public final Slot<?> slot;

    public final long stamp;

    final ConnectionHandle handle;

    @Nullable
    BranchLoan branch;

    public BorrowedSession(ConnectionHandle handle) {
        this.handle = handle;
        this.slot = handle.slot;
        this.stamp = handle.stamp;
    }

    /** The ordinary handle of the loan. Closing it returns the connection. */
    public Connection connection() {
        return handle;
    }

    public SessionContext context() {
        return handle.session.context;
    }

    /** Null unless a global transaction owns the loan. */
    public @Nullable BranchLoan branch() {
        return branch;
    }

    public boolean isOn() {
        return handle.isOn();
    }

    /** Whether a transaction may be open. */
    public boolean isInTransaction() {
        return handle.session.isInTransaction();
    }

    /** See {@link Session#hasLocalWork}. */
    public boolean hasLocalWork() throws SQLException {
        return handle.session.hasLocalWork();
    }

    public boolean isUnwrapped() {
        return handle.session.isUnwrapped();
    }

    /** Whether a routine, a trigger or a view may have left something in the session for the borrower's later SQL. */
    public boolean routineChangedSession() {
        return handle.session.sql.routineChangedSession();
    }

    /** See {@link dev.cistern.internal.session.LoanSql#keysDrawn}. */
    public int keysDrawn() {
        return handle.session.sql.keysDrawn();
    }

    /** Clears the session's keys and returns true, if the server can then be left to refuse a question for one. */
    public boolean leaveKeyToServer(Footprint question) throws SQLException {
        return handle.session.sql.leaveKeyToServer(handle, question);
    }

    /**
     * As {@link Connection#createArrayOf}. An array that has its elements in memory, but is tied to the connection, is
     * replaced by its copy, and so does not count as given out.
     */
    @SuppressWarnings("NullAway") // The checker takes the lambda's answer for one that cannot be null.
    public @Nullable Array createArray(String type, Object[] elements, ArrayCopier copier) throws SQLException {
        return handle.call(() -> {
            Array made = handle.session.raw.createArrayOf(type, GuardedValue.bare(elements));
            return made != null && handle.session.residence.of(made) == Place.MEMORY_FOR_READING
                    ? copier.copy(made)
                    : (Array) DriverValues.guard(handle, made);
        });
    }

    /** Makes an array that needs no connection. */
    public interface ArrayCopier {
        Array copy(Array made) throws SQLException;
    }

    public boolean hasGivenOutValue() {
        return handle.session.hasGivenOutValue();
    }

    /** Whether a rollback may undo a change of the schema or the like. */
    public boolean namesJoinTransactions() {
        return handle.session.dialect.namesJoinTransactions();
    }

    public Dialect dialect() {
        return handle.session.dialect;
    }

    public SqlTexts texts() {
        return handle.session.texts;
    }

    /** Has the connection closed, not reused, when the loan ends. */
    public void evict() {
        if (isOn()) {
            handle.session.engine.closeWhenFree(handle.slot, CloseCause.EVICTED);
        }
    }

    /** Whether the set-up may have made a temporary table that keeps its rows after a commit. */
    public boolean mayHaveSetUpTable() {
        return handle.session.impacts.setUpTables.mayExist();
    }

    /** Whether the text names such a table, or writes one that has yet to be looked up. */
    public boolean namesSetUpTable(String sql) throws SQLException {
        SetUpTables tables = handle.session.impacts.setUpTables;
        return !tables.lookUpTargets(handle, handle.session, sql) || tables.isNamedIn(sql);
    }

    /** Whether this loan has written a table that will only be looked up when it ends. */
    public boolean awaitsTableLookUp() {
        return !handle.session.sql.unjudgedTables.isEmpty();
    }

    /** Whether the session itself refuses a question about a statement that was not the calling thread's latest. */
    public boolean guardsDiagnostics() {
        return handle.session.diagnostics != null;
    }

    /** Has the return reset the session, as it does after session-changing SQL. */
    public void changedSession() {
        if (handle.slot.markDirty(handle.stamp)) {
            handle.session.changedSession();
        }
    }

    /** Whether there is a value that {@link #restore} can go back to. */
    public boolean hasDefault(SessionProperty property) {
        return handle.session.applied.baseline(property) != null;
    }

    /** Puts a setting back to the pool's default at once, and leaves any open transaction open. */
    public void restore(SessionProperty property) throws SQLException {
        handle.expectChange(property);
        handle.call(() -> {
            AppliedSettings applied = handle.session.applied;
            applied.send(property, null);
            // A rollback may undo the change, so the setting stays on record as unknown.
            applied.current = handle.wanted;
            return true;
        });
    }

    /** Cuts the connection off, unless the loan has ended. */
    public void abort() {
        handle.session.engine.revoke(handle.slot, handle.stamp, CloseCause.ABORTED);
    }

    public void giveBack() {
        handle.close();
    }

    /** Ends a loan that no borrower has seen, so the return hook does not run. */
    public void giveBackUnused() {
        handle.closeUnused();
    }

    /** Whether a fatal error has ended the loan. */
    public boolean isBroken() {
        return handle.slot.revokedBecause(stamp) == CloseCause.BROKEN;
    }

    /** Takes all SQL so far for the borrow hook's, which says nothing about the borrower. */
    public void borrowHookRan() {
        if (isOn()) {
            handle.session.sql.borrowHookRan(handle);
        }
    }
}

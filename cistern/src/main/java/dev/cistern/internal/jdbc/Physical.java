package dev.cistern.internal.jdbc;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.pool.CloseCause;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** One loan of a physical connection, as seen by a handle that may go through several. */
public final class Physical {
    /** With {@link #stamp}, for a caller that has to mark the loan as lost and has no stack left for a call. */
    public final Slot<?> slot;

    public final long stamp;

    final ConnectionHandle handle;

    @Nullable
    Enlistment enlistment;

    Physical(ConnectionHandle handle) {
        this.handle = handle;
        this.slot = handle.slot;
        this.stamp = handle.stamp;
    }

    /** The ordinary handle of the loan. Closing it returns the connection. */
    public Connection connection() {
        return handle;
    }

    public JdbcPool pool() {
        return handle.session.pool;
    }

    /** Null unless a global transaction owns the loan. */
    public @Nullable Enlistment enlistment() {
        return enlistment;
    }

    public boolean isOn() {
        return handle.isOn();
    }

    /** Whether a transaction may be open. */
    public boolean hasWork() {
        return handle.session.working;
    }

    /** Asks the driver where it can tell, and otherwise takes manual commit on an unwrapped connection for a yes. */
    public boolean mayHaveUnseenWork() throws SQLException {
        Session session = handle.session;
        return session.dialect.isKnownInTransaction(session.raw)
                || (session.unwrapped
                        && !session.dialect.rollsBackForFree(session.raw)
                        && !session.raw.getAutoCommit());
    }

    public boolean isUnwrapped() {
        return handle.session.unwrapped;
    }

    /** Whether a routine, a trigger or a view may have left something in the session for the borrower's later SQL. */
    public boolean routineChangedSession() {
        return handle.session.sql.routineChangedSession();
    }

    public boolean hasEscaped() {
        return handle.session.escaped;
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
            handle.session.engine.doom(handle.slot, CloseCause.EVICTED);
        }
    }

    /** Whether there is a value that {@link #restore} can go back to. */
    public boolean hasDefault(SessionProperty property) {
        return handle.session.state.baseline(property) != null;
    }

    /** Puts a setting back to the pool's default at once, and leaves any open transaction open. */
    public void restore(SessionProperty property) throws SQLException {
        handle.expectChange(property);
        handle.call(() -> {
            SessionState state = handle.session.state;
            state.send(property, null);
            // A rollback may undo it, so it stays unknown.
            state.has = handle.wanted;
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
}

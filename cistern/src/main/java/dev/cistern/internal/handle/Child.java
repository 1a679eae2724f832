package dev.cistern.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * A statement, a result or metadata of a connection handle. It dies with that handle, and keeps the handle reachable.
 */
public abstract class Child implements Wrapper {
    /**
     * The handle that made this child. It changes only when a cached statement is closed. The subclasses' targets never
     * change, but are not final either: a constructor that sets a final field ends in a fence, after which the compiler
     * can no longer drop the collector's barriers from the subclasses' stores.
     */
    ConnectionHandle loan;

    /** Set once the driver's object is closed. Other threads may see it late, and then close that object again. */
    boolean closed;

    /** One more than the target's place among the handle's {@link OpenChildren}, or zero if it has none. */
    int placeNumber;

    Child(ConnectionHandle loan) {
        this.loan = loan;
    }

    abstract Wrapper target();

    /** Closes the driver's object, if it is one that closes. */
    void closeTarget() throws SQLException {}

    /** Wraps a result of this object. */
    @Nullable
    ResultSet results(@Nullable ResultSet raw) {
        return raw == null ? null : ResultSetHandle.ownedByConnection(loan, raw);
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        return loan.unwrap(this, target(), type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return loan.isWrapperFor(this, target(), type);
    }

    /** The driver's text is left out once the loan has ended, and with it any call to the driver. */
    @Override
    public String toString() {
        return getClass().getSimpleName() + (loan.isOn() ? "[" + target() + "]" : "[closed]");
    }

    /** After the loan has ended there is nothing left to close, and the connection is someone else's. */
    final void closeOnce() throws SQLException {
        if (closed || !loan.slot.seemsLentAs(loan.stamp)) {
            return;
        }
        try {
            closeTarget();
        } catch (SQLException e) {
            throw loan.failed(e);
        } catch (Error e) {
            loan.slot.hitByError = true;
            throw loan.failed(e);
        }
        markClosed();
    }

    /** Frees the handle of its duty to close the driver's object. */
    final void markClosed() {
        closed = true;
        if (placeNumber != 0) {
            loan.untrack(this);
        }
    }
}

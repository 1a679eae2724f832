package dev.cistern.internal.spi;

import java.sql.SQLException;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;

/**
 * A connection that a global transaction owns: the pool's half of a branch. The caller makes one call at a time, in the
 * order {@link #start}, {@link #fence}, the calls that complete the branch, and {@link #release} or {@link #destroy}.
 *
 * <p>No statement can start after the fence, and the branch is ended only if none is running, so none runs outside it.
 */
public interface Enlistment {
    /** A call on the driver's resource. */
    interface XaCall {
        int on(XAResource resource) throws XAException;
    }

    /** Overflows the stack now, if it is nearly full, and not while the caller holds a lock. */
    void requireHeadroom();

    /** Sends the pending settings, and then has the driver start the branch. */
    void start(Xid xid) throws SQLException, XAException;

    /** Starts an ordinary transaction, for a driver without XA. */
    void startLocally() throws SQLException;

    /**
     * Shuts the application out. False means that the connection is lost or may be in use, and can only be destroyed.
     *
     * @param unasked whether the application may still be working, as it is when its transaction times out
     */
    boolean fence(boolean unasked);

    /** Whether the server will roll back whatever is asked of it. */
    boolean hasFailed();

    /** Whether a branch that votes {@code XA_RDONLY} has been prepared all the same, and so has to be finished. */
    boolean preparesReadOnlyBranches();

    /** Counts as a call of the loan, so that the pool aborts the connection if it has to take it meanwhile. */
    int call(XaCall call) throws SQLException, XAException;

    void endLocally(boolean commit) throws SQLException;

    /** Ends the loan of a branch that has completed cleanly. Never throws. */
    void release();

    /** Ends the loan of a branch that never started. */
    void releaseUnused();

    /** Cuts the connection off, which rolls back a branch that is not prepared. A running statement is cancelled. */
    void destroy();
}

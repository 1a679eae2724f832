package dev.cistern.internal.jdbc;

import dev.cistern.internal.engine.Headroom;
import dev.cistern.pool.CloseCause;
import java.sql.SQLException;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * A loan that a global transaction owns: the pool's half of a branch. The caller makes one call at a time, in the order
 * {@link #start}, {@link #fence}, the calls that complete the branch, and {@link #release} or {@link #destroy}.
 *
 * <p>No statement can start after the fence, and the branch is ended only if none is running, so none runs outside it.
 */
public final class Enlistment {
    /** A handle that has left state in the session, and so should have the connection after the transaction. */
    public interface Heir {
        boolean isWaiting();

        /** Takes the new loan, whose settings are still those of {@code from}. */
        void inherit(Physical physical, Enlistment from);
    }

    /** A call on the driver's resource. */
    public interface XaCall {
        int on(XAResource resource) throws XAException;
    }

    private final Session session;

    /** Null while there is none. */
    private volatile @Nullable Queue<Heir> heirs;

    /** The application's until the fence, and then ours alone. */
    private ConnectionHandle handle;

    private @Nullable XAResource resource;
    private @Nullable Map<SessionProperty, Object> settings;

    public Enlistment(Physical physical) {
        this.handle = physical.handle;
        this.session = handle.session;
        physical.enlistment = this;
    }

    /** The settings that handles have made and that are in force, or null until the first handle has said. */
    public @Nullable Map<SessionProperty, Object> settings() {
        return settings;
    }

    /** The map must not change afterwards. */
    public void noteSettings(Map<SessionProperty, Object> inForce) {
        settings = inForce;
    }

    public synchronized void addHeir(Heir heir) {
        Queue<Heir> waiting = Objects.requireNonNullElseGet(heirs, ConcurrentLinkedQueue::new);
        waiting.add(heir);
        heirs = waiting;
    }

    /** Overflows the stack now, if it is nearly full, and not while the caller holds a lock. */
    public static void requireHeadroom() {
        Headroom.require();
    }

    /** Sends the pending settings, and then has the driver start the branch. */
    public void start(Xid xid) throws SQLException, XAException {
        handle.setAutoCommit(session.dialect.autoCommitForBranch());
        boolean readOnly = session.dialect.preparesReadOnlyBranches() && handle.isReadOnly();
        handle.ready();
        resource = ((XAConnection) Objects.requireNonNull(session.link.pooled())).getXAResource();
        session.inBranch = true;
        call(driver -> {
            driver.start(xid, XAResource.TMNOFLAGS);
            return XAResource.XA_OK;
        });
        session.working = true;
        if (readOnly) {
            handle.call(() -> {
                session.dialect.enforceReadOnlyBranch(session.raw);
                return true;
            });
        }
    }

    /** Starts an ordinary transaction, for a driver without XA. */
    public void startLocally() throws SQLException {
        handle.setAutoCommit(false);
        handle.ready();
        session.working = true;
    }

    /**
     * Shuts the application out. False means that the connection is lost or may be in use, and can only be destroyed.
     *
     * @param unasked whether the application may still be working, as it is when its transaction times out
     */
    public boolean fence(boolean unasked) {
        handle = handle.successor(handle.slot.fence(handle.stamp));
        if (handle.slot.isInCall() || !handle.isOn()) {
            return false;
        }
        if (unasked && !handle.slot.isHeldHere()) {
            // Calls that the driver answers by itself are not counted, and one may be under way.
            session.engine.doom(handle.slot, CloseCause.EVICTED);
            return !session.unwrapped && !session.escaped;
        }
        return true;
    }

    /** Whether the server will roll back whatever is asked of it. */
    public boolean hasFailed() {
        return session.dialect.isKnownFailed(session.raw);
    }

    public boolean preparesReadOnlyBranches() {
        return session.dialect.preparesReadOnlyBranches();
    }

    /** Counts as a call of the loan, so that the pool aborts the connection if it has to take it meanwhile. */
    public int call(XaCall call) throws SQLException, XAException {
        handle.enterAsIs(true);
        Throwable failure = null;
        try {
            return call.on(Objects.requireNonNull(resource));
        } catch (XAException | RuntimeException | Error e) {
            failure = e.getCause() instanceof SQLException cause ? cause : e;
            throw e;
        } finally {
            handle.exitAside(failure);
        }
    }

    public void endLocally(boolean commit) throws SQLException {
        if (commit) {
            handle.commit();
        } else {
            handle.rollback();
        }
    }

    /** Ends the loan of a branch that has completed cleanly. Never throws. */
    public void release() {
        try {
            handle.enterAsIs(true);
            try {
                // Drivers differ in what they leave it at.
                handle.wanted = handle.wanted.withAutoCommit(session.raw.getAutoCommit());
                session.state.has = handle.wanted;
                session.working = false;
                session.inBranch = false;
            } finally {
                handle.exit(null);
            }
            if (!passOn()) {
                handle.close();
            }
        } catch (SQLException | RuntimeException e) {
            destroy();
        }
    }

    /** Cuts the connection off, which rolls back a branch that is not prepared. A running statement is cancelled. */
    public void destroy() {
        session.engine.revoke(handle.slot, handle.stamp, CloseCause.ABORTED);
    }

    /** The auto-commit mode that a borrower of this connection starts with. */
    public boolean defaultAutoCommit() {
        return session.defaults.autoCommit;
    }

    private boolean passOn() throws SQLException {
        Queue<Heir> waiting = heirs;
        Heir heir = waiting == null
                ? null
                : waiting.stream().filter(Heir::isWaiting).findFirst().orElse(null);
        if (heir == null) {
            return false;
        }
        handle.closeChildren();
        if (!session.engine.relend(handle.slot, handle.stamp)) {
            return false;
        }
        heir.inherit(new Physical(handle.successor(handle.slot.stamp())), this);
        return true;
    }
}

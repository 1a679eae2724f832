package dev.cistern.internal.handle;

import dev.cistern.internal.engine.Headroom;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.spi.Enlistment;
import dev.cistern.pool.CloseCause;
import java.sql.SQLException;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import javax.sql.XAConnection;
import javax.transaction.xa.XAException;
import javax.transaction.xa.XAResource;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/** A loan that a global transaction owns. */
public final class BranchLoan implements Enlistment {
    /** A handle that has left state in the session, and so should have the connection after the transaction. */
    public interface Heir {
        boolean isWaiting();

        /** Takes the new loan, whose settings are still those of {@code from}. */
        void inherit(BorrowedSession borrowed, BranchLoan from);
    }

    /** The loan as the application's handles use it. */
    public final BorrowedSession borrowed;

    private final Session session;

    /** The handles that want this connection after the transaction. Null while there is none. */
    private volatile @Nullable Queue<Heir> heirs;

    /** Until the fence this is the handle that the application uses. After it, it is one that only the branch has. */
    private ConnectionHandle handle;

    private @Nullable XAResource resource;
    private @Nullable BorrowerSettings settings;

    public BranchLoan(BorrowedSession borrowed) {
        this.handle = borrowed.handle;
        this.session = handle.session;
        this.borrowed = borrowed;
        borrowed.branch = this;
        // If this thread borrows again, it is nesting transactions.
        handle.slot.enlisted(handle.stamp);
    }

    /** The settings that handles have made and that are in force, or null until the first handle has said. */
    public @Nullable BorrowerSettings settings() {
        return settings;
    }

    public void noteSettings(BorrowerSettings inForce) {
        settings = inForce;
    }

    public synchronized void addHeir(Heir heir) {
        Queue<Heir> waiting = Objects.requireNonNullElseGet(heirs, ConcurrentLinkedQueue::new);
        waiting.add(heir);
        heirs = waiting;
    }

    @Override
    public void requireHeadroom() {
        Headroom.require();
    }

    @Override
    public void start(Xid xid) throws SQLException, XAException {
        handle.setAutoCommit(session.dialect.autoCommitForBranch());
        boolean readOnly = session.dialect.preparesReadOnlyBranches() && handle.isReadOnly();
        handle.ready();
        resource = ((XAConnection) Objects.requireNonNull(session.link.pooled())).getXAResource();
        session.beganBranch();
        call(driver -> {
            driver.start(xid, XAResource.TMNOFLAGS);
            return XAResource.XA_OK;
        });
        session.beganWork();
        if (readOnly) {
            handle.call(() -> {
                session.dialect.enforceReadOnlyBranch(session.raw);
                return true;
            });
        }
    }

    @Override
    public void startLocally() throws SQLException {
        handle.setAutoCommit(false);
        handle.ready();
        session.beganWork();
    }

    @Override
    public boolean fence(boolean unasked) {
        handle = handle.successor(handle.slot.fence(handle.stamp));
        if (handle.slot.isInCall() || !handle.isOn()) {
            return false;
        }
        if (unasked && !handle.slot.isHeldHere()) {
            // Calls that the driver answers by itself are not counted, and one may be under way.
            session.engine.closeWhenFree(handle.slot, CloseCause.EVICTED);
            return !session.isUnwrapped() && !session.hasGivenOutValue();
        }
        return true;
    }

    @Override
    public boolean hasFailed() {
        return session.dialect.isKnownFailed(session.raw);
    }

    @Override
    public boolean preparesReadOnlyBranches() {
        return session.dialect.preparesReadOnlyBranches();
    }

    @Override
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

    @Override
    public void endLocally(boolean commit) throws SQLException {
        if (commit) {
            handle.commit();
        } else {
            handle.rollback();
        }
    }

    @Override
    public void release() {
        try {
            handle.counted(() -> {
                // Drivers differ in the auto-commit mode that they leave a connection in after a branch.
                handle.wanted = handle.wanted.withAutoCommit(session.raw.getAutoCommit());
                session.applied.current = handle.wanted;
                session.endedBranch();
                return true;
            });
            if (!passOn()) {
                handle.close();
            }
        } catch (SQLException | RuntimeException e) {
            destroy();
        }
    }

    @Override
    public void destroy() {
        session.engine.revoke(handle.slot, handle.stamp, CloseCause.ABORTED);
    }

    @Override
    public void releaseUnused() {
        borrowed.giveBack();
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
        heir.inherit(new BorrowedSession(handle.successor(handle.slot.stamp())), this);
        return true;
    }
}

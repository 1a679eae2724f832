package dev.cistern.jta;

import dev.cistern.internal.spi.Enlistment;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.locks.ReentrantLock;
import javax.transaction.xa.XAException;
import javax.transaction.xa.Xid;
import org.jspecify.annotations.Nullable;

/**
 * One connection's part in one transaction, as its manager sees it.
 *
 * <p>B1: the application is fenced off before the driver hears of any ending. B2: the connection goes back exactly once,
 * in {@link #settle}, and is destroyed unless the ending was clean. B3: an unknown outcome is never called a rollback.
 *
 * <p>The driver's branch stays active until the manager prepares, commits or rolls back. So suspending, resuming and
 * joining need nothing of the driver, and no manager can swallow the failure of an {@code end}.
 */
abstract class Branch extends Resource {
    enum State {
        NEW,
        ACTIVE,
        PREPARED,
        /** It may be prepared, and its connection has gone. */
        IN_DOUBT,
        /** A one-phase commit got no answer. */
        UNKNOWN,
        COMMITTED,
        ROLLED_BACK
    }

    final Enlistment enlistment;
    final Thread startedBy = Thread.currentThread();

    /** Not a monitor, as it is held during driver calls on what may be virtual threads. */
    final ReentrantLock lock = new ReentrantLock();

    private final JtaCoordinator coordinator;
    private final JtaCoordinator.Key key;
    private final int hash = ThreadLocalRandom.current().nextInt();
    private volatile State state = State.NEW;
    private volatile @Nullable Exception startFailure;
    private @Nullable Xid xid;

    Branch(JtaCoordinator coordinator, JtaCoordinator.Key key, Enlistment enlistment) {
        this.coordinator = coordinator;
        this.key = key;
        this.enlistment = enlistment;
    }

    abstract void begin(Xid started) throws SQLException, XAException;

    /** Ends the work, ahead of a prepare or a one-phase commit. */
    abstract void endWork(Xid ended) throws SQLException, XAException;

    abstract void commitInOnePhase(Xid committed) throws SQLException, XAException;

    /** Rolls back a branch that is still active. */
    abstract void undo(Xid undone) throws SQLException, XAException;

    /** Ends a branch that is or may be prepared. */
    abstract void finishPrepared(Xid prepared, boolean commit) throws XAException;

    final State state() {
        return state;
    }

    final @Nullable Exception startFailure() {
        return startFailure;
    }

    @Override
    public final void start(Xid started, int flags) throws XAException {
        enlistment.requireHeadroom();
        lock.lock();
        try {
            if (state == State.ACTIVE && flags != TMNOFLAGS) {
                return;
            }
            if (state != State.NEW || flags != TMNOFLAGS) {
                throw unexpected("start");
            }
            xid = started;
            try {
                begin(started);
                state = State.ACTIVE;
            } catch (SQLException | XAException | RuntimeException e) {
                startFailure = e;
                settle(State.ROLLED_BACK, false);
                // Narayana would answer XAER_RMERR by trying again and again.
                throw XaErrors.of(XAException.XAER_RMFAIL, "The branch did not start", e);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public final void end(Xid ended, int flags) {
        if (flags == TMFAIL) {
            abandon();
        }
    }

    @Override
    public final void commit(Xid committed, boolean onePhase) throws XAException {
        enlistment.requireHeadroom();
        lock.lock();
        try {
            if (state == State.PREPARED || state == State.IN_DOUBT) {
                finishPrepared(committed, true);
            } else if (state == State.UNKNOWN) {
                throw unknownOutcome(null);
            } else if (state != State.COMMITTED) {
                if (!onePhase) {
                    throw unexpected("commit");
                }
                stopWork(committed);
                commitAtOnce(committed);
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public final void rollback(Xid undone) throws XAException {
        enlistment.requireHeadroom();
        lock.lock();
        try {
            switch (state) {
                case PREPARED, IN_DOUBT -> finishPrepared(undone, false);
                case UNKNOWN -> throw unknownOutcome(null);
                case COMMITTED -> throw XaErrors.of(XAException.XA_HEURCOM, "The branch has committed", null);
                default -> abandon();
            }
        } finally {
            lock.unlock();
        }
    }

    @Override
    public final Xid[] recover(int flags) {
        return new Xid[0];
    }

    /** Managers key maps by resource, and an object's first identity hash costs a call into the JVM. */
    @Override
    public final int hashCode() {
        return hash;
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other == this;
    }

    /** Rolls it back unless it has got further than active. That cannot fail: the server undoes what is cut off. */
    final void abandon() {
        enlistment.requireHeadroom();
        lock.lock();
        try {
            if (state == State.NEW) {
                state = State.ROLLED_BACK;
                enlistment.releaseUnused();
            } else if (state == State.ACTIVE) {
                settle(State.ROLLED_BACK, enlistment.fence(true) && tryUndo());
            }
        } finally {
            lock.unlock();
        }
    }

    /** Takes an active branch to where it can be prepared or committed, or else rolls it back and says so. */
    final void stopWork(Xid stopped) throws XAException {
        if (state == State.ROLLED_BACK) {
            throw XaErrors.of(XAException.XA_RBROLLBACK, "The branch has been rolled back", null);
        } else if (state != State.ACTIVE) {
            throw unexpected("complete");
        }
        if (!enlistment.fence(false)) {
            throw rolledBack("its connection was lost, or a statement was still running", false, null);
        }
        if (enlistment.hasFailed()) {
            throw rolledBack("one of its statements failed, and the database cannot commit the rest", tryUndo(), null);
        }
        try {
            endWork(stopped);
        } catch (SQLException | XAException | RuntimeException e) {
            throw rolledBack("it could not be ended", false, e);
        }
    }

    final void prepared() {
        state = State.PREPARED;
    }

    /** Notes how far it has got, and lets go of the connection if it still has it. */
    final void settle(State outcome, boolean clean) {
        State before = state;
        state = outcome;
        if (outcome == State.IN_DOUBT) {
            coordinator.leftInDoubt();
        }
        if (before == State.IN_DOUBT) {
            return;
        }
        coordinator.forget(key, this);
        if (clean) {
            enlistment.release();
        } else {
            enlistment.destroy();
        }
    }

    final XAException rolledBack(String because, boolean clean, @Nullable Exception cause) {
        settle(State.ROLLED_BACK, clean);
        return XaErrors.of(XAException.XA_RBROLLBACK, "The branch was rolled back, because " + because, cause);
    }

    private void commitAtOnce(Xid committed) throws XAException {
        try {
            commitInOnePhase(committed);
        } catch (SQLException | XAException | RuntimeException e) {
            if (XaErrors.isRollback(e)) {
                throw rolledBack("the database refused to commit it", false, e);
            }
            settle(State.UNKNOWN, false);
            // Narayana calls this a rollback for a last resource, and Atomikos by default says nothing.
            Vendor.LOG.log(Level.WARNING, () -> "The commit of " + committed + " may or may not have happened", e);
            throw unknownOutcome(e);
        } catch (Error e) {
            // The store comes first, as the call may fail too, and a later rollback must not seem to succeed (B3).
            state = State.UNKNOWN;
            settle(State.UNKNOWN, false);
            throw e;
        }
        settle(State.COMMITTED, true);
    }

    private boolean tryUndo() {
        try {
            undo(Objects.requireNonNull(xid));
            return true;
        } catch (SQLException | XAException | RuntimeException e) {
            return false;
        }
    }

    private static XAException unknownOutcome(@Nullable Exception cause) {
        return XaErrors.of(XAException.XA_HEURHAZ, "The commit may or may not have happened", cause);
    }

    private XAException unexpected(String call) {
        return XaErrors.of(XAException.XAER_PROTO, "Cannot " + call + " a branch that is " + state, null);
    }
}

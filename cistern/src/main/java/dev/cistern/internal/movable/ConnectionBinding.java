package dev.cistern.internal.movable;

import dev.cistern.Credentials;
import dev.cistern.PinReason;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.handle.BranchLoan;
import dev.cistern.internal.session.SessionProperty;
import dev.cistern.internal.spi.Enlistment;
import dev.cistern.internal.spi.Participant;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.Objects;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Decides which physical connection a movable handle's next call runs on, and when that connection goes back. One thread
 * uses a handle at a time, but any may close or abort it, or close one of its statements or results.
 */
public final class ConnectionBinding implements Participant {
    private static final VarHandle CALLS;

    /** Added to {@link #calls} while a statement or a result is being closed with no other call under way. */
    private static final int CLOSING = 1 << 30;

    static {
        try {
            CALLS = MethodHandles.lookup().findVarHandle(ConnectionBinding.class, "calls", int.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    final MovablePool pool;
    final SettingsReplay wanted = new SettingsReplay();
    final SqlGuard guard = new SqlGuard(this);
    final Dependents dependents = new Dependents();

    /** Null without a coordinator. */
    final @Nullable BranchMembership membership;

    private final @Nullable Credentials user;
    private final long timeout;

    /** The connection that the handle itself has on loan. A global transaction's is not in here. */
    private volatile @Nullable BorrowedSession own;

    private volatile boolean closed;

    /** A call is counted and then looks at {@link #closed}; a closer does the reverse. So only one touches dependents. */
    private volatile int calls;

    /** The thread that has added {@link #CLOSING}, which must not wait for itself. */
    private @Nullable Thread closer;

    private boolean pinned;

    /** Whether the session may have settings that {@link #wanted} does not know of. */
    private boolean hasSessionState;

    /** Whether {@link #own} has been used for more than settings. */
    private boolean worked;

    /** Whether {@link #own} may be a replica's. */
    private boolean lentForReading;

    private volatile @Nullable BorrowedSession lastUsed;

    ConnectionBinding(MovablePool pool, @Nullable Credentials user, long timeout) {
        this.pool = pool;
        this.user = user;
        this.timeout = timeout;
        this.membership = pool.coordinator == null ? null : new BranchMembership(this);
    }

    @Override
    public @Nullable Credentials user() {
        return user;
    }

    @Override
    public Enlistment surrender() throws SQLException {
        BorrowedSession physical = own != null ? own : borrow();
        BranchMembership.requireNoLocalWork(physical);
        own = null;
        pinned = false;
        return new BranchLoan(physical);
    }

    /** Takes over the connection of a finished global transaction, which holds this handle's session state. */
    void inherit(BorrowedSession physical) {
        BorrowedSession before = own;
        pinned = true;
        own = physical;
        if (before != null) {
            before.giveBack();
        }
        if (closed) {
            physical.giveBack();
        }
    }

    /** A setting made in a transaction's connection must hold on the handle's own too, which it goes back to. */
    void settingMadeOn(BorrowedSession changed) throws SQLException {
        BorrowedSession kept = own;
        if (kept != null && kept != changed) {
            wanted.applyTo(kept.connection());
        }
    }

    boolean isInGlobalTransaction() throws SQLException {
        return pool.coordinator != null && pool.coordinator.isInTransaction();
    }

    /** The connection that a call would run on, if that has been decided. */
    @Nullable
    BorrowedSession attached() throws SQLException {
        BorrowedSession branch = branch(false);
        return branch != null ? branch : own;
    }

    /** Starts a call that does work, and so joins the thread's global transaction. It must be ended with {@link #end}. */
    BorrowedSession begin() throws SQLException {
        return begin(true);
    }

    /** Starts a call that only concerns settings, which is no reason to join. */
    BorrowedSession beginLocally() throws SQLException {
        return begin(false);
    }

    /** Takes a connection before the borrower has the handle, which it never gets if this fails. */
    void attachForGood() throws SQLException {
        try {
            beginLocally();
            end();
        } catch (Error e) {
            BorrowedSession physical = own;
            if (physical != null) {
                physical.slot.unfinishedReturn = physical.stamp;
            }
            throw e;
        }
    }

    /** Starts a call that takes no connection. It must be ended with {@link #end}. */
    void beginAsIs() {
        if ((int) CALLS.getAndAdd(this, 1) >= CLOSING && closer != Thread.currentThread()) {
            awaitCloser();
        }
    }

    /** Gives the connection back if nothing needs it any more. */
    void end() {
        end(1);
    }

    /**
     * Starts closing a statement or a result. It must be ended with {@link #endClosing}, whatever the answer.
     *
     * @return whether the handle is open, and no other call is under way or can start
     */
    boolean beginClosing() {
        if (!shutOthersOut(0)) {
            beginAsIs();
            if (!shutOthersOut(1)) {
                return false;
            }
        }
        if (closed) {
            uncount(CLOSING);
            return false;
        }
        return true;
    }

    void endClosing(boolean alone) {
        if (alone || shutOthersOut(1)) {
            end(CLOSING + 1);
        } else {
            uncount(1);
        }
    }

    /** For the statistics: after a commit or a rollback, only an open result can be what keeps the connection. */
    void transactionEnded() {
        if (pool.givesBack && own != null && !pinned && dependents.needConnection()) {
            pool.countPin(PinReason.OPEN_RESULT);
        }
    }

    void pin(PinReason reason) {
        BorrowedSession physical = lastUsed;
        if (physical != null
                && (reason == PinReason.SESSION_SQL || reason == PinReason.SETTING || reason == PinReason.UNWRAP)) {
            // Some drivers tie a statement to the schema in which it was made, which may now change unseen.
            dependents.bindLoose(physical);
            hasSessionState = true;
            if (membership != null) {
                membership.tieTo(physical);
            }
        }
        if (!pinned && own != null) {
            pinned = true;
            if (pool.givesBack) {
                pool.countPin(reason);
            }
        }
    }

    boolean hasSessionState() {
        return hasSessionState;
    }

    /** On a handle that can no longer move, the driver makes the statement at once. */
    <S extends StatementBinding> S opened(S statement) throws SQLException {
        if (hasSessionState || (pinned && pool.coordinator == null)) {
            statement.beginBound();
            end();
        } else {
            dependents.addLoose(statement);
        }
        return statement;
    }

    /** The connection of the call that is under way. */
    BorrowedSession current() {
        return Objects.requireNonNull(lastUsed);
    }

    MovablePool.Question question(boolean isSetter, Object setting, @Nullable Object value) {
        return new MovablePool.Question(user == null ? null : user.username(), isSetter, setting, value);
    }

    /** Whether the handle has been closed, after which nothing of it is touched. */
    boolean isOver() {
        return closed;
    }

    boolean isClosed() throws SQLException {
        BorrowedSession physical = own;
        return closed || (physical != null && physical.connection().isClosed());
    }

    /** A handle whose connection was taken from it stays dead, and that connection's handle says why. */
    void requireOpen() throws SQLException {
        if (closed) {
            throw new SQLNonTransientConnectionException("The connection is closed", "08003");
        }
        BorrowedSession physical = own;
        if (physical != null && !physical.isOn()) {
            physical.connection().clearWarnings();
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        boolean quiet = calls == 0;
        BorrowedSession physical = own;
        try {
            try {
                if (quiet) {
                    dependents.detachAll();
                }
            } finally {
                if (physical != null && quiet) {
                    physical.giveBack();
                } else if (physical != null) {
                    // Another thread may be inside the driver. Nobody else may get this connection.
                    physical.abort();
                }
            }
        } catch (Error e) {
            if (physical != null) {
                physical.slot.unfinishedReturn = physical.stamp;
            }
            throw e;
        }
    }

    void abort(@Nullable Executor executor) throws SQLException {
        if (closed) {
            return;
        }
        if (executor == null) {
            throw new SQLException("The executor cannot be null", "22023");
        }
        // The flag comes first, as in close: a connection that arrives after the look below is given back by attach.
        closed = true;
        // Not attached(): the aborting thread's transaction need not be this handle's. An ended loan ignores the call.
        for (BorrowedSession physical : new @Nullable BorrowedSession[] {lastUsed, own}) {
            if (physical != null) {
                physical.abort();
            }
        }
    }

    /** A replica cannot give serializable isolation. */
    boolean wouldTakeReplica() {
        return (Boolean)
                        Objects.requireNonNullElse(wanted.values.get(SessionProperty.READ_ONLY), pool.readOnlyByDefault)
                && !Objects.equals(wanted.values.get(SessionProperty.ISOLATION), Connection.TRANSACTION_SERIALIZABLE);
    }

    boolean isMisplaced(BorrowedSession physical) {
        return lentForReading && !wouldTakeReplica() && !pool.lender.takesWrites(physical);
    }

    /** The connection of the thread's global transaction, if there is one. */
    private @Nullable BorrowedSession branch(boolean enlist) throws SQLException {
        return pool.coordinator != null && pool.coordinator.branch(this, enlist) instanceof BranchLoan loan
                ? loan.borrowed
                : null;
    }

    private BorrowedSession begin(boolean enlist) throws SQLException {
        beginAsIs();
        try {
            requireOpen();
            BorrowedSession physical = branch(enlist);
            physical = physical != null ? physical : own;
            physical = physical != null ? physical : attach();
            if (membership != null) {
                membership.use(physical, own);
            }
            if (lastUsed != physical) {
                lastUsed = physical;
                // It may have waited for a branch, and an abort meanwhile had nothing to cut off.
                requireOpen();
            }
            worked |= enlist;
            return physical;
        } catch (SQLException | RuntimeException | Error e) {
            uncount(1);
            throw e;
        }
    }

    /** @param share what this call has added to {@link #calls} */
    private void end(int share) {
        try {
            BorrowedSession physical = own;
            if (physical != null && !pinned && calls == share && !closed && physical.isOn()) {
                settle(physical);
            }
        } finally {
            uncount(share);
        }
    }

    private void uncount(int share) {
        if (share >= CLOSING) {
            closer = null;
        }
        int unused = (int) CALLS.getAndAdd(this, -share);
    }

    private boolean shutOthersOut(int ownCalls) {
        boolean alone = CALLS.compareAndSet(this, ownCalls, CLOSING + 1);
        if (alone) {
            closer = Thread.currentThread();
        }
        return alone;
    }

    /** Or this call's work could go back with the connection. So rare that a closer is spared looking for waiters. */
    private void awaitCloser() {
        boolean interrupted = false;
        while (calls >= CLOSING && !closed) {
            LockSupport.parkNanos(this, TimeUnit.MILLISECONDS.toNanos(1));
            interrupted |= Thread.interrupted();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    private BorrowedSession attach() throws SQLException {
        BorrowedSession physical = borrow();
        own = physical;
        // A closer sets its flag and then looks for a connection, so one of us gives this one back.
        if (closed) {
            physical.giveBack();
            requireOpen();
        }
        return physical;
    }

    private BorrowedSession borrow() throws SQLException {
        if (membership != null) {
            membership.requireFreeToMove();
        }
        worked = false;
        lentForReading = pool.routes && wouldTakeReplica();
        BorrowedSession physical = pool.lender.lend(user, lentForReading, timeout);
        try {
            wanted.applyTo(physical.connection());
            return physical;
        } catch (SQLException | RuntimeException e) {
            physical.giveBack();
            throw e;
        } catch (Error e) {
            physical.slot.unfinishedReturn = physical.stamp;
            physical.abort();
            throw e;
        }
    }

    private void settle(BorrowedSession physical) {
        if (physical.isUnwrapped() || physical.hasGivenOutValue()) {
            pin(physical.isUnwrapped() ? PinReason.UNWRAP : PinReason.LOB);
            return;
        }
        if (physical.routineChangedSession()) {
            pin(PinReason.SESSION_SQL);
            return;
        }
        // Among several hosts, even a handle that keeps its connection keeps only one that suits its work.
        boolean mayGo = pool.givesBack || (pool.routes && (!worked || isMisplaced(physical)));
        if (mayGo && !physical.isInTransaction() && !dependents.needConnection()) {
            dependents.detachAll();
            own = null;
            try {
                physical.giveBack();
            } catch (Error e) {
                physical.slot.unfinishedReturn = physical.stamp;
                throw e;
            }
        }
    }
}

package dev.cistern.internal.movable;

import dev.cistern.Credentials;
import dev.cistern.PinReason;
import dev.cistern.TransientBorrowException;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.handle.BranchLoan;
import dev.cistern.internal.movable.Lender.Purpose;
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
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Decides which physical connection a movable handle's next call runs on, and when that connection goes back. One thread
 * uses a handle at a time, but any may close or abort it, or close one of its statements or results.
 */
public final class ConnectionBinding implements Participant, BooleanSupplier {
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
    final MovableChildren children = new MovableChildren();
    final ConnectionWarnings warnings = new ConnectionWarnings();

    /** Null unless the pool takes part in global transactions. */
    final @Nullable BranchMembership membership;

    private final @Nullable Credentials user;

    /** How long a call may wait for a connection. */
    long timeout;

    /** The borrow hook, while it is running. The handle keeps its connection meanwhile, so that the hook can refuse it. */
    @Nullable
    HookRun runningHook;

    /** The borrow hook's SQL, if each connection that the handle takes has to run it. */
    private @Nullable HookRun hookSql;

    /** The thread that is waiting for a connection, for a closing thread to wake. */
    private volatile @Nullable Thread waiting;

    /**
     * The connection that the handle itself has on loan, if any. A global transaction's connection is never kept here.
     */
    private volatile @Nullable BorrowedSession own;

    private volatile boolean closed;

    /**
     * The number of calls under way. A call counts itself and then reads {@link #closed}, and a thread that closes the
     * handle does the reverse. So at least one sees the other, and they never both touch {@link #children} (M5).
     */
    private volatile int calls;

    /** The thread that has added {@link #CLOSING}, which must not wait for itself. */
    private @Nullable Thread closer;

    /** Whether {@link #own} must stay until the handle is closed (M3). */
    private boolean pinned;

    /** Whether the session may have settings that {@link #wanted} does not know of. */
    private boolean hasSessionState;

    /** Whether {@link #own} has been used for more than settings. */
    private boolean worked;

    /** Whether {@link #own} was borrowed for reading, and so may be connected to a replica. */
    private boolean lentForReading;

    /** The connection of the latest call, which may be a branch's and may have gone back. */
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
        BorrowedSession borrowed = own != null ? own : attach();
        BranchMembership.requireNoLocalWork(borrowed);
        own = null;
        pinned = false;
        return new BranchLoan(borrowed);
    }

    /**
     * Whether a call should go on waiting for a connection. The thread names itself and then reads {@link #closed}, and
     * a closing thread does the reverse, so no wake-up is lost.
     */
    @Override
    public boolean getAsBoolean() {
        waiting = Thread.currentThread();
        return !closed;
    }

    /** Takes over the connection of a finished global transaction, which holds this handle's session state. */
    void inherit(BorrowedSession borrowed) {
        BorrowedSession before = own;
        pinned = true;
        own = borrowed;
        if (before != null) {
            before.giveBack();
        }
        if (closed) {
            borrowed.giveBack();
        }
    }

    /**
     * Repeats on the handle's own connection a setting that was made on a branch's, since the handle will return to
     * its own.
     */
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

    /**
     * Starts a call that only concerns settings, and so does not join a global transaction. It must be ended with
     * {@link #end}.
     */
    BorrowedSession beginLocally() throws SQLException {
        return begin(false);
    }

    /** As {@link #beginLocally()}, with a limit on the wait that holds if it is shorter than the handle's own. */
    BorrowedSession beginLocally(long limit) throws SQLException {
        long usual = timeout;
        long own = pool.timeoutNow(usual);
        long allowed = own == Engine.DEFAULT_TIMEOUT ? pool.engine.limits().acquireTimeout() : own;
        timeout = Math.min(allowed, limit);
        try {
            return begin(false);
        } finally {
            timeout = usual;
        }
    }

    /**
     * Takes a connection during {@code getConnection}. If this fails, the borrower never gets the handle and cannot
     * close it.
     */
    void attachNow() throws SQLException {
        try {
            beginLocally();
            end();
        } catch (Error e) {
            BorrowedSession borrowed = own;
            if (borrowed != null) {
                borrowed.slot.unfinishedReturn = borrowed.stamp;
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

    /** Ends a call, and gives the connection back if nothing needs it any more. */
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

    /** Counts a pin if an open result is what keeps the connection after a commit or a rollback. */
    void transactionEnded() {
        if (pool.givesBack && own != null && !pinned && children.needConnection()) {
            pool.countPin(PinReason.OPEN_RESULT);
        }
    }

    /** Keeps the connection until the handle is closed. Session state also ties the handle to a branch's connection. */
    void pin(PinReason reason) {
        BorrowedSession borrowed = lastUsed;
        if (borrowed != null
                && (reason == PinReason.SESSION_SQL || reason == PinReason.SETTING || reason == PinReason.UNWRAP)) {
            // Some drivers tie a statement to the schema in which it was made, which may now change unseen.
            children.bindLoose(borrowed);
            hasSessionState = true;
            if (membership != null) {
                membership.tieTo(borrowed);
            }
        }
        if (!pinned && own != null) {
            pinned = true;
            if (pool.givesBack && runningHook == null) {
                pool.countPin(reason);
            }
        }
        if (runningHook != null) {
            runningHook.pinned(reason);
        }
    }

    /** The connection of the latest call, which may have gone back. */
    @Nullable
    BorrowedSession lastUsed() {
        return lastUsed;
    }

    /**
     * Readies the handle for its borrower. If the hook's SQL can be run again elsewhere, the connection goes back.
     * Otherwise that SQL counts as the borrower's own first work.
     */
    void hookPassed(HookRun hook) {
        beginAsIs();
        try {
            BorrowedSession borrowed = own;
            boolean repeats = borrowed != null && hook.canRepeatAwayFrom(borrowed) && !children.needConnection();
            BorrowedSession used = lastUsed;
            if (!repeats && used != null && used.isOn() && used.routineChangedSession()) {
                pin(PinReason.SESSION_SQL);
            }
            if (used != null) {
                used.borrowHookRan();
            }
            runningHook = null;
            if (repeats) {
                hookSql = hook;
                pinned = false;
                hasSessionState = false;
                worked = false;
            } else if (pinned && pool.givesBack) {
                pool.countPin(hook.firstPin());
            }
        } finally {
            end();
        }
    }

    /** Whether the handle's connections differ from others of its user, in ways that only the borrow hook knows. */
    boolean repeatsHookSql() {
        return hookSql != null;
    }

    boolean hasSessionState() {
        return hasSessionState;
    }

    /** The connection of the call that is under way. */
    BorrowedSession current() {
        return Objects.requireNonNull(lastUsed);
    }

    MovablePool.Question question(boolean isSetter, Object setting, @Nullable Object value) {
        return new MovablePool.Question(user == null ? null : user.username(), isSetter, setting, value);
    }

    /** Whether the handle has been closed or aborted. From then on its statements and results must be left alone. */
    boolean isOver() {
        return closed;
    }

    boolean isClosed() throws SQLException {
        BorrowedSession borrowed = own;
        if (closed) {
            return true;
        }
        if (borrowed != null) {
            return borrowed.connection().isClosed() && own == borrowed;
        }
        // A closing pool lets a global transaction finish on the connection that it has.
        BorrowedSession used = lastUsed;
        return pool.lender.isClosed() && (used == null || !used.isOn());
    }

    /**
     * Throws if the handle is closed, or if the pool has revoked its connection. In the second case any call of that
     * connection's own handle throws the error that gives the reason.
     */
    void requireOpen() throws SQLException {
        if (closed) {
            throw new SQLNonTransientConnectionException("The connection is closed", "08003");
        }
        BorrowedSession borrowed = own;
        // A thread that closes a statement may have given the connection back. It clears the field before it does so.
        if (borrowed != null && !borrowed.isOn() && own == borrowed) {
            borrowed.connection().clearWarnings();
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        boolean quiet = calls == 0;
        BorrowedSession borrowed = own;
        try {
            try {
                if (quiet) {
                    children.detachAll();
                } else {
                    LockSupport.unpark(waiting);
                }
            } finally {
                if (borrowed != null && quiet) {
                    borrowed.giveBack();
                } else if (borrowed != null) {
                    // Another thread may be inside the driver. Nobody else may get this connection.
                    borrowed.abort();
                }
            }
        } catch (Error e) {
            if (borrowed != null) {
                borrowed.slot.unfinishedReturn = borrowed.stamp;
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
        // The flag is set before the connections are read, as in close, so attach gives back one that arrives later.
        closed = true;
        LockSupport.unpark(waiting);
        // The aborting thread's transaction need not be this handle's, so attached() would be wrong here. A loan that
        // has ended ignores the abort.
        for (BorrowedSession borrowed : new @Nullable BorrowedSession[] {lastUsed, own}) {
            if (borrowed != null) {
                borrowed.abort();
            }
        }
    }

    /**
     * Whether the handle's settings allow a replica: it is read-only, and not serializable, which a replica cannot
     * give.
     */
    private boolean wantsReplica() {
        return (Boolean)
                        Objects.requireNonNullElse(wanted.values.get(SessionProperty.READ_ONLY), pool.readOnlyByDefault)
                && !Objects.equals(wanted.values.get(SessionProperty.ISOLATION), Connection.TRANSACTION_SERIALIZABLE);
    }

    /** The borrow hook may run on any host, since the borrower has yet to say whether it will write. */
    boolean wouldTakeReplica() {
        return runningHook != null || wantsReplica();
    }

    /** Whether the handle now needs a primary, but has a connection that was lent for reading and takes no writes. */
    boolean isMisplaced(BorrowedSession borrowed) {
        return lentForReading && !wouldTakeReplica() && !pool.lender.takesWrites(borrowed);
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
            BorrowedSession borrowed = branch(enlist);
            borrowed = borrowed != null ? borrowed : own;
            borrowed = borrowed != null ? borrowed : attach();
            if (membership != null) {
                membership.use(borrowed, own);
            }
            if (lastUsed != borrowed) {
                lastUsed = borrowed;
                // The call may have waited for a branch, and an abort during that wait had no connection to cut off.
                requireOpen();
            }
            worked |= enlist;
            return borrowed;
        } catch (TransientBorrowException e) {
            uncount(1);
            throw LateFailure.forCaller(e);
        } catch (SQLException | RuntimeException | Error e) {
            uncount(1);
            throw e;
        }
    }

    /** @param share what this call has added to {@link #calls} */
    private void end(int share) {
        try {
            BorrowedSession borrowed = own;
            if (borrowed != null && !pinned && calls == share && !closed && runningHook == null && borrowed.isOn()) {
                giveBackOrPin(borrowed);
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

    /** Makes new calls wait, provided that the only calls under way are this thread's own. */
    private boolean shutOthersOut(int ownCalls) {
        boolean alone = CALLS.compareAndSet(this, ownCalls, CLOSING + 1);
        if (alone) {
            closer = Thread.currentThread();
        }
        return alone;
    }

    /**
     * Waits while another thread closes a statement or a result, since that thread may give the connection back with
     * this call's work on it. The wait is so rare that it polls, which spares every close a look for waiters.
     */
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
        BorrowedSession borrowed = borrow();
        own = borrowed;
        // A closing thread sets its flag and then looks for a connection, so one of the two threads gives this one
        // back.
        if (closed) {
            borrowed.giveBack();
            requireOpen();
        }
        return borrowed;
    }

    private BorrowedSession borrow() throws SQLException {
        if (membership != null) {
            membership.requireFreeToMove();
        }
        worked = false;
        lentForReading = pool.routes && wouldTakeReplica();
        BorrowedSession borrowed = lend();
        try {
            if (hookSql == null) {
                wanted.applyTo(borrowed.connection());
            } else {
                wanted.applyAround(hookSql, borrowed);
            }
            return borrowed;
        } catch (SQLException | RuntimeException e) {
            borrowed.giveBack();
            throw e;
        } catch (Error e) {
            borrowed.slot.unfinishedReturn = borrowed.stamp;
            borrowed.abort();
            throw e;
        }
    }

    private BorrowedSession lend() throws SQLException {
        Purpose purpose = Purpose.WRITING;
        if (lentForReading) {
            purpose = wantsReplica() ? Purpose.READING : Purpose.EITHER;
        }
        try {
            return pool.lender.lend(user, purpose, pool.timeoutNow(timeout), this);
        } catch (SQLException e) {
            requireOpen();
            throw e;
        } finally {
            if (waiting != null) {
                waiting = null;
            }
        }
    }

    private void giveBackOrPin(BorrowedSession borrowed) {
        if (borrowed.isUnwrapped() || borrowed.hasGivenOutValue()) {
            pin(borrowed.isUnwrapped() ? PinReason.UNWRAP : PinReason.LOB);
            return;
        }
        if (borrowed.routineChangedSession()) {
            pin(PinReason.SESSION_SQL);
            return;
        }
        // Among several hosts, even a handle that keeps its connection keeps only one that suits its work.
        boolean mayGo = pool.givesBack || (pool.routes && (!worked || isMisplaced(borrowed)));
        if (mayGo && !borrowed.isInTransaction() && !children.needConnection()) {
            children.detachAll();
            warnings.keepFrom(borrowed);
            own = null;
            try {
                borrowed.giveBack();
            } catch (Error e) {
                borrowed.slot.unfinishedReturn = borrowed.stamp;
                throw e;
            }
        }
    }
}

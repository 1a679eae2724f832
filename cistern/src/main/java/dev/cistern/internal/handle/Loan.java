package dev.cistern.internal.handle;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.CurrentLoan;
import dev.cistern.internal.session.Errors;
import dev.cistern.internal.session.OwedWork.Fare;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionProperty;
import dev.cistern.internal.session.SqlCall;
import dev.cistern.pool.CloseCause;
import java.lang.ref.Reference;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/**
 * One borrower's right to a session, and the gate that every call of its handle and that handle's children goes through.
 * It is the base of the connection handle, so that a borrow allocates one object.
 */
public abstract class Loan implements CurrentLoan {
    /** The stamp of a handle that no loan will ever match. */
    static final long NO_LOAN = -1;

    final Session session;
    public final Slot<Session> slot;
    public final long stamp;

    /** The settings that the borrower has asked for. They are sent when a call needs them. */
    BorrowerSettings wanted;

    /** Keeps the garbage collector from reporting the loan as leaked. Null once the handle has been closed. */
    @Nullable
    Object token;

    /** Whether the driver has been reached in this loan. */
    boolean used;

    boolean ranPlainSql;

    /** This must only store fields. With no call between them and the allocation, the JIT drops the collector's barriers. */
    Loan(Session session, Slot<Session> slot, long stamp, BorrowerSettings wanted, Object token) {
        this.token = token;
        this.session = session;
        this.slot = slot;
        this.stamp = stamp;
        this.wanted = wanted;
    }

    @Override
    public final Slot<Session> slot() {
        return slot;
    }

    @Override
    public final long stamp() {
        return stamp;
    }

    @Override
    public final boolean ranPlainSql() {
        return ranPlainSql;
    }

    @Override
    public final void ranPlainSql(boolean ran) {
        ranPlainSql = ran;
    }

    final boolean isOn() {
        return slot.isLentAs(stamp);
    }

    /** The guard of a call that the driver answers by itself, without the server. */
    @Override
    public final void requireOn() throws SQLException {
        if (!slot.seemsLentAs(stamp)) {
            throw ended();
        }
    }

    /** The guard of a call that depends on the borrower's settings. It sends any that are pending. */
    final void ready() throws SQLException {
        requireOn();
        if (session.mayOwe()) {
            payDebt();
        }
        if (!used) {
            firstUse();
        } else if (wanted != session.applied.current) {
            sendSettings();
        }
    }

    /** The guard of a call that makes a statement. It leaves a debt that the statement may be able to take along. */
    final void readyToCreate() throws SQLException {
        if (!session.mayOwe() || fare() == null) {
            ready();
        }
    }

    /** What a statement that is made now could take along, or null. */
    final @Nullable Fare fare() throws SQLException {
        requireOn();
        return session.owed == null ? null : session.owed.fareFor(wanted);
    }

    /** Starts a call that may do work in the session. It must be ended with {@link #exit}. */
    final void enter() throws SQLException {
        ready();
        enterReady();
    }

    /** As {@link #enter}, when no setting is pending. */
    final void enterReady() throws SQLException {
        boolean manual = !wanted.autoCommit;
        enterAsIs(manual);
        if (manual) {
            session.beganWork();
        }
    }

    /** Starts a call that neither depends on the settings nor begins a transaction. */
    final void enterAsIs(boolean dirties) throws SQLException {
        if (slot.hitByError || !slot.enter(stamp, dirties)) {
            throw ended();
        }
        if (session.isUntracked()) {
            session.beginOwnCall();
        }
    }

    final void exit(@Nullable Throwable failure) {
        exit(failure, false);
    }

    /**
     * Ends a call. If the stack has no room even for this, the call stays counted, and that alone keeps the connection
     * from being lent again.
     *
     * @param proves whether success means that the server answered
     */
    final void exit(@Nullable Throwable failure, boolean proves) {
        long now = 0;
        try {
            now = session.time.now();
            if (failure != null) {
                failed(failure);
            } else if (proves) {
                slot.provenAt(now);
            }
            if (session.isUntracked()) {
                session.endOwnCall();
                followTransaction();
            }
        } catch (Error e) {
            slot.hitByError = true;
            // The call may still hold the driver's lock. Ending it twice does no harm.
            session.endOwnCall();
            throw e;
        } finally {
            slot.exit(now);
            // Until here the collector must not take the handle for dropped.
            Reference.reachabilityFence(this);
        }
    }

    /** Ends a call that may run while another thread is in the driver. It asks the driver nothing, which could block. */
    final void exitAside(@Nullable Throwable failure) {
        try {
            session.endOwnCall();
            if (failure != null) {
                failed(failure);
            }
        } catch (Error e) {
            slot.hitByError = true;
            throw e;
        } finally {
            slot.exit(session.time.now());
            Reference.reachabilityFence(this);
        }
    }

    /** Acts on what a driver's error means for the connection, and gives the error back untouched. */
    final <E extends Throwable> E failed(E failure) {
        if (Errors.isOrWrapsError(failure)) {
            // The driver may have stopped between a request and its answer, which the next query would then read.
            slot.hitByError = true;
            session.engine.revoke(slot, stamp, CloseCause.ERROR);
        }
        if (!isOn()) {
            return failure;
        }
        ErrorVerdict verdict = failure instanceof SQLException error ? session.judge(error) : ErrorVerdict.DOUBTFUL;
        if (verdict == ErrorVerdict.FATAL) {
            broken();
        } else if (verdict == ErrorVerdict.DOUBTFUL && slot.markDirty(stamp)) {
            session.doubt();
        } else if (verdict == ErrorVerdict.READ_ONLY
                && !Boolean.TRUE.equals(wanted.get(SessionProperty.READ_ONLY))
                && slot.markDirty(stamp)) {
            session.context.failover.writeRefused(session, slot);
        }
        return failure;
    }

    /** Makes a call that keeps the connection from any other borrower while it runs, and that calls for a clean-up. */
    final <R extends @Nullable Object> R counted(SqlCall<R> call) throws SQLException {
        enterAsIs(true);
        Throwable failure = null;
        try {
            return call.run();
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            exit(failure);
        }
    }

    /** Makes a call that the driver usually answers by itself, and so is not counted. */
    final <R extends @Nullable Object> R uncounted(SqlCall<R> call) throws SQLException {
        try {
            return call.run();
        } catch (SQLException | AbstractMethodError e) {
            failed(e);
            throw e;
        } catch (Error e) {
            slot.hitByError = true;
            throw failed(e);
        }
    }

    /** Ends the loan now, since code that finds a connection closed often does not close it. */
    final void broken() {
        // An interrupt closes a virtual thread's socket, which says nothing about the server.
        if (!Thread.currentThread().isInterrupted()) {
            session.engine.suspectAll();
            session.context.raiseAlarm();
        }
        session.engine.revoke(slot, stamp, CloseCause.BROKEN);
    }

    /** For a text that is being prepared. SQLite carries out some pragmas at that point. */
    final void preparing(@Nullable String sql) {
        if (session.actsOnPrepare && sql != null) {
            session.sql.note(this, sql);
        }
    }

    /** From here on the driver, not the handle, knows the settings. Any pending ones must have been sent. */
    final void loseTrack(boolean sessionChanged) {
        if (slot.markDirty(stamp)) {
            session.lostTrack();
            if (sessionChanged) {
                session.changedSession();
            }
        }
    }

    /** Notes that the borrower has a LOB, an array or a stream, whose use may be work in the transaction. */
    final void escaped() {
        if (!session.hasGivenOutValue() && slot.markDirty(stamp)) {
            session.gaveOutValue();
        }
    }

    /** Gives out what a wrapper stands for, or what that in turn unwraps to. */
    final <T> T unwrap(Wrapper wrapper, Wrapper target, Class<T> type) throws SQLException {
        requireOn();
        if (type.isInstance(wrapper)) {
            return type.cast(wrapper);
        }
        ready();
        T raw = uncounted(() -> type.isInstance(target) ? type.cast(target) : target.unwrap(type));
        if (!session.raw.equals(raw)) {
            unwrapped();
        } else if (slot.markDirty(stamp)) {
            session.gaveOutConnection(session.dialect, session.raw);
        }
        return raw;
    }

    /** Notes that the borrower has an object of the driver's, with which it can do anything unseen. */
    final void unwrapped() {
        loseTrack(false);
        session.gaveOutDriverObject();
    }

    final boolean isWrapperFor(Wrapper wrapper, Wrapper target, Class<?> type) throws SQLException {
        requireOn();
        return type.isInstance(wrapper) || type.isInstance(target) || uncounted(() -> target.isWrapperFor(type));
    }

    final SQLException ended() {
        if (slot.hitByError) {
            // The thread that met the Error may have had no stack left to do this.
            session.engine.revoke(slot, stamp, CloseCause.ERROR);
        }
        return stamp == NO_LOAN
                ? new SQLException("The statement is closed", "55000")
                : Errors.closed(slot.revokedBecause(stamp));
    }

    /** Clears the warnings last, since neither the last borrower's nor those of the pool's own calls are this one's. */
    private void firstUse() throws SQLException {
        if (session.requestBoundaries) {
            beginRequest();
        }
        used = true;
        if (session.diagnostics != null) {
            session.diagnostics.beganLoan();
        }
        if (wanted != session.applied.current) {
            sendSettings();
        }
        try {
            session.raw.clearWarnings();
        } catch (SQLException e) {
            throw failed(e);
        } catch (Error e) {
            slot.hitByError = true;
            throw failed(e);
        }
    }

    /** Nothing more may run on a connection that could not pay, since the last borrower's variables may still be set. */
    private void payDebt() throws SQLException {
        try {
            counted(() -> {
                session.payDebt();
                return true;
            });
        } catch (SQLException | RuntimeException e) {
            session.engine.revoke(slot, stamp, CloseCause.BROKEN);
            throw e;
        }
    }

    /** At the first use and not at the borrow, because a driver may stall in it and a borrow has a deadline. */
    private void beginRequest() throws SQLException {
        counted(() -> {
            session.raw.beginRequest();
            session.applied.current = session.applied.current.withAutoCommit(session.raw.getAutoCommit());
            return true;
        });
    }

    /** If this fails halfway, nobody knows which settings the connection has, so it is not lent again. */
    private void sendSettings() throws SQLException {
        counted(() -> {
            try {
                session.applied.changeTo(wanted);
                return true;
            } catch (SQLException | RuntimeException | AbstractMethodError e) {
                session.engine.closeWhenFree(slot, CloseCause.NOT_RESET);
                throw e;
            }
        });
    }

    /** Under auto-commit only the driver can tell whether SQL has left a transaction open. */
    private void followTransaction() {
        if (!isOn()) {
            return;
        }
        if (wanted.autoCommit && session.dialect.isKnownInTransaction(session.raw)) {
            session.beganWork();
        } else if (wanted.autoCommit) {
            session.endedWork();
        }
    }
}

package dev.cistern.internal.handle;

import dev.cistern.ConnectionHook;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.observe.StatementFeatures;
import dev.cistern.internal.session.BorrowerSettings;
import dev.cistern.internal.session.OpenCursors;
import dev.cistern.internal.session.OwedWork.Fare;
import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionContext;
import dev.cistern.pool.CloseCause;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.sql.CallableStatement;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.util.Objects;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** The connection that a borrower gets. Closing it ends the loan. It has to stay within 48 bytes. */
public final class ConnectionHandle extends ForwardingConnection {
    private static final VarHandle MORE_CHILDREN;

    static {
        try {
            MORE_CHILDREN =
                    MethodHandles.lookup().findVarHandle(ConnectionHandle.class, "moreChildren", OpenChildren.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    /** Most loans have one child open at a time, which then costs no collection. Only the home thread writes this. */
    private @Nullable Child child;

    private @Nullable OpenChildren moreChildren;

    /** Whether every return has work to do, so that the one-step release need not be tried. */
    private boolean returnsSlowly;

    private ConnectionHandle(Session session, Slot<Session> slot, long stamp, BorrowerSettings wanted, Object token) {
        super(session, slot, stamp, wanted, token);
    }

    /** A caller whose stack may overflow on the way in must mark the slot, or nobody would ever return it. */
    public static ConnectionHandle lend(Slot<Session> slot) {
        Session session = slot.item();
        BorrowerSettings defaults = session.defaults;
        long stamp = slot.ownStamp();
        Object token = slot.takeToken();
        ConnectionHandle handle = new ConnectionHandle(session, slot, stamp, defaults, token);
        if (session.cleansEveryLoan) {
            handle.returnsSlowly = true;
        }
        return handle;
    }

    /** A handle to the same session that no loan will ever match. */
    ConnectionHandle deadTwin() {
        return new ConnectionHandle(session, slot, NO_LOAN, wanted, this);
    }

    /** Moves the loan, with its duty to close what is open, to a handle with the slot's new stamp. */
    ConnectionHandle successor(long newStamp) {
        ConnectionHandle next = new ConnectionHandle(session, slot, newStamp, wanted, Objects.requireNonNull(token));
        token = null;
        next.used = used;
        next.ranPlainSql = ranPlainSql;
        next.child = child;
        next.moreChildren = moreChildren;
        next.returnsSlowly = true;
        return next;
    }

    /** Lends the calling thread a connection that is kept for it because of a lock, if there is one for this user. */
    public static @Nullable ConnectionHandle lendKept(SessionContext context, @Nullable Object user) {
        while (context.kept.take(user) instanceof ConnectionHandle waiting) {
            try {
                if (context.engine.relend(waiting.slot, waiting.stamp)) {
                    ConnectionHandle next = waiting.successor(waiting.slot.stamp());
                    next.wanted = waiting.session.defaults;
                    next.used = false;
                    return next;
                }
            } catch (Error e) {
                waiting.slot.hitByError = true;
                throw e;
            }
        }
        return null;
    }

    /** If the hook refuses the connection, or finds it dead, it is retired. If it throws, the loan just ends. */
    public boolean passes(ConnectionHook hook) throws SQLException {
        try {
            if (isOn() && hook.onBorrow(this) && isOn()) {
                session.sql.borrowHookRan(this);
                return true;
            }
            session.engine.revoke(slot, stamp, CloseCause.EVICTED);
            return false;
        } catch (SQLException | RuntimeException | Error e) {
            if (slot.revokedBecause(stamp) == CloseCause.BROKEN) {
                return false;
            }
            SlowReturn.run(this, null);
            throw e;
        }
    }

    @Override
    public void close() {
        Object held = token;
        if (held == null) {
            return;
        }
        try {
            if (!returnsSlowly
                    && !slot.hitByError
                    && !hasOpenChildren()
                    && session.engine.tryRelease(slot, stamp, held)) {
                token = null;
            } else {
                SlowReturn.run(this, session.context.hook);
            }
        } catch (Error e) {
            slot.unfinishedReturn = stamp;
            throw e;
        }
    }

    /** For a handle that no borrower ever saw, which the return hook need not hear of. */
    public void closeUnused() {
        SlowReturn.run(this, null);
    }

    @Override
    public boolean isClosed() throws SQLException {
        if (!isOn()) {
            return true;
        }
        if (uncounted(session.raw::isClosed)) {
            brokenOrClosedByBorrower();
        }
        return !isOn();
    }

    /** No limit, which health checks like to ask for, is taken as {@code validationTimeout}. */
    @Override
    public boolean isValid(int seconds) throws SQLException {
        if (seconds < 0) {
            throw new SQLException("The timeout cannot be negative: " + seconds, "22023");
        }
        if (slot.hitByError || !slot.enter(stamp, false)) {
            return false;
        }
        Throwable failure = null;
        boolean valid = false;
        try {
            int limit = seconds > 0
                    ? seconds
                    : PoolTime.ceilSeconds(session.engine.limits().validationTimeout());
            valid = paysDebt() && session.raw.isValid(limit);
            mayHaveBegunWork();
            if (!valid) {
                brokenOrClosedByBorrower();
            }
            return valid;
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            exit(failure, valid);
        }
    }

    /** The driver's abort runs on one of the pool's threads, which keeps the place under the cap until it is done. */
    @Override
    public void abort(@Nullable Executor executor) throws SQLException {
        if (executor == null && isOn()) {
            throw new SQLException("The executor cannot be null", "22023");
        }
        session.engine.revoke(slot, stamp, CloseCause.ABORTED);
    }

    @Override
    public void commit() throws SQLException {
        endTransaction(true);
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction(false);
    }

    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        requireOn();
        return used && !session.mayOwe() ? this.<@Nullable SQLWarning>uncounted(session.raw::getWarnings) : null;
    }

    @Override
    public void clearWarnings() throws SQLException {
        requireOn();
        if (used && !session.mayOwe()) {
            uncounted(() -> {
                session.raw.clearWarnings();
                return true;
            });
        }
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        requireOn();
        return new MetaDataHandle(this, uncounted(session.raw::getMetaData));
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        requireOn();
        T watched = type.isInstance(this) ? null : WatchedConnection.of(this, type);
        return watched != null ? watched : unwrap(this, session.raw, type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return isWrapperFor(this, session.raw, type);
    }

    /** Leaves out the driver's own text, which may hold the URL. */
    @Override
    public String toString() {
        return "Connection #" + slot.id() + " of pool '" + session.engine.name() + "'" + (isOn() ? "" : " (closed)");
    }

    @Override
    boolean hasOpenChildren() {
        Child first = child;
        OpenChildren more = moreChildren;
        return (first != null && !first.closed) || (more != null && more.anyOpen());
    }

    @Override
    Statement statement(Statement raw) throws SQLException {
        return track(new StatementHandle(this, session.mayOwe() ? carrying(raw, null) : raw));
    }

    @Override
    PreparedStatement prepared(PreparedStatement made, @Nullable String sql) throws SQLException {
        PreparedStatement raw = session.mayOwe() ? (PreparedStatement) carrying(made, sql) : made;
        mayHaveBegunWork();
        PreparedStatementHandle statement = new PreparedStatementHandle(this, raw);
        statement.preparedSql = sql;
        return track(statement);
    }

    @Override
    CallableStatement callable(CallableStatement raw, @Nullable String sql) {
        mayHaveBegunWork();
        CallableStatementHandle statement = new CallableStatementHandle(this, raw);
        statement.preparedSql = sql;
        return track(statement);
    }

    /** Gives a statement that takes the connection's debt along. If it cannot, the debt is paid now. */
    private Statement carrying(Statement raw, @Nullable String preparedSql) throws SQLException {
        Fare fare = fare();
        if (fare != null && !(raw instanceof PreparedStatement)) {
            return new CarryingStatement(this, fare, raw);
        }
        if (fare != null && preparedSql != null && CarryingStatement.canCarry(session, preparedSql)) {
            return new CarryingPreparedStatement(this, fare, (PreparedStatement) raw, preparedSql);
        }
        ready();
        return raw;
    }

    private boolean paysDebt() {
        try {
            session.payDebt();
            return true;
        } catch (SQLException e) {
            return false;
        }
    }

    /** Firebird's driver, for one, begins a transaction to prepare a statement, and DuckDB's to check the connection. */
    private void mayHaveBegunWork() {
        if (!wanted.autoCommit && !session.isInTransaction() && !session.applied.defers && slot.markDirty(stamp)) {
            session.beganWork();
        }
    }

    /** Has a child closed at the end of the loan, if the borrower does not close it. */
    <C extends Child> C track(C added) {
        OpenCursors cursors = session.cursors;
        if (cursors != null) {
            cursors.add(added.target());
        }
        Child first = child;
        if ((first == null || first.closed) && slot.isHomeThread()) {
            child = added;
        } else {
            trackAnother(added);
        }
        if (!slot.seemsLentAs(stamp)) {
            closeLate(added);
        }
        return added;
    }

    /** Another thread ended the loan while the driver was making this child, so the clean-up has missed it. */
    private void closeLate(Child missed) {
        try {
            missed.closeTarget();
        } catch (SQLException e) {
            session.engine.closeWhenFree(slot, CloseCause.NOT_RESET);
        }
    }

    /** Reads the field once, as a close from another thread may clear it. */
    private void trackAnother(Child added) {
        OpenChildren more = (OpenChildren) MORE_CHILDREN.getAcquire(this);
        if (more == null) {
            OpenChildren made = new OpenChildren();
            more = Objects.requireNonNullElse((OpenChildren) MORE_CHILDREN.compareAndExchange(this, null, made), made);
        }
        added.placeNumber = more.add(added.target()) + 1;
    }

    void untrack(Child closed) {
        OpenChildren more = moreChildren;
        if (more != null) {
            more.remove(closed.placeNumber - 1, closed.target());
        }
    }

    private void endTransaction(boolean commit) throws SQLException {
        if (session.mayOwe() && !wanted.autoCommit && !session.isUntracked()) {
            // Nothing has run since the transaction whose end is owed.
            requireOn();
            return;
        }
        ready();
        StatementFeatures features = session.context.features;
        long startedAt = features == null ? 0 : features.startTiming();
        enterAsIs(false);
        Throwable failure = null;
        boolean proves = false;
        try {
            // With nothing open on the server, some drivers answer by themselves.
            proves = session.isInTransaction() && session.dialect.isKnownInTransaction(session.raw);
            if (session.owed != null && !hasOpenChildren() && session.owed.endTransaction(commit)) {
                proves = !session.mayOwe();
            } else if (commit) {
                session.raw.commit();
            } else {
                session.raw.rollback();
            }
            session.endedWork();
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            exit(failure, proves);
            if (features != null) {
                features.executed(slot.id(), session.texts, commit ? "COMMIT" : "ROLLBACK", startedAt, failure);
            }
        }
    }

    /** A borrower who closes the unwrapped connection casts no doubt on the others. */
    private void brokenOrClosedByBorrower() {
        if (session.isUnwrapped()) {
            session.engine.revoke(slot, stamp, CloseCause.BROKEN);
        } else {
            broken();
        }
    }

    void closeChildren() throws SQLException {
        OpenChildren more = moreChildren;
        if (more != null) {
            more.closeAll();
        }
        Child first = child;
        if (first != null && !first.closed) {
            first.closeTarget();
        }
        child = null;
        moreChildren = null;
    }
}

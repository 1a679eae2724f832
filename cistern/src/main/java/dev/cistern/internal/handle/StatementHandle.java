package dev.cistern.internal.handle;

import dev.cistern.internal.session.Session;
import dev.cistern.internal.session.SessionDiagnostics;
import dev.cistern.internal.session.SessionProperty;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement of an ordinary connection handle, and the base of the generated prepared and callable statements. */
public class StatementHandle extends ForwardingStatement {
    /** Null while no statement feature is on. */
    @Nullable
    StatementTracker tracker;

    /** Null for a plain statement. */
    @Nullable
    String preparedSql;

    private boolean closesOnCompletion;

    /** Whether the latest execution was of a text that {@link LoanSql} follows. */
    private boolean ranNotableSql;

    /** The {@link SessionDiagnostics} answers that the texts in the batch will leave. */
    private byte batchAnswers;

    StatementHandle(ConnectionHandle loan, Statement target) {
        super(loan, target);
    }

    @Override
    public final Connection getConnection() throws SQLException {
        loan.requireOn();
        return loan;
    }

    @Override
    public final void close() throws SQLException {
        if (tracker == null || !recycle(tracker)) {
            closeOnce();
        }
    }

    @Override
    public final boolean isClosed() throws SQLException {
        return closed || !loan.isOn() || super.isClosed();
    }

    @Override
    public final void closeOnCompletion() throws SQLException {
        super.closeOnCompletion();
        closesOnCompletion = true;
        spoil();
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        if (loan.session.dialect.sharesQueryTimeout()) {
            loan.expectChange(SessionProperty.QUERY_TIMEOUT);
        }
        super.setQueryTimeout(seconds);
    }

    /**
     * Counts as a call of the loan, so that the cancel cannot land on the next borrower's query. It sends no pending
     * setting.
     */
    @Override
    public final void cancel() throws SQLException {
        loan.enterAsIs(false);
        Throwable failure = null;
        try {
            target().cancel();
        } catch (SQLException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            loan.exitAside(failure);
        }
    }

    @Override
    public final void addBatch(String given) throws SQLException {
        loan.requireOn();
        String sql = tracker == null ? given : tracker.batched(given);
        if (sql != null) {
            // The pool does not keep a batch's texts, so each is taken as run when it is added.
            announce(loan, sql, batchAnswers);
            announceOutcome(false, true);
        }
        super.addBatch(sql);
        SessionDiagnostics diagnostics = loan.session.diagnostics;
        if (diagnostics != null && sql != null) {
            batchAnswers = (byte) (batchAnswers | diagnostics.replacedBy(sql));
        }
    }

    @Override
    public final void clearBatch() throws SQLException {
        super.clearBatch();
        batchAnswers = 0;
        if (tracker != null) {
            tracker.batchCleared();
        }
    }

    @Override
    final void requireOwnOutcome() throws SQLException {
        loan.requireOn();
        if (tracker != null && tracker.holdsAnothersOutcome()) {
            throw new SQLException("The statement has not been executed", "55000");
        }
    }

    @Override
    public final void setCursorName(String name) throws SQLException {
        spoil();
        super.setCursorName(name);
    }

    @Override
    public final void setEscapeProcessing(boolean enable) throws SQLException {
        spoil();
        super.setEscapeProcessing(enable);
    }

    @Override
    public final void setPoolable(boolean poolable) throws SQLException {
        if (!poolable) {
            spoil();
        }
        super.setPoolable(poolable);
    }

    @Override
    final @Nullable String beginExecution(@Nullable String given) throws SQLException {
        ConnectionHandle handle = loan;
        Session session = handle.session;
        Statement raw = target();
        String sql = tracker == null ? given : tracker.beforeExecution(given);
        String text = sql != null ? sql : preparedSql;
        ranNotableSql = false;
        if (text != null) {
            announce(handle, text, 0);
        }
        // No setting is pending: they were sent when the statement was made, and are sent at once while it is open.
        handle.enterReady();
        session.beganExecution(raw, text, handle.stamp);
        return sql;
    }

    @Override
    final void beginBatch() throws SQLException {
        if (tracker != null) {
            tracker.beforeBatch();
        }
        if (loan.session.owed != null && !loan.wanted.autoCommit) {
            // Its texts may have been added in an earlier transaction.
            loan.session.didMoreThanRead();
        }
        beginExecution(null);
        if (loan.session.diagnostics != null) {
            loan.session.diagnostics.beganBatch(batchAnswers);
            batchAnswers = 0;
        }
        if (ranNotableSql) {
            loan.session.sql.beganBatch();
        }
    }

    @Override
    final void endExecution(@Nullable Throwable failure, boolean sentAnything) {
        loan.session.endedExecution();
        loan.exit(failure, sentAnything);
        SessionDiagnostics diagnostics = loan.session.diagnostics;
        if (diagnostics != null && (sentAnything || failure != null) && loan.isOn()) {
            diagnostics.afterExecution(failure);
        }
        announceOutcome(true, failure == null);
        if (tracker != null) {
            tracker.afterExecution(loan, failure);
        }
    }

    private void announce(ConnectionHandle handle, String sql, int answered) throws SQLException {
        ranNotableSql =
                !handle.session.impacts.isKnownPlain(sql) && handle.session.sql.beforeExecution(handle, sql, answered);
        if (!ranNotableSql) {
            handle.ranPlainSql = true;
            Session session = handle.session;
            if (session.owed != null && !handle.wanted.autoCommit && !session.impacts.isPlainQuery(sql)) {
                session.didMoreThanRead();
            }
        }
    }

    private void announceOutcome(boolean ran, boolean succeeded) {
        if (ranNotableSql && loan.isOn()) {
            loan.session.sql.afterExecution(loan, ran ? target() : null, succeeded);
        }
    }

    @Override
    final void closeTarget() throws SQLException {
        target().close();
    }

    @Override
    final @Nullable ResultSet results(@Nullable ResultSet raw) {
        if (raw == null) {
            return null;
        }
        ResultSetHandle result = ranNotableSql && loan.session.sql.locks.awaitsAnswer()
                ? new LockAnswer(loan, this, raw)
                : tracker != null ? tracker.wrap(this, raw) : new ResultSetHandle(loan, this, raw);
        if (tracker != null) {
            tracker.gave(result);
        }
        return result;
    }

    /**
     * Notes whether the driver has closed this statement with its result. It would otherwise stay tracked until the
     * loan ends.
     */
    final void resultClosed() throws SQLException {
        // Only the driver is asked: a loan that another thread is ending has yet to close its statements.
        if (closesOnCompletion && !closed && loan.isOn() && loan.uncounted(target()::isClosed)) {
            markClosed();
        }
    }

    private void spoil() {
        if (tracker != null) {
            tracker.spoil();
        }
    }

    /**
     * Puts the driver's statement back in the cache, and says whether that worked. Since the driver's statement stays
     * open, this wrapper is then tied to a loan that has ended, which makes all its methods fail.
     */
    private boolean recycle(StatementTracker tracking) {
        ConnectionHandle handle = loan;
        if (!tracking.isCached() || handle.slot.isInCall() || !handle.slot.enter(handle.stamp, false)) {
            return false;
        }
        Throwable failure = null;
        try {
            ConnectionHandle dead = handle.deadTwin();
            if (tracking.recycle(handle, dead)) {
                markClosed();
                loan = dead;
            }
        } catch (SQLException | RuntimeException e) {
            failure = e;
        } catch (Error e) {
            failure = e;
            throw e;
        } finally {
            handle.exit(failure);
        }
        return closed;
    }
}

package dev.cistern.internal.jdbc;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A statement of a borrower's, and the base of the generated prepared and callable ones. */
public class StatementHandle extends ForwardingStatement {
    private @Nullable ResultSetHandle latest;
    private boolean closesOnCompletion;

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
        closeOnce();
    }

    @Override
    public final boolean isClosed() throws SQLException {
        return closed || !loan.isOn() || super.isClosed();
    }

    @Override
    public final void closeOnCompletion() throws SQLException {
        super.closeOnCompletion();
        closesOnCompletion = true;
    }

    @Override
    public final void setQueryTimeout(int seconds) throws SQLException {
        if (loan.session.dialect.sharesQueryTimeout()) {
            loan.expectChange(SessionProperty.QUERY_TIMEOUT);
        }
        super.setQueryTimeout(seconds);
    }

    /** As a call, so that it cannot land on the next borrower's query. It waits for no pending setting. */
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
    final void beginExecution(@Nullable String sql) throws SQLException {
        ConnectionHandle handle = loan;
        Session session = handle.session;
        Statement raw = target();
        // No setting is pending: they were sent when the statement was made, and are sent at once while it is open.
        handle.enterReady();
        handle.note(sql);
        session.running = raw;
    }

    @Override
    final void endExecution(@Nullable Throwable failure) {
        loan.session.running = null;
        loan.exit(failure, true);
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
        ResultSetHandle wrapped = latest;
        if (wrapped == null || wrapped.target() != raw || wrapped.closed) {
            wrapped = new ResultSetHandle(loan, this, raw);
            latest = wrapped;
        }
        return wrapped;
    }

    /** A query's result is always a new one. */
    @Override
    final @Nullable ResultSet queried(@Nullable ResultSet raw) {
        return raw == null ? null : new ResultSetHandle(loan, this, raw);
    }

    /** The driver may have closed the statement with it, which would otherwise stay tracked to the end of the loan. */
    final void resultClosed() throws SQLException {
        if (closesOnCompletion && isClosed()) {
            closed = true;
        }
    }
}

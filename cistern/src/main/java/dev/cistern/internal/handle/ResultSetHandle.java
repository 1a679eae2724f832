package dev.cistern.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result set of an ordinary connection handle. */
public class ResultSetHandle extends ForwardingResultSet {
    private @Nullable StatementHandle statement;

    ResultSetHandle(ConnectionHandle loan, @Nullable StatementHandle statement, ResultSet target) {
        super(loan, target);
        this.statement = statement;
    }

    /**
     * Wraps a cursor or the rows of metadata. No statement of the borrower's will close those, so the handle tracks
     * them.
     */
    static ResultSetHandle ownedByConnection(ConnectionHandle loan, ResultSet raw) {
        return loan.track(new ResultSetHandle(loan, null, raw));
    }

    /**
     * If the pool limits idle loans, each row counts as a call, so that reading a long result is not taken for
     * idleness.
     */
    @Override
    public boolean next() throws SQLException {
        if (loan.session.engine.watchesActivity()) {
            return nextAsCall();
        }
        boolean more = super.next();
        loan.slot.heldBy(Thread.currentThread());
        return more;
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        Statement raw = super.getStatement();
        if (statement == null && raw != null) {
            statement = new StatementHandle(loan, raw);
        }
        return statement;
    }

    @Override
    public void close() throws SQLException {
        closeOnce();
        if (statement != null) {
            statement.resultClosed();
        }
    }

    @Override
    public boolean isClosed() throws SQLException {
        return closed || !loan.isOn() || super.isClosed();
    }

    @Override
    void closeTarget() throws SQLException {
        target().close();
    }

    private boolean nextAsCall() throws SQLException {
        loan.enterAsIs(false);
        try {
            return super.next();
        } finally {
            loan.exitAside(null);
        }
    }
}

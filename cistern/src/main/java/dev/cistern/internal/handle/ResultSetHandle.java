package dev.cistern.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A result of a borrower's. */
public class ResultSetHandle extends ForwardingResultSet {
    private @Nullable StatementHandle statement;

    ResultSetHandle(ConnectionHandle loan, @Nullable StatementHandle statement, ResultSet target) {
        super(loan, target);
        this.statement = statement;
    }

    /** For metadata and cursors, which no statement of the borrower's will close. */
    static ResultSetHandle ownedByConnection(ConnectionHandle loan, ResultSet raw) {
        return loan.track(new ResultSetHandle(loan, null, raw));
    }

    /** Reading a long result is activity, which only the limits on idle loans need to know. */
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

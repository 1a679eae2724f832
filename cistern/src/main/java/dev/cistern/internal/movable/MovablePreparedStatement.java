package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.DelegatingPreparedStatement;
import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A movable handle's prepared statement. It is prepared anew, with its parameters and batch, wherever it executes. */
public class MovablePreparedStatement extends MovableStatement implements DelegatingPreparedStatement {
    MovablePreparedStatement(MovableConnection connection, StatementReplay replay) {
        super(connection, replay);
    }

    @Override
    public final void clearParameters() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).clearParameters(), false);
        replay.clearParameters();
    }

    @Override
    public final void addBatch() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).addBatch(), false);
        replay.addRow();
    }
}

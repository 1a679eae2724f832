package dev.cistern.internal.lease;

import java.sql.PreparedStatement;
import java.sql.SQLException;

/** A movable handle's prepared statement. It is prepared anew, with its parameters and batch, wherever it executes. */
public class VirtualPreparedStatement extends ForwardingVirtualPreparedStatement {
    VirtualPreparedStatement(VirtualConnection connection, Recipe recipe) {
        super(connection, recipe);
    }

    @Override
    public final void clearParameters() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).clearParameters(), false);
        recipe.clearParameters();
    }

    @Override
    public final void addBatch() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).addBatch(), false);
        recipe.addRow();
    }
}

package dev.cistern.internal.lease;

import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;

/** A movable handle's prepared statement. It is prepared anew, with its parameters and batch, wherever it executes. */
public class VirtualPreparedStatement extends ForwardingVirtualPreparedStatement {
    VirtualPreparedStatement(VirtualConnection connection, Recipe recipe) {
        super(connection, recipe);
    }

    @Override
    public final void clearParameters() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).clearParameters(), false);
        // Registrations of out parameters stay, as they do in a driver.
        recipe.parameters.keySet().removeIf(name -> !(name instanceof List));
    }

    @Override
    public final void addBatch() throws SQLException {
        apply(physical -> ((PreparedStatement) physical).addBatch(), false);
        List<Step> row = List.copyOf(recipe.parameters.values());
        recipe.batch.add(physical -> {
            ((PreparedStatement) physical).clearParameters();
            for (Step parameter : row) {
                parameter.on(physical);
            }
            ((PreparedStatement) physical).addBatch();
        });
    }
}

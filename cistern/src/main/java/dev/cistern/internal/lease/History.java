package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.sql.Footprint;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Refuses SQL that asks its session about earlier statements, when those may have been another borrower's. */
final class History {
    private @Nullable Physical lastOn;

    /** Where the latest statement that may have generated a key was sent. */
    private @Nullable Physical triedOn;

    /** Where one last ran to its end. One that fails leaves the session's earlier key in place. */
    private @Nullable Physical generatedOn;

    private boolean generatedElsewhere;
    private boolean lastGenerates;

    /** @param shared whether other handles' statements on this connection are the same transaction's */
    void record(Physical on, Footprint footprint, boolean shared) throws SQLException {
        boolean follows = lastOn == on || (shared && lastOn == null);
        if ((footprint.asksPrevious() && !follows) || (footprint.asksKey() && !ownsKeys(on, shared))) {
            throw new SQLException(
                    "This SQL asks about an earlier statement, whose connection has gone back to the pool. Ask in the same transaction, straight after that statement, or use getGeneratedKeys",
                    "55000");
        }
        lastGenerates = footprint.generates();
        if (lastGenerates) {
            generatedElsewhere |= triedOn != null && triedOn != on;
            triedOn = on;
        }
        lastOn = on;
    }

    void succeeded() {
        if (lastGenerates) {
            generatedOn = triedOn;
        }
    }

    /**
     * SQL does not show whether an insert drew a key, or from which sequence, so after an insert on another connection
     * the question may be about that one. A global transaction cannot pin, so there the latest insert is taken as meant.
     */
    private boolean ownsKeys(Physical on, boolean shared) {
        return generatedOn == on ? shared || !generatedElsewhere : shared && triedOn == null;
    }
}

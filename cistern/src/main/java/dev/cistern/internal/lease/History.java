package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.sql.Footprint;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Refuses SQL that asks its session about earlier statements, when those may have been another borrower's. */
final class History {
    private @Nullable Physical lastOn;
    private @Nullable Physical wroteOn;
    private boolean wroteElsewhere;
    private boolean lastGenerated;

    /** @param shared whether other handles' statements on this connection are the same transaction's */
    void record(Physical on, Footprint footprint, boolean shared) throws SQLException {
        boolean follows = lastOn == on || (shared && lastOn == null);
        boolean ownsKeys = wroteOn == on ? !wroteElsewhere || (follows && lastGenerated) : shared && wroteOn == null;
        if ((footprint.asksPrevious() && !follows) || (footprint.asksKey() && !ownsKeys)) {
            throw new SQLException(
                    "This SQL asks about an earlier statement, whose connection has gone back to the pool. Ask in the same transaction, straight after that statement, or use getGeneratedKeys",
                    "55000");
        }
        if (footprint.writes()) {
            wroteElsewhere |= wroteOn != null && wroteOn != on;
            wroteOn = on;
            lastGenerated = footprint.generates();
        }
        lastOn = on;
    }
}

package dev.cistern.internal.movable;

import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The driver's answers about a statement's last execution, for the time when its physical statement has gone. */
final class OutcomeCopy {
    int count = -1;
    long largeCount = -1;

    /** Whether the driver has been asked for the present result's count. Oracle's gives it once, and then -1. */
    boolean hasCount;

    /** Whether the present result stayed behind unread, as when a global transaction has ended. */
    boolean lostResult;

    @Nullable
    SQLWarning warnings;

    void copyCount(Statement physical) throws SQLException {
        if (hasCount) {
            return;
        }
        count = physical.getUpdateCount();
        // Older drivers lack the large count, so it is asked for only where the small one shows an overflow.
        long large = count < -1 || count == Integer.MAX_VALUE ? physical.getLargeUpdateCount() : -1;
        largeCount = large != -1 ? large : count;
        hasCount = true;
    }

    void passResult() {
        lostResult = false;
        count = -1;
        largeCount = -1;
    }
}

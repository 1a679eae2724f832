package dev.cistern.internal.session;

import dev.cistern.internal.dialect.SessionTracking;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Learns from the server's answers whether code that the account may not read has changed one session. */
final class HiddenCodeTracker {
    /** True on MySQL, where any write may fire a trigger. MariaDB lists those that the account may not read. */
    final boolean triggersAreUnlisted;

    private final SessionTracking tracking;
    private String running = "";

    HiddenCodeTracker(SessionTracking tracking, boolean triggersAreUnlisted) {
        this.tracking = tracking;
        this.triggersAreUnlisted = triggersAreUnlisted;
    }

    void beforeExecution(String sql) throws SQLException {
        tracking.clear();
        running = sql;
    }

    /** The text that has just run, if it changed the session or that cannot be found out. */
    @Nullable
    String afterExecution(CurrentLoan loan, boolean succeeded) {
        if (!succeeded && !triggersAreUnlisted) {
            // MariaDB drops its note at an error, and this text is known to reach hidden code.
            return running;
        }
        try {
            if (!succeeded && !tracking.sawChange()) {
                loan.call(() -> {
                    tracking.fetchNote();
                    return true;
                });
            }
            return tracking.sawChange() ? running : null;
        } catch (SQLException | RuntimeException e) {
            return running;
        }
    }
}

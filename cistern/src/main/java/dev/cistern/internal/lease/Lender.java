package dev.cistern.internal.lease;

import dev.cistern.Credentials;
import dev.cistern.internal.jdbc.Physical;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Where a movable handle gets its physical connections. */
public interface Lender {
    /**
     * Borrows one, as {@code getConnection} does.
     *
     * @param user null for the pool's own
     * @param readOnly whether the handle has asked for read-only
     */
    Physical lend(@Nullable Credentials user, boolean readOnly, long timeout) throws SQLException;

    /** Throws as a borrow would if the pool is closed. */
    void requireOpen() throws SQLException;
}

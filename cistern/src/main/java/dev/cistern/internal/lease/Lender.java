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
     * @param readOnly whether a replica would do
     */
    Physical lend(@Nullable Credentials user, boolean readOnly, long timeout) throws SQLException;

    /** Whether the read-only wish decides where a connection comes from, so that a handle should take one late. */
    default boolean routes() {
        return false;
    }

    /** Whether a connection that was lent for reading will do for writing too. */
    default boolean takesWrites(Physical physical) {
        return true;
    }

    /** Whether another host has become a primary since this connection was lent, instead of its own or beside it. */
    default boolean isSuperseded(Physical physical) {
        return false;
    }

    /** Throws as a borrow would if the pool is closed. */
    void requireOpen() throws SQLException;
}

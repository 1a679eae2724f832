package dev.cistern.internal.movable;

import dev.cistern.Credentials;
import dev.cistern.internal.handle.BorrowedSession;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Where a movable handle gets its physical connections. */
public interface Lender {
    /**
     * Borrows a connection, as {@code getConnection} does.
     *
     * @param user null for the pool's own
     * @param readOnly whether a replica would do
     */
    BorrowedSession lend(@Nullable Credentials user, boolean readOnly, long timeout) throws SQLException;

    /**
     * Whether this lender chooses among several hosts. Only then are {@link #takesWrites} and {@link #isSuperseded}
     * asked.
     */
    default boolean routes() {
        return false;
    }

    /** Whether a connection that was lent for reading will do for writing too. */
    default boolean takesWrites(BorrowedSession borrowed) {
        return true;
    }

    /**
     * Whether a call must be kept from this connection, because another host has become a primary instead of its own or
     * beside it.
     *
     * @param readOnly whether the handle is read-only
     * @param writes whether the call is seen to be more than a query
     */
    default boolean isSuperseded(BorrowedSession borrowed, boolean readOnly, boolean writes) {
        return false;
    }

    /** The key under which this user's connections are pooled, or null for the pool's own user. */
    @Nullable
    Credentials keyOf(@Nullable String username, @Nullable String password) throws SQLException;

    /** Throws as a borrow would if the pool is closed. */
    void requireOpen() throws SQLException;
}

package dev.cistern.internal.spi;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A transaction manager, as handles see it. Every call is about the calling thread's transaction. */
public interface Coordinator {
    /** Whether there is one. Throws if there is one in which no more work may be done. */
    boolean isInTransaction() throws SQLException;

    /**
     * The connection that the transaction holds for this handle's user, which the coordinator owns and gives back.
     *
     * @param enlist whether to start a branch, on {@link Participant#surrender}'s connection, if there is none yet
     * @return null if there is no transaction, or no branch and none was asked for
     */
    @Nullable
    Enlistment branch(Participant handle, boolean enlist) throws SQLException;

    /** Whether the pool has to open {@code XAConnection}s. */
    default boolean usesXa() {
        return false;
    }

    default void poolClosed() {}
}

package dev.cistern.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;

/** The part of a {@link Dialect} that says how a driver treats XA branches. */
public interface XaRules {
    /** The auto-commit mode that the driver should be in when an XA branch starts. */
    default boolean autoCommitForBranch() {
        return true;
    }

    /** Runs once an XA branch has started on a read-only connection. */
    default void enforceReadOnlyBranch(Connection raw) throws SQLException {}

    /** Whether a branch that votes {@code XA_RDONLY} has been prepared all the same, and so has to be finished. */
    default boolean preparesReadOnlyBranches() {
        return false;
    }
}

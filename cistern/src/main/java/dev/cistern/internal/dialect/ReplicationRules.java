package dev.cistern.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Dialect} that asks a server for its role and its progress. */
public interface ReplicationRules {
    /** A query whose one value says whether the server refuses all writes, or null if there is none. */
    default @Nullable String readOnlyQuery() {
        return null;
    }

    /**
     * How far a primary has written its replication log, or a replica has applied it, as a number that only grows. Null
     * if the server cannot say.
     */
    default @Nullable Long replicationPosition(Connection connection) throws SQLException {
        return null;
    }
}

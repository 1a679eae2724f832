package dev.cistern.testkit.server;

import java.sql.SQLException;

/** A server that can take part in real, asynchronous replication. None of this is for a shared one. */
public interface ReplicatedServer extends DatabaseServer {
    /** Starts a replica of this server, with the same logins. It is the caller's to close. */
    ReplicatedServer launchReplica() throws SQLException;

    /** Makes this replica a primary, and returns once it accepts writes. */
    void promote() throws SQLException;

    /** Has this replica replicate from another server. */
    void follow(ReplicatedServer primary) throws SQLException;

    /** Stops or resumes this replica's applying of what it receives. */
    void setApplying(boolean applying) throws SQLException;
}

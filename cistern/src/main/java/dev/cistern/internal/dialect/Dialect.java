package dev.cistern.internal.dialect;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import java.sql.Statement;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What the pool assumes of a database that it does not know. Subclasses say where theirs differs. Stateless. */
public class Dialect {
    /** Where a database's data lives. */
    public enum Storage {
        /** On a server, which keeps it with or without connections. */
        DURABLE,
        /** In files that this process opens, or not known. Temporary tables and the like go with the last connection. */
        LOCAL,
        /** In memory, until the last connection closes. */
        SHARED_MEMORY,
        /** In memory, and in one connection only. */
        PRIVATE_MEMORY,
        /** An unknown driver's URL that names no database, so each connection may be one. */
        PERHAPS_PRIVATE;

        public boolean isOwnDatabase() {
            return this == PRIVATE_MEMORY || this == PERHAPS_PRIVATE;
        }
    }

    Dialect() {}

    public Syntax syntax() {
        return Syntax.GENERIC;
    }

    /** For the generic syntax: whether {@code CREATE GLOBAL TEMPORARY TABLE} is known to add to the schema. */
    public boolean keepsGlobalTables() {
        return false;
    }

    /** Whether the catalog leaves out the triggers that the account may not read. */
    public boolean hidesTriggers(Connection raw) throws SQLException {
        return false;
    }

    /** Has the server report changes to the session, under auto-commit. Null if it or the driver will not. */
    public @Nullable SessionTracking trackSession(Connection raw) throws SQLException {
        return null;
    }

    /** Judges by the URL, which is empty if it is not known. */
    public Storage storage(String url) {
        return Storage.DURABLE;
    }

    /**
     * Whether tests have shown that settings can be read ahead, remembered and sent late. Otherwise each getter and setter
     * but those of auto-commit goes to the driver, and client info is left alone until a borrower sets it.
     */
    public boolean defersSettings() {
        return false;
    }

    /** Whether the driver moves between sockets that each keep a network timeout of their own. */
    public boolean hasTimeoutPerSocket(String url) {
        return false;
    }

    /** Turns auto-commit on in a session that has just logged in. */
    public void beginAutoCommit(Connection raw) throws SQLException {
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        }
    }

    /** Whether an unfinished result goes on holding locks after a rollback. */
    public boolean cursorsOutliveRollback() {
        return false;
    }

    /** Properties to connect with where the user has not set them, besides the {@link LoginOptions}. */
    public Map<String, String> connectDefaults() {
        return Map.of();
    }

    /** Judges one link in the chain of an error from a connection that the driver has not closed. */
    public ErrorVerdict judge(SQLException error) {
        String state = state(error);
        if (state.startsWith("08") || state.startsWith("57P0") || error instanceof SQLRecoverableException) {
            return ErrorVerdict.FATAL;
        }
        return state.equals("25006") ? ErrorVerdict.READ_ONLY : ErrorVerdict.ORDINARY;
    }

    /** Judges one link in the chain of a failure to open. Null means that a retry may help. */
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        String state = state(error);
        if (state.startsWith("28")) {
            return FailureReason.REJECTED_LOGIN;
        }
        boolean wrong = state.matches("(42|22|0A|3D|3F).*") || error instanceof SQLFeatureNotSupportedException;
        return wrong ? FailureReason.MISCONFIGURED : null;
    }

    /** Whether the same statement may work later: it met a lock, a limit, a cancel or a troubled server, or it does not say. */
    public boolean mayPass(SQLException error) {
        return judge(error) != ErrorVerdict.ORDINARY
                || error instanceof SQLTimeoutException
                || state(error).isEmpty()
                || state(error).matches("(40|53|55|57|58|70|HYT).*");
    }

    /** Runs before the driver's abort, where that alone would not free a thread that waits for the server. */
    public void prepareAbort(Connection raw) throws SQLException {}

    /** A query whose one value says whether the server refuses all writes, or null if there is none. */
    public @Nullable String readOnlyQuery() {
        return null;
    }

    /**
     * How far a primary has written its replication log, or a replica has applied it, as a number that only grows. Null
     * if the server cannot say.
     */
    public @Nullable Long replicationPosition(Connection connection) throws SQLException {
        return null;
    }

    /** The one value that a query gives. */
    static @Nullable String selectText(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            return row.next() ? row.getString(1) : null;
        }
    }

    /** Whether the server has a transaction open, if the driver knows without asking it. */
    public boolean isKnownInTransaction(Connection raw) {
        return false;
    }

    /** Whether an error has doomed the open transaction, though the driver would report its commit as a success. */
    public boolean isKnownFailed(Connection raw) {
        return false;
    }

    /** The auto-commit mode that the driver should be in when an XA branch starts. */
    public boolean autoCommitForBranch() {
        return true;
    }

    /** Runs once an XA branch has started on a read-only connection. */
    public void enforceReadOnlyBranch(Connection raw) throws SQLException {}

    /** Whether a branch that votes {@code XA_RDONLY} has been prepared all the same, and so has to be finished. */
    public boolean preparesReadOnlyBranches() {
        return false;
    }

    /** Whether a new connection has logged in to a proxy, and not to the server itself. */
    public boolean isBehindProxy(Connection raw) throws SQLException {
        return false;
    }

    /** Wraps a new connection whose transactions may each run in another server session. */
    public Connection sharingSessions(Connection raw, SqlTexts texts) throws SQLException {
        throw new SQLException("Bad setting proxyPooling='transaction': it is for PostgreSQL only", "0A000");
    }

    /** Whether {@code rollback} with nothing open costs no round trip. */
    public boolean rollsBackForFree(Connection raw) {
        return false;
    }

    /** Rolls back a transaction however it was begun, and leaves auto-commit on. */
    public void rollBackAnything(Connection raw) throws SQLException {
        if (raw.getAutoCommit()) {
            raw.setAutoCommit(false);
        }
        raw.rollback();
        raw.setAutoCommit(true);
    }

    /** Whether setting or reading the schema may begin a transaction, whose rollback then undoes the change. */
    public boolean namesJoinTransactions() {
        return false;
    }

    /** Whether this text, which is not an ordinary one, may make a name stand for another table. */
    public boolean mayRedirectNames(String sql) {
        return false;
    }

    /** Has the driver prepare each statement anew, with no round trip. False if it may go on using an old one. */
    public boolean forgetPlans(Connection raw) {
        return true;
    }

    /** Whether the driver's getters and setters run SQL that, under manual commit, takes a transaction's snapshot. */
    public boolean settingsBeginTransactions() {
        return false;
    }

    /** Whether a statement's query timeout is really the connection's, and so outlives the statement. */
    public boolean sharesQueryTimeout() {
        return false;
    }

    /** Everything that {@code setSchema} overwrites, for {@link #restoreSchema}. */
    public @Nullable String saveSchema(Connection raw) throws SQLException {
        return raw.getSchema();
    }

    public void restoreSchema(Connection raw, @Nullable String saved) throws SQLException {
        raw.setSchema(saved);
    }

    /** Runs on a new connection, under auto-commit and before the pool's own set-up. */
    public ResetPlan planReset(Connection raw, Origin origin) throws SQLException {
        return initSql -> null;
    }

    /** Runs a text of one or more statements. */
    public void runScript(Connection raw, String sql) throws SQLException {
        execute(raw, sql);
    }

    static String state(SQLException error) {
        String state = error.getSQLState();
        return state == null ? "" : state;
    }

    static void execute(Connection raw, String sql) throws SQLException {
        try (Statement statement = raw.createStatement()) {
            statement.execute(sql);
        }
    }
}

package dev.cistern.internal.dialect;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Dialect} that says how a session's transactions and settings behave, and how to reset them. */
public interface SessionRules {
    /** Turns auto-commit on in a session that has just logged in. */
    default void beginAutoCommit(Connection raw) throws SQLException {
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        }
    }

    /** Whether the server has a transaction open, if the driver knows without asking it. */
    default boolean isKnownInTransaction(Connection raw) {
        return false;
    }

    /** Whether an error has doomed the open transaction, though the driver would report its commit as a success. */
    default boolean isKnownFailed(Connection raw) {
        return false;
    }

    /** Whether {@code rollback} with nothing open costs no round trip. */
    default boolean rollsBackForFree(Connection raw) {
        return false;
    }

    /** Rolls back a transaction however it was begun, and leaves auto-commit on. */
    default void rollBackAnything(Connection raw) throws SQLException {
        if (raw.getAutoCommit()) {
            raw.setAutoCommit(false);
        }
        raw.rollback();
        raw.setAutoCommit(true);
    }

    /** Whether an unfinished result goes on holding locks after a rollback. */
    default boolean cursorsOutliveRollback() {
        return false;
    }

    /**
     * Whether tests have shown that settings can be read ahead, remembered and sent late. Otherwise each getter and setter
     * but those of auto-commit goes to the driver, and client info is left alone until a borrower sets it.
     */
    default boolean defersSettings() {
        return false;
    }

    /** Whether the driver's getters and setters run SQL that, under manual commit, takes a transaction's snapshot. */
    default boolean settingsBeginTransactions() {
        return false;
    }

    /** Whether a statement's query timeout is really the connection's, and so outlives the statement. */
    default boolean sharesQueryTimeout() {
        return false;
    }

    /** Whether setting or reading the schema may begin a transaction, whose rollback then undoes the change. */
    default boolean namesJoinTransactions() {
        return false;
    }

    /** Everything that {@code setSchema} overwrites, for {@link #restoreSchema}. */
    default @Nullable String saveSchema(Connection raw) throws SQLException {
        return raw.getSchema();
    }

    default void restoreSchema(Connection raw, @Nullable String saved) throws SQLException {
        raw.setSchema(saved);
    }

    /** Whether this text, which is not an ordinary one, may make a name stand for another table. */
    default boolean mayRedirectNames(String sql) {
        return false;
    }

    /** Whether this text may make a statement fail that any connection has prepared before. */
    default boolean mayOutdatePlans(String sql) {
        return false;
    }

    /**
     * Has the driver prepare each statement anew, with no round trip. Gives false if the driver may still use an old one.
     * Any thread may call this, even while the connection is in use.
     */
    default boolean forgetPlans(Connection raw) {
        return true;
    }

    /** Whether the catalog leaves out the triggers that the account may not read. */
    default boolean hidesTriggers(Connection raw) throws SQLException {
        return false;
    }

    /** Whether a statement that uses no table, and gives no warning, leaves the earlier warnings in the session. */
    default boolean keepsWarnings(Connection raw) throws SQLException {
        return false;
    }

    /** Whether the server's latest answer counted any warning. Also true if the driver does not show that. */
    default boolean mayHaveWarned(Connection raw) throws SQLException {
        return true;
    }

    /**
     * The key that the server reported for the insert that this statement has just run, whether it was generated or
     * supplied. Zero means none, and a negative number that the driver does not show it.
     */
    default long reportedKey(Connection raw, Statement statement) throws SQLException {
        return -1;
    }

    /** A query for the names of the session's temporary tables that may keep their rows after a commit, or null. */
    default @Nullable String temporaryTablesQuery() {
        return null;
    }

    /** Where there is no such query: one for a counter, in its second column, that each new temporary table raises. */
    default @Nullable String tablesMadeQuery(Connection raw) throws SQLException {
        return null;
    }

    /** Whether each commit is found to empty this table of {@link #temporaryTablesQuery}. Runs under auto-commit. */
    default boolean isEmptiedAtCommit(Connection raw, String table) throws SQLException {
        return false;
    }

    /** Has the server report changes to the session, under auto-commit. Gives null if the server or driver cannot. */
    default @Nullable SessionTracking trackSession(Connection raw) throws SQLException {
        return null;
    }

    /** Runs on a new connection, under auto-commit and before the pool's own set-up. */
    default ResetPlan planReset(Connection raw, ConnectionOrigin origin) throws SQLException {
        return initSql -> null;
    }

    /** Null unless tests have shown that a pool thread can end this connection's read-only transactions. */
    default @Nullable Deferral planDeferral(Connection raw) throws SQLException {
        return null;
    }

    /**
     * The isolation level that the set-up has left, where the driver would not know of one set through SQL. Null if the
     * driver's word will do.
     *
     * @param setUp as for {@link #planVariables}
     */
    default @Nullable Integer isolationAfter(Connection raw, @Nullable String setUp) throws SQLException {
        return null;
    }

    /**
     * Runs on a connection that has been set up, under auto-commit. Null if its variables cannot be put back one by one.
     *
     * @param setUp all the SQL and the options that it was set up with, or null if a hook may have run more
     */
    default @Nullable Variables planVariables(Connection raw, @Nullable String setUp) throws SQLException {
        return null;
    }

    /**
     * The methods of the driver's own connection interfaces that send nothing and change nothing in the session. Empty
     * unless this is the class of connection for which that is known.
     */
    default Set<String> harmlessMethods(Connection raw) {
        return Set.of();
    }

    /** Null unless the driver shows, with no round trip, whether it has sent a command. */
    default @Nullable CommandWatch watchCommands(Connection raw) throws SQLException {
        return null;
    }
}

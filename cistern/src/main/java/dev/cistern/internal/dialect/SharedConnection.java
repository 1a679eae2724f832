package dev.cistern.internal.dialect;

import dev.cistern.internal.delegate.DelegatingConnection;
import dev.cistern.internal.delegate.DelegatingDatabaseMetaData;
import dev.cistern.internal.delegate.DelegatingSettings;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.PostgresScope;
import dev.cistern.internal.sql.SqlTexts;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * A PostgreSQL connection through a proxy that gives each transaction any server session. It stands between the pool and
 * the driver, so that neither the pool's set-up nor a borrower leaves anything in a session or relies on what is there.
 * Isolation, schema and application name are kept here, and sent at the start of each transaction.
 */
public final class SharedConnection extends SharedWrapper<Connection>
        implements DelegatingConnection, DelegatingSettings {
    private final class MetaData extends SharedWrapper<DatabaseMetaData> implements DelegatingDatabaseMetaData {
        MetaData(DatabaseMetaData target) {
            super(target);
        }

        @Override
        void beforeWork() throws SQLException {
            SharedConnection.this.beforeWork();
        }
    }

    private static final Map<Integer, String> LEVELS = Map.of(
            TRANSACTION_READ_UNCOMMITTED, "READ UNCOMMITTED",
            TRANSACTION_READ_COMMITTED, "READ COMMITTED",
            TRANSACTION_REPEATABLE_READ, "REPEATABLE READ",
            TRANSACTION_SERIALIZABLE, "SERIALIZABLE");

    private static final String APPLICATION_NAME = "ApplicationName";
    private static final String CLEAR_KEYS = "DISCARD SEQUENCES";

    private final Dialect dialect;
    private final SqlTexts texts;
    private final int serverIsolation;
    private final @Nullable String serverSearchPath;
    private final String loginName;

    private int isolation;
    private String applicationName;

    /** Null while the server's own search path applies. */
    private @Nullable String searchPath;

    // These two describe the open transaction.

    private boolean settingsSent;
    private boolean generatedKey;

    public SharedConnection(Connection target, Dialect dialect, SqlTexts texts) throws SQLException {
        super(target);
        this.dialect = dialect;
        this.texts = texts;
        this.serverIsolation = target.getTransactionIsolation();
        this.serverSearchPath = Dialect.selectText(target, "SHOW search_path");
        this.loginName = target.getClientInfo().getProperty(APPLICATION_NAME, "");
        this.isolation = serverIsolation;
        this.applicationName = loginName;
    }

    public static SQLException refusal(String what, String instead) {
        return new SQLFeatureNotSupportedException(
                what + " is not possible behind a proxy that shares server sessions between transactions, such as"
                        + " PgBouncer in transaction mode. " + instead
                        + ". Setting proxyPooling=session lifts this rule",
                "0A000");
    }

    @Override
    public Statement statement(
            Class<? extends Statement> type, @Nullable String sql, boolean asksKeys, StatementMaker maker)
            throws SQLException {
        Statement made = maker.make(target);
        if (type == Statement.class) {
            return new SharedStatement(this, made, null);
        }
        return type == PreparedStatement.class
                ? new SharedStatement.Prepared(this, made, sql)
                : new SharedStatement.Callable(this, made, sql);
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        return new MetaData(target.getMetaData());
    }

    @Override
    public int getTransactionIsolation() throws SQLException {
        return isInTransaction() ? target.getTransactionIsolation() : isolation;
    }

    @Override
    public void setTransactionIsolation(int level) throws SQLException {
        if (isInTransaction()) {
            throw new SQLException("The isolation level cannot change in the middle of a transaction", "25001");
        }
        if (!LEVELS.containsKey(level)) {
            throw new SQLFeatureNotSupportedException("There is no isolation level " + level, "0A000");
        }
        isolation = level;
    }

    @Override
    public @Nullable String getSchema() throws SQLException {
        return Dialect.selectText(this, "SELECT pg_catalog.current_schema()");
    }

    @Override
    public void setSchema(@Nullable String schema) throws SQLException {
        changeSearchPath(schema == null ? null : '"' + schema.replace("\"", "\"\"") + '"');
    }

    @Override
    public @Nullable String getClientInfo(String name) throws SQLException {
        return getClientInfo().getProperty(name);
    }

    @Override
    public Properties getClientInfo() throws SQLException {
        Properties info = new Properties();
        info.setProperty(APPLICATION_NAME, applicationName);
        return info;
    }

    /** PgBouncer tracks the application name, but leaves one client's in place for another that has none on record. */
    @Override
    public void setClientInfo(@Nullable String name, @Nullable String value) throws SQLClientInfoException {
        if (!APPLICATION_NAME.equals(name)) {
            target.setClientInfo(name, value);
            return;
        }
        String chosen = value == null ? "" : value;
        try {
            if (isInTransaction()) {
                Dialect.execute(target, localApplicationName(chosen));
            }
        } catch (SQLException e) {
            throw new SQLClientInfoException(e.getMessage(), e.getSQLState(), Map.of(), e);
        }
        applicationName = chosen;
    }

    @Override
    public void setClientInfo(Properties properties) throws SQLClientInfoException {
        setClientInfo(APPLICATION_NAME, properties.getProperty(APPLICATION_NAME));
    }

    public void restoreSearchPath(@Nullable String saved) throws SQLException {
        changeSearchPath(saved == null || saved.equals(serverSearchPath) ? null : saved);
    }

    /** Refuses a text that would reach into another client's transactions, or answer from one. */
    void admit(@Nullable String sql) throws SQLException {
        if (sql == null) {
            return;
        }
        Effect effect = texts.effects().of(sql);
        if (effect == Effect.SESSION && PostgresScope.outlivesTransaction(sql)) {
            throw refusal(
                    "SQL that changes the session",
                    "Use SET LOCAL, transaction-level locks or ALTER ROLE ... SET, or connect past the proxy");
        }
        if (effect == Effect.TRANSACTION && hasSettings()) {
            throw refusal(
                    "Transaction control through SQL, with an isolation level, a schema or client info set,",
                    "Use setAutoCommit, commit, rollback and setSavepoint");
        }
    }

    boolean concernsKeys(String sql) {
        Footprint footprint = texts.footprints().of(sql);
        return footprint.generates() || footprint.asksKey();
    }

    /** Precedes an execution. True means that it has its own transaction, which {@link #endOwnTransaction} ends. */
    boolean beforeExecution(@Nullable String sql) throws SQLException {
        admit(sql);
        forgetEndedTransaction();
        boolean clearsKeys = false;
        if (sql != null) {
            Footprint footprint = texts.footprints().of(sql);
            // An insert may draw the key that it asks for. With other clients' keys gone, the server fails one that
            // does not.
            clearsKeys = footprint.asksKey() && !generatedKey;
            if (clearsKeys && (!footprint.generates() || texts.effects().of(sql) == Effect.TRANSACTION)) {
                throw refusal(
                        "Asking for a key that this transaction has not generated",
                        "Ask in the same transaction, or use RETURNING or getGeneratedKeys");
            }
            generatedKey |= footprint.generates();
        }
        if (!(hasSettings() || clearsKeys) || !target.getAutoCommit() || isInTransaction()) {
            sendSettings();
            if (clearsKeys) {
                Dialect.execute(target, CLEAR_KEYS);
            }
            return false;
        }
        try {
            // The transaction begins through SQL, because under manual commit
            // the driver would read results by cursors, which the commit closes.
            Dialect.execute(target, "BEGIN; " + settings() + (clearsKeys ? "; " + CLEAR_KEYS : ""));
            return true;
        } catch (SQLException e) {
            endOwnTransaction(false);
            throw e;
        }
    }

    void endOwnTransaction(boolean succeeded) throws SQLException {
        if (!target.isClosed()) {
            Dialect.execute(target, succeeded ? "COMMIT" : "ROLLBACK");
        }
    }

    @Override
    void beforeWork() throws SQLException {
        forgetEndedTransaction();
        sendSettings();
    }

    private void sendSettings() throws SQLException {
        if (!settingsSent && hasSettings() && !target.getAutoCommit()) {
            Dialect.execute(target, settings());
            settingsSent = true;
        }
    }

    private void forgetEndedTransaction() {
        if ((settingsSent || generatedKey) && !isInTransaction()) {
            settingsSent = false;
            generatedKey = false;
        }
    }

    private void changeSearchPath(@Nullable String path) throws SQLException {
        if (isInTransaction()) {
            Dialect.execute(target, path == null ? "SET LOCAL search_path TO DEFAULT" : localSearchPath(path));
        }
        searchPath = path;
        dialect.forgetPlans(target);
    }

    private boolean hasSettings() {
        return isolation != serverIsolation || searchPath != null || !applicationName.equals(loginName);
    }

    private String settings() {
        return (isolation == serverIsolation ? "" : "SET TRANSACTION ISOLATION LEVEL " + LEVELS.get(isolation) + "; ")
                + (searchPath == null ? "" : localSearchPath(searchPath) + "; ")
                + (applicationName.equals(loginName) ? "" : localApplicationName(applicationName));
    }

    private static String localApplicationName(String name) {
        return "SET LOCAL application_name TO E'" + name.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    /** A path is a list of names as the server prints them. A SET, unlike a query, takes no snapshot. */
    private static String localSearchPath(String path) {
        return "SET LOCAL search_path TO " + (path.equals("\"\"") ? "''" : path);
    }

    private boolean isInTransaction() {
        return dialect.isKnownInTransaction(target);
    }
}

package dev.cistern.internal.dialect.postgres;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.Deferral;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.DriverApi;
import dev.cistern.internal.dialect.ErrorRules;
import dev.cistern.internal.dialect.PrivateField;
import dev.cistern.internal.dialect.ResetPlan;
import dev.cistern.internal.dialect.SharedConnection;
import dev.cistern.internal.dialect.Variables;
import dev.cistern.internal.sql.PostgresScope;
import dev.cistern.internal.sql.PostgresText;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** PostgreSQL, through pgjdbc. */
public final class PostgresDialect extends Dialect {
    public static final Dialect INSTANCE = new PostgresDialect();

    static final String CONNECTION = "org.postgresql.core.BaseConnection";

    static final String DEFAULT_PATH = "SET search_path TO DEFAULT; ";
    private static final Pattern PATH_ENTRY = Pattern.compile("\"((?:[^\"]|\"\")*+)\"|[^,\\s]+");

    /** A cancel goes over a socket of its own, from whichever thread. */
    private static final Set<String> HARMLESS_METHODS = Set.of(
            "addDataType",
            "cancelQuery",
            "escapeIdentifier",
            "escapeLiteral",
            "getAdaptiveFetch",
            "getAutosave",
            "getBackendPID",
            "getDefaultFetchSize",
            "getPreferQueryMode",
            "getPrepareThreshold");

    @Override
    public Syntax syntax() {
        return Syntax.POSTGRESQL;
    }

    @Override
    public boolean defersSettings() {
        return true;
    }

    /** Twice the driver's defaults, because a query that carries a commit has a second entry in its cache. */
    @Override
    public Map<String, String> connectDefaults() {
        return Map.of("preparedStatementCacheQueries", "512", "preparedStatementCacheSizeMiB", "10");
    }

    @Override
    public ErrorVerdict judge(SQLException error) {
        String state = ErrorRules.state(error);
        if (state.startsWith("08")) {
            // The driver closes a connection whose link fails, so this may be about a foreign server or a closed
            // object.
            return ErrorVerdict.DOUBTFUL;
        }
        return state.equals("25P03") || state.equals("25P04") ? ErrorVerdict.FATAL : super.judge(error);
    }

    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        // A missing password, and PgBouncer's refusals, come with the states of a failed connection.
        if (ErrorRules.state(error).equals("08004") || ErrorRules.state(error).equals("08P01")) {
            String message = String.valueOf(error.getMessage());
            if (message.contains("password") || message.contains("authentication failed")) {
                return FailureReason.REJECTED_LOGIN;
            }
            return message.contains("no such database") ? FailureReason.MISCONFIGURED : null;
        }
        return super.judgeOpenFailure(error);
    }

    @Override
    public long toldProcess(Connection raw) throws SQLException {
        return DriverApi.call(DriverApi.as(raw, CONNECTION), "getBackendPID") instanceof Integer pid ? pid : 0;
    }

    @Override
    public String processQuery() {
        return PostgresProxies.ON_PRIMARY + "SELECT pg_catalog.pg_backend_pid()";
    }

    @Override
    public List<String> lockWaitQueries(Connection raw, String waiters) {
        return List.of(PostgresLockWaits.query(waiters));
    }

    @Override
    public String readOnlyQuery() {
        return PostgresProxies.ON_PRIMARY + "SELECT pg_catalog.current_setting('transaction_read_only')::boolean";
    }

    @Override
    public @Nullable Long replicationPosition(Connection connection) throws SQLException {
        String bytes = selectText(connection, PostgresProxies.ON_PRIMARY + """
                SELECT CASE WHEN pg_catalog.pg_is_in_recovery() THEN pg_catalog.pg_last_wal_replay_lsn()
                ELSE pg_catalog.pg_current_wal_flush_lsn() END - '0/0'""");
        return bytes == null ? null : Long.valueOf(bytes);
    }

    @Override
    public boolean isKnownInTransaction(Connection raw) {
        return !transactionState(raw).equals("IDLE");
    }

    @Override
    public boolean isKnownFailed(Connection raw) {
        return transactionState(raw).equals("FAILED");
    }

    /** From 42.7.13 the driver leaves the mode alone, and under auto-commit it has no cursors and no large objects. */
    @Override
    public boolean autoCommitForBranch() {
        return false;
    }

    /** From 42.7.13 the driver begins every branch as read-write. */
    @Override
    public void enforceReadOnlyBranch(Connection raw) throws SQLException {
        execute(raw, "SET TRANSACTION READ ONLY");
    }

    @Override
    public boolean preparesReadOnlyBranches() {
        return true;
    }

    @Override
    public boolean isBehindProxy(Connection raw, ConnectionOrigin origin) throws SQLException {
        return PostgresProxies.isBehindProxy(raw, origin);
    }

    @Override
    public void markSession(Connection raw, @Nullable String mark) throws SQLException {
        PostgresProxies.mark(raw, mark);
    }

    @Override
    public @Nullable String sessionMark(Connection raw) throws SQLException {
        return PostgresProxies.markOf(raw);
    }

    @Override
    public boolean followsLogin(StackTraceElement frame) {
        return frame.getMethodName().equals("runInitialQueries");
    }

    @Override
    public Connection sharingSessions(Connection raw, SqlTexts texts, String options) throws SQLException {
        Object driver = DriverApi.as(raw, CONNECTION);
        if (driver == null) {
            throw new SQLException("Bad setting proxyPooling='transaction': it needs the pgjdbc driver", "0A000");
        }
        if ("always".equals(String.valueOf(PrivateField.PGJDBC_READ_ONLY_MODE.read(driver)))) {
            throw SharedConnection.refusal("The driver's readOnlyMode=always", "Use its default, transaction");
        }
        // A named statement stays in one server session, unless the proxy carries it over. Only the user can know that.
        if (!options.contains("prepareThreshold")) {
            DriverApi.set(driver, "setPrepareThreshold", 0);
        }
        return new SharedConnection(raw, this, texts);
    }

    @Override
    public @Nullable ResultSetMetaData detachedColumns(ResultSetMetaData raw) {
        return DetachedColumns.of(raw);
    }

    @Override
    public boolean rollsBackForFree(Connection raw) {
        return true;
    }

    @Override
    public boolean namesJoinTransactions() {
        return true;
    }

    @Override
    public String temporaryTablesQuery() {
        return """
                SELECT relname FROM pg_catalog.pg_class WHERE pg_catalog.pg_my_temp_schema() <> 0
                  AND relnamespace = pg_catalog.pg_my_temp_schema() AND relkind IN ('r', 'p')""";
    }

    /**
     * No catalog shows {@code ON COMMIT DELETE ROWS}. So this adds a row and takes it back, which leaves a page in the
     * table unless the commit truncates it. The columns are dropped meanwhile, so that no constraint or default runs.
     */
    @Override
    public boolean isEmptiedAtCommit(Connection raw, String table) throws SQLException {
        String name = "pg_temp.\"" + table.replace("\"", "\"\"") + "\"";
        String oid = literal(name) + "::pg_catalog.regclass";
        String drops = selectText(
                raw,
                "SELECT pg_catalog.string_agg(pg_catalog.format(', DROP COLUMN %I CASCADE', attname), '')"
                        + " FROM pg_catalog.pg_attribute WHERE attnum > 0 AND NOT attisdropped AND attrelid = " + oid);
        try {
            execute(
                    raw,
                    "BEGIN; SAVEPOINT trial; ALTER TABLE " + name + " DISABLE TRIGGER USER" + drops + "; INSERT INTO "
                            + name + " DEFAULT VALUES; ROLLBACK TO trial; COMMIT");
        } finally {
            if (isKnownInTransaction(raw)) {
                execute(raw, "ROLLBACK");
            }
        }
        return "0".equals(selectText(raw, "SELECT pg_catalog.pg_relation_size(" + oid + ")"));
    }

    @Override
    public boolean mayRedirectNames(String sql) {
        return PostgresText.mayRedirectNames(sql);
    }

    @Override
    public boolean mayOutdatePlans(String sql) {
        return PostgresScope.mayReshapeResults(sql);
    }

    /**
     * pgjdbc counts the changes of path that it sees, and prepares anew whatever it prepared at another count. It misses
     * most ways to make one, and the server then refuses a plan whose columns have changed, or reads the wrong table.
     */
    @Override
    public boolean forgetPlans(Connection raw) {
        Object driver = DriverApi.as(raw, CONNECTION);
        try {
            Object executor = DriverApi.call(driver, "getQueryExecutor");
            return driver == null || (executor != null && PrivateField.PGJDBC_PLAN_EPOCH.increment(executor));
        } catch (SQLException e) {
            return false;
        }
    }

    /** {@code setSchema} replaces the whole search path, and {@code getSchema} gives only its first live entry. */
    @Override
    public @Nullable String saveSchema(Connection raw) throws SQLException {
        return selectText(raw, "SHOW search_path");
    }

    /** The driver drops its prepared statements, whose columns may differ between schemas, only when it sees a SET. Nor does Pgpool-II send anything else to its standby. The query then brings back the exact spelling. */
    @Override
    public void restoreSchema(Connection raw, @Nullable String saved) throws SQLException {
        if (raw instanceof SharedConnection shared) {
            shared.restoreSearchPath(saved);
            return;
        }
        try (PreparedStatement statement =
                raw.prepareStatement(setPath(saved) + "SELECT pg_catalog.set_config('search_path', ?, false)")) {
            statement.setString(1, saved);
            statement.execute();
        }
    }

    @Override
    public Set<String> harmlessMethods(Connection raw) {
        return raw.getClass().getName().equals(PostgresDeferral.DRIVER_CLASS) ? HARMLESS_METHODS : Set.of();
    }

    @Override
    public @Nullable Deferral planDeferral(Connection raw) throws SQLException {
        return PostgresDeferral.of(raw);
    }

    @Override
    public @Nullable Variables planVariables(Connection raw, @Nullable String setUp) {
        return raw instanceof SharedConnection ? null : new PostgresVariables(raw);
    }

    @Override
    public ResetPlan planReset(Connection raw, ConnectionOrigin origin) throws SQLException {
        if (raw instanceof SharedConnection) {
            return initSql -> () -> true; // A shared connection leaves nothing in a session.
        }
        if (Boolean.TRUE.equals(origin.isPgpool)) {
            // Pgpool-II would send parts of a reset to only one of a connection's two sessions. It resets both at a
            // logout.
            return initSql -> null;
        }
        return PostgresReset.plan(raw, origin);
    }

    /** A path is a list of names, and the server folds those that have no quotes. */
    private static String setPath(@Nullable String path) {
        String names = PATH_ENTRY
                .matcher(path == null ? "" : path)
                .results()
                .map(name -> name.group(1) != null
                        ? name.group(1).replace("\"\"", "\"")
                        : name.group().toLowerCase(Locale.ROOT))
                .map(PostgresDialect::literal)
                .collect(Collectors.joining(", "));
        return names.isEmpty() ? DEFAULT_PATH : "SET search_path TO " + names + "; ";
    }

    private static String literal(String text) {
        return "E'" + text.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static String transactionState(Connection raw) {
        try {
            Object state = DriverApi.call(DriverApi.as(raw, CONNECTION), "getTransactionState");
            return state == null ? "IDLE" : state.toString();
        } catch (SQLException e) {
            return "IDLE";
        }
    }
}

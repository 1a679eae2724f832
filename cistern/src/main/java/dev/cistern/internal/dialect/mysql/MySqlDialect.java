package dev.cistern.internal.dialect.mysql;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.CommandWatch;
import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.Deferral;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.DriverApi;
import dev.cistern.internal.dialect.ErrorRules;
import dev.cistern.internal.dialect.PrivateField;
import dev.cistern.internal.dialect.ResetPlan;
import dev.cistern.internal.dialect.SessionTracking;
import dev.cistern.internal.dialect.Variables;
import dev.cistern.internal.sql.MySqlText;
import dev.cistern.internal.sql.SqlClassifier;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.io.IOException;
import java.net.Socket;
import java.sql.Connection;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** MySQL and MariaDB, through either one's driver. */
public final class MySqlDialect extends Dialect {
    public static final Dialect INSTANCE = new MySqlDialect();

    static final String MARIADB_CONNECTION = "org.mariadb.jdbc.Connection";
    static final String MYSQL_CONNECTION = "com.mysql.cj.jdbc.JdbcConnection";

    static final String MYSQL_CLASS = "com.mysql.cj.jdbc.ConnectionImpl";
    private static final String SINGLE_HOST_CLIENT = "org.mariadb.jdbc.client.impl.StandardClient";

    private static final Pattern MAY_SET_USER_VARIABLE = Pattern.compile("(?i)(?<!@)@(?!@)|%40|\\(|\\bcall\\b");
    private static final Set<String> HARMLESS_METHODS =
            Set.of("getHost", "getHostPortPair", "getId", "getServerVersion", "getUser", "lowerCaseTableNames");
    private static final int IN_TRANSACTION = 1;
    private static final int LOCK_WAIT_TIMEOUT = 1205;

    /** The client of MariaDB's own connection. Null for another driver, a wrapper, or a client that may change its server. */
    static @Nullable Object singleHostClient(@Nullable Object connection) throws SQLException {
        Object client = isOfClass(connection, MARIADB_CONNECTION) ? DriverApi.call(connection, "getClient") : null;
        return isOfClass(client, SINGLE_HOST_CLIENT) ? client : null;
    }

    /** The flags of the server's latest answer on a driver's own connection, or 0 if the driver does not tell. */
    static int statusFlags(@Nullable Object connection, boolean isMariaDbs) throws SQLException {
        Object flags = isMariaDbs
                ? DriverApi.call(connection, "getContext", "getServerStatus")
                : DriverApi.call(connection, "getSession", "getServerSession", "getStatusFlags");
        return flags instanceof Integer known ? known : 0;
    }

    private static boolean isOfClass(@Nullable Object object, String name) {
        return object != null && object.getClass().getName().equals(name);
    }

    @Override
    public Syntax syntax() {
        return Syntax.MYSQL;
    }

    @Override
    public boolean defersSettings() {
        return true;
    }

    @Override
    public Map<String, String> connectDefaults() {
        return Map.of("useResetConnection", "true", MySqlSessionTracking.OPTION, "true");
    }

    @Override
    public boolean hidesTriggers(Connection raw) throws SQLException {
        return !isMariaDbServer(raw);
    }

    @Override
    public boolean keepsWarnings(Connection raw) throws SQLException {
        return isMariaDbServer(raw);
    }

    /** Only MariaDB counts the temporary tables apart. */
    @Override
    public String tablesMadeQuery(Connection raw) throws SQLException {
        return "SHOW SESSION STATUS LIKE 'Com_create_" + (isMariaDbServer(raw) ? "temporary_table'" : "table'");
    }

    private static boolean isMariaDbServer(Connection raw) throws SQLException {
        return String.valueOf(raw.getMetaData().getDatabaseProductVersion()).contains("MariaDB");
    }

    @Override
    public boolean mayHaveWarned(Connection raw) throws SQLException {
        Object mariadb = DriverApi.as(raw, MARIADB_CONNECTION);
        Object count = mariadb != null
                ? DriverApi.call(mariadb, "getContext", "getWarning")
                : DriverApi.call(DriverApi.as(raw, MYSQL_CONNECTION), "getSession", "getProtocol", "getWarningCount");
        return !(count instanceof Integer known) || known != 0;
    }

    @Override
    public long reportedKey(Connection raw, Statement statement) throws SQLException {
        Object key = isOfClass(raw, MARIADB_CONNECTION)
                ? DriverApi.call(PrivateField.MARIADB_RESULT.read(statement), "getLastInsertId")
                : DriverApi.call(statement, "getLastInsertID");
        return key instanceof Long known ? known : -1;
    }

    @Override
    public @Nullable SessionTracking trackSession(Connection raw) throws SQLException {
        return MySqlSessionTracking.start(raw);
    }

    /** MariaDB's driver carries the timeout over to the other socket. */
    @Override
    public boolean hasTimeoutPerSocket(String url) {
        return !url.startsWith("jdbc:mariadb:")
                && MySqlDriver.SEVERAL_SESSIONS.matcher(url).lookingAt();
    }

    /** MySQL's driver may report the mode that it assumes, whatever the server's default or a session variable has made it. */
    @Override
    public void beginAutoCommit(Connection raw) throws SQLException {
        super.beginAutoCommit(raw);
        if (DriverApi.as(raw, MARIADB_CONNECTION) == null) {
            execute(raw, "SET autocommit=1");
        }
    }

    @Override
    public ErrorVerdict judge(SQLException error) {
        return switch (error.getErrorCode()) {
            case 1047, 1053, 1927, 3169, 4031 -> ErrorVerdict.FATAL;
            // The last three are how a read-only InnoDB refuses, though a single table may give them too.
            case 1290, 1836, 1015, 1036, 1874 -> ErrorVerdict.READ_ONLY;
            // Both drivers close a connection whose link fails, and MySQL's also gives 08003 for harmless misuse.
            default -> ErrorRules.state(error).startsWith("08") ? ErrorVerdict.DOUBTFUL : ErrorVerdict.ORDINARY;
        };
    }

    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        return switch (error.getErrorCode()) {
            // Too many connections for this user, which comes with the state of a syntax error.
            case 1203, 1226 -> null;
            case 1045, 1130, 1698, 1820, 1862, 3118, 3955, 4151 -> FailureReason.REJECTED_LOGIN;
            case 1193, 1231, 3159 -> FailureReason.MISCONFIGURED;
            // With neither TLS nor the server's key, a driver will not send MySQL a password. It gives no code for
            // that.
            default ->
                String.valueOf(error.getMessage()).matches("(?s)(Public Key Retrieval|.*RSA public key) is not .*")
                        ? FailureReason.REJECTED_LOGIN
                        : super.judgeOpenFailure(error);
        };
    }

    @Override
    public boolean mayPass(SQLException error) {
        return error.getErrorCode() == LOCK_WAIT_TIMEOUT || super.mayPass(error);
    }

    /**
     * MariaDB's driver aborts by draining the socket, behind any thread that is blocked on it. Its multi-host clients are
     * left alone: they would answer a closed socket by reconnecting.
     */
    @Override
    public void prepareAbort(Connection raw) throws SQLException {
        Object client = singleHostClient(DriverApi.as(raw, MARIADB_CONNECTION));
        if (client != null && PrivateField.MARIADB_SOCKET.read(client) instanceof Socket socket) {
            try {
                socket.close();
            } catch (IOException ignored) {
                // The driver's own abort follows.
            }
        }
    }

    @Override
    public long toldProcess(Connection raw) throws SQLException {
        if (MySqlDriver.SEVERAL_SESSIONS
                .matcher(String.valueOf(raw.getMetaData().getURL()))
                .lookingAt()) {
            return 0;
        }
        Object mariadb = DriverApi.call(DriverApi.as(raw, MARIADB_CONNECTION), "getThreadId");
        Object told = mariadb != null ? mariadb : DriverApi.call(DriverApi.as(raw, MYSQL_CONNECTION), "getId");
        return told instanceof Long id ? id : 0;
    }

    @Override
    public String processQuery() {
        return "SELECT CONNECTION_ID()";
    }

    @Override
    public List<String> lockWaitQueries(Connection raw, String waiters) throws SQLException {
        return MySqlLockWaits.queries(raw.getMetaData(), waiters);
    }

    /** A reader of Aurora has only the second variable set. */
    @Override
    public String readOnlyQuery() {
        return "SELECT @@global.read_only NOT IN ('0', 'OFF') OR @@global.innodb_read_only NOT IN ('0', 'OFF')";
    }

    /** Only MariaDB has a position. It is the sum of the sequence numbers in a list of {@code domain-server-sequence}. */
    @Override
    public @Nullable Long replicationPosition(Connection connection) throws SQLException {
        String ids = selectText(connection, "SELECT @@global.gtid_current_pos");
        if (ids == null || ids.isEmpty()) {
            return null;
        }
        return Arrays.stream(ids.split(",", -1))
                .mapToLong(id ->
                        Long.parseLong(id.substring(id.lastIndexOf('-') + 1).strip()))
                .sum();
    }

    @Override
    public boolean isKnownInTransaction(Connection raw) {
        try {
            Object mariadb = DriverApi.as(raw, MARIADB_CONNECTION);
            Object driver = mariadb != null ? mariadb : DriverApi.as(raw, MYSQL_CONNECTION);
            return (statusFlags(driver, mariadb != null) & IN_TRANSACTION) != 0;
        } catch (SQLException e) {
            return false;
        }
    }

    /** Both drivers keep all that they know of a result's columns with that result. */
    @Override
    public @Nullable ResultSetMetaData detachedColumns(ResultSetMetaData raw) {
        String type = raw.getClass().getName();
        return type.startsWith("org.mariadb.jdbc.") || type.startsWith("com.mysql.") ? raw : null;
    }

    @Override
    public boolean rollsBackForFree(Connection raw) {
        return DriverApi.as(raw, MARIADB_CONNECTION) != null;
    }

    /**
     * In SQL, because a driver may skip the call with nothing open, and only a rollback cancels a {@code SET TRANSACTION}
     * that is waiting for the next one. MySQL's driver does not see {@code SET autocommit}, so that is sent as SQL too.
     */
    @Override
    public void rollBackAnything(Connection raw) throws SQLException {
        execute(raw, "ROLLBACK AND NO CHAIN NO RELEASE");
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        } else if (!rollsBackForFree(raw)) {
            execute(raw, "SET autocommit=1");
        }
    }

    @Override
    public Set<String> harmlessMethods(Connection raw) {
        return raw.getClass().getName().equals(MYSQL_CLASS) ? HARMLESS_METHODS : Set.of();
    }

    @Override
    public @Nullable CommandWatch watchCommands(Connection raw) throws SQLException {
        return MariaDbCommandWatch.of(raw);
    }

    @Override
    public @Nullable Deferral planDeferral(Connection raw) throws SQLException {
        return MySqlDeferral.of(raw);
    }

    /** A set-up that names a user variable or calls a routine may have given some variable a value to go back to. */
    @Override
    public @Nullable Variables planVariables(Connection raw, @Nullable String setUp) {
        return setUp == null || MAY_SET_USER_VARIABLE.matcher(setUp).find() ? null : new UserVariables(raw);
    }

    @Override
    public ResetPlan planReset(Connection raw, ConnectionOrigin origin) {
        return initSql -> MySqlReset.prepare(this, raw, initSql);
    }

    @Override
    public void runScript(Connection raw, String sql) throws SQLException {
        for (String statement : SqlClassifier.split(sql, Syntax.MYSQL)) {
            execute(raw, statement);
        }
        if (MySqlText.mayNameAutoCommit(sql)) {
            // MySQL's driver would go on believing that auto-commit is on, and nothing would ever be committed.
            execute(raw, "SET autocommit=1");
        }
    }
}

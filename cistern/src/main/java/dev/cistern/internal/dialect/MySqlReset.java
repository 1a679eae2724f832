package dev.cistern.internal.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's reset command, and what it leaves undone. It returns every variable to the server's default, losing what
 * the driver set at login, and it keeps the current database and role.
 */
final class MySqlReset implements Reset {
    /** These follow the current database, or are restored through the driver. */
    private static final Set<String> NOT_REPLAYED =
            Set.of("character_set_database", "collation_database", "max_user_connections", "autocommit");

    /** Replayed even at their defaults: the drivers track these, and the reset command does not tell them. */
    private static final Pattern ALWAYS_REPLAYED = Pattern.compile(
            "(tx|transaction)_isolation|character_set_(client|connection|results)|collation_connection");

    /** Driver options that set up more than system variables, which is all that we can see. */
    private static final Pattern HIDDEN_SET_UP = Pattern.compile("(?i)initSql=|sessionVariables=[^&]*(?<!@)@(?!@)");

    private record Identity(@Nullable String role, @Nullable String database) {}

    private final Dialect dialect;
    private final Connection raw;
    private final Object driver;
    private final String command;
    private final String replay;
    private final @Nullable String initSql;
    private final Identity identity;
    private final boolean readOnly;

    private MySqlReset(Dialect dialect, Connection raw, Object driver, String command, @Nullable String initSql)
            throws SQLException {
        this.dialect = dialect;
        this.raw = raw;
        this.driver = driver;
        this.command = command;
        this.initSql = initSql;
        this.replay = replay(raw);
        this.identity = identity(raw);
        this.readOnly = raw.isReadOnly();
    }

    static @Nullable Reset prepare(Dialect dialect, Connection raw, @Nullable String initSql) throws SQLException {
        String url = String.valueOf(raw.getMetaData().getURL());
        Object mariadb = DriverApi.as(raw, MySqlDialect.MARIADB_CONNECTION);
        if (mariadb != null) {
            // Without the option, or against a MySQL server, this driver's reset sends nothing.
            boolean sendsReset = url.contains("useResetConnection=true")
                    && "MariaDB".equals(raw.getMetaData().getDatabaseProductName());
            return sendsReset && !HIDDEN_SET_UP.matcher(url).find()
                    ? new MySqlReset(dialect, raw, mariadb, "reset", initSql)
                    : null;
        }
        Object mysql = DriverApi.as(raw, MySqlDialect.MYSQL_CONNECTION);
        return mysql == null ? null : new MySqlReset(dialect, raw, mysql, "resetServerState", initSql);
    }

    @Override
    public boolean run() throws SQLException {
        // A marker shows that the reset really happened: an option or a proxy may turn it into nothing.
        Dialect.execute(raw, "SET @cistern_reset = 1");
        DriverApi.call(driver, command);
        Dialect.execute(raw, replay);
        if (readOnly) {
            // MariaDB's driver has cleared its own flag, and would take setReadOnly(false) for no change.
            raw.setReadOnly(true);
        }
        if (identity.database() != null) {
            raw.setCatalog(identity.database());
        }
        if (initSql != null) {
            dialect.runScript(raw, initSql);
        }
        return identity.equals(identity(raw)) && raw.getAutoCommit();
    }

    @Override
    public boolean coversServerSettings() {
        return false;
    }

    private static Identity identity(Connection raw) throws SQLException {
        try (Statement statement = raw.createStatement();
                ResultSet row = statement.executeQuery("SELECT CURRENT_ROLE(), DATABASE(), @cistern_reset")) {
            if (!row.next() || row.getString(3) != null) {
                throw new SQLException("The driver's reset did not reach the server");
            }
            return new Identity(row.getString(1), row.getString(2));
        }
    }

    private static String replay(Connection raw) throws SQLException {
        Map<String, String> global = variables(raw, "GLOBAL");
        StringJoiner assignments = new StringJoiner(", ", "SET ", "").add("autocommit = 1");
        variables(raw, "SESSION").forEach((name, value) -> {
            boolean differs = global.containsKey(name) && !value.equals(global.get(name));
            if (!NOT_REPLAYED.contains(name)
                    && (differs || ALWAYS_REPLAYED.matcher(name).matches())) {
                assignments.add("SESSION " + name + " = " + literal(name, value));
            }
        });
        return assignments.toString();
    }

    private static String literal(String name, String value) {
        if (value.isEmpty() && name.equals("character_set_results")) {
            return "NULL";
        }
        // A reset is under the server's default SQL mode, where a backslash escapes.
        return value.matches("-?\\d+(\\.\\d+)?")
                ? value
                : "'" + value.replace("\\", "\\\\").replace("'", "''") + "'";
    }

    private static Map<String, String> variables(Connection raw, String scope) throws SQLException {
        Map<String, String> variables = new LinkedHashMap<>();
        try (Statement statement = raw.createStatement();
                ResultSet rows = statement.executeQuery("SHOW " + scope + " VARIABLES")) {
            while (rows.next()) {
                variables.put(rows.getString(1), Objects.requireNonNullElse(rows.getString(2), ""));
            }
        }
        return variables;
    }
}

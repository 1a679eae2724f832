package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.sql.MySqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** Records a session's system variables, to set them again after a reset. */
final class MySqlVariables {
    /** These follow the current database or the account, or are always set. */
    private static final Set<String> NOT_REPLAYED =
            Set.of("character_set_database", "collation_database", "max_user_connections", "autocommit");

    /** Replayed even at their defaults: the drivers track these, and the reset command does not tell them. */
    private static final Set<String> ALWAYS_REPLAYED = Set.of(
            "tx_isolation",
            "transaction_isolation",
            "character_set_client",
            "character_set_connection",
            "character_set_results",
            "collation_connection");

    private MySqlVariables() {}

    /**
     * One statement that sets the variables as they are now, or null if the login also set user variables, which cannot be listed.
     *
     * @param asked the assignments that the driver made at login, some of which may have no global value to differ from
     */
    static @Nullable String replay(Connection raw, String asked) throws SQLException {
        Map<String, String> global = variables(raw, "GLOBAL");
        if (MySqlText.mayNameUserVariable(asked)
                || MySqlText.mayNameUserVariable(global.getOrDefault("init_connect", ""))) {
            return null;
        }
        Set<String> named = MySqlText.assignedNames(asked);
        StringJoiner assignments = new StringJoiner(", ", "SET ", "").add("autocommit = 1");
        variables(raw, "SESSION").forEach((name, value) -> {
            boolean needed = !value.equals(global.getOrDefault(name, value))
                    || named.contains(name)
                    || ALWAYS_REPLAYED.contains(name);
            if (needed && !NOT_REPLAYED.contains(name)) {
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

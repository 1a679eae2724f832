package dev.cistern.internal.dialect;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.StringJoiner;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Records a session's system variables, to set them again after a reset. */
final class MySqlVariables {
    /** These follow the current database or the account, or are always set. */
    private static final Set<String> NOT_REPLAYED =
            Set.of("character_set_database", "collation_database", "max_user_connections", "autocommit");

    /** Replayed even at their defaults: the drivers track these, and the reset command does not tell them. */
    private static final Pattern ALWAYS_REPLAYED = Pattern.compile(
            "(tx|transaction)_isolation|character_set_(client|connection|results)|collation_connection");

    private static final Pattern USER_VARIABLE = Pattern.compile("(?<!@)@(?!@)");
    private static final Pattern ASSIGNED_NAME = Pattern.compile("(\\w+)\\s*=");

    private MySqlVariables() {}

    /**
     * One statement that makes them as they are now. Null if the login also set user variables, which cannot be listed.
     *
     * @param asked the assignments that the driver made at login, some of which may have no global value to differ from
     */
    static @Nullable String replay(Connection raw, String asked) throws SQLException {
        Map<String, String> global = variables(raw, "GLOBAL");
        if (USER_VARIABLE.matcher(asked + " " + global.get("init_connect")).find()) {
            return null;
        }
        List<String> named = ASSIGNED_NAME
                .matcher(asked.toLowerCase(Locale.ROOT))
                .results()
                .map(assignment -> assignment.group(1))
                .toList();
        StringJoiner assignments = new StringJoiner(", ", "SET ", "").add("autocommit = 1");
        variables(raw, "SESSION").forEach((name, value) -> {
            boolean needed = !value.equals(global.getOrDefault(name, value))
                    || named.contains(name)
                    || ALWAYS_REPLAYED.matcher(name).matches();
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

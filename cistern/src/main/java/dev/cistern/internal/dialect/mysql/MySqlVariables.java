package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.MySqlText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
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

    /** The server's errors for a variable that is global only, read-only, or read-only in a session. */
    private static final Set<Integer> NOT_SETTABLE = Set.of(1229, 1238, 1621);

    private final List<String> assignments = new ArrayList<>(List.of("autocommit = 1"));

    private MySqlVariables() {}

    /**
     * The variables as they are now, or null if the login also set user variables, which cannot be listed.
     *
     * @param asked the assignments that the driver made at login, some of which may have no global value to differ from
     */
    static @Nullable MySqlVariables record(Connection raw, String asked) throws SQLException {
        Map<String, String> global = variables(raw, "GLOBAL");
        if (MySqlText.mayNameUserVariable(asked)
                || MySqlText.mayNameUserVariable(global.getOrDefault("init_connect", ""))) {
            return null;
        }
        Set<String> named = MySqlText.assignedNames(asked);
        MySqlVariables recorded = new MySqlVariables();
        variables(raw, "SESSION").forEach((name, value) -> {
            boolean needed = !value.equals(global.getOrDefault(name, value))
                    || named.contains(name)
                    || ALWAYS_REPLAYED.contains(name);
            if (needed && !NOT_REPLAYED.contains(name)) {
                recorded.assignments.add("SESSION " + name + " = " + literal(name, value));
            }
        });
        return recorded;
    }

    /**
     * Resets the session, and sets its variables in one statement. The server lists global variables among the session's, so
     * one that moved while they were recorded, as a GTID position does at each commit, has passed for the login's doing. The
     * server's refusal is what tells them apart.
     */
    void resetAndReplay(Connection raw, MySqlDriver driver) throws SQLException {
        driver.sendReset();
        if (trySet(raw, String.join(", ", assignments))) {
            return;
        }
        for (String assignment : List.copyOf(assignments)) {
            if (!trySet(raw, assignment)) {
                assignments.remove(assignment);
            }
        }
        // The trials may have changed the SQL mode under which the literals are read.
        driver.sendReset();
        Dialect.execute(raw, "SET " + String.join(", ", assignments));
    }

    private static boolean trySet(Connection raw, String assignments) throws SQLException {
        try {
            Dialect.execute(raw, "SET " + assignments);
            return true;
        } catch (SQLException e) {
            if (NOT_SETTABLE.contains(e.getErrorCode())) {
                return false;
            }
            throw e;
        }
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

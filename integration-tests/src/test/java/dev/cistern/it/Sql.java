package dev.cistern.it;

import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;

/** One-line statements and queries. */
public final class Sql {
    private Sql() {}

    public static void execute(Connection connection, String... statements) throws SQLException {
        for (String sql : statements) {
            try (Statement statement = connection.createStatement()) {
                statement.execute(sql);
            }
        }
    }

    /** The first value of the first row. */
    public static String text(Connection connection, String query) throws SQLException {
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            if (!row.next()) {
                throw new AssertionError("No row from: " + query);
            }
            return row.getString(1);
        }
    }

    public static long number(Connection connection, String query) throws SQLException {
        return Long.parseLong(text(connection, query));
    }

    public static long rows(Connection connection, String table) throws SQLException {
        return number(connection, "select count(*) from " + table);
    }

    public static void insert(Connection connection, String table, int id) throws SQLException {
        execute(connection, "insert into " + table + " values (" + id + ")");
    }
}

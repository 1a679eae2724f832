package dev.cistern.it.session;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.StringJoiner;

/** Results as text. */
final class Rows {
    private Rows() {}

    /** Reads the result to its end, and closes it. */
    static String of(ResultSet result) throws SQLException {
        try (result) {
            StringJoiner text = new StringJoiner(" ");
            while (result.next()) {
                StringJoiner row = new StringJoiner(",", "(", ")");
                for (int column = 1; column <= result.getMetaData().getColumnCount(); column++) {
                    row.add(result.getString(column));
                }
                text.add(row.toString());
            }
            return text.toString();
        }
    }

    /** The rows or the count that {@code execute} has left in the statement. */
    static String of(Statement statement, boolean hasRows) throws SQLException {
        return hasRows ? of(statement.getResultSet()) : "count " + statement.getUpdateCount();
    }
}

package dev.cistern.bench.measure;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;

/** The smallest query, prepared and with its answer checked. */
public final class SelectOne {
    private SelectOne() {}

    public static void through(DataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            on(connection);
        }
    }

    public static void on(Connection connection) throws SQLException {
        try (PreparedStatement statement = connection.prepareStatement("select 1");
                ResultSet result = statement.executeQuery()) {
            if (!result.next() || result.getInt(1) != 1) {
                throw new SQLException("select 1 gave another answer");
            }
        }
    }
}

package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import javax.sql.DataSource;

/** Checks what one loan leaves for the next, on a pool of one. */
final class Loans {
    interface Change {
        void make(Connection connection) throws SQLException;
    }

    interface Probe {
        Object read(Connection connection) throws SQLException;
    }

    private Loans() {}

    /** A probe that gives a query's value, or the state of its error. */
    static Probe outcomeOf(String query) {
        return connection -> {
            try {
                return Sql.text(connection, query);
            } catch (SQLException e) {
                return "error " + e.getSQLState();
            }
        };
    }

    /** The change shows in its own loan and not in the next. Twice, as a connection's first reset is not like the rest. */
    static void assertUndone(CisternDataSource pool, Change change, Probe probe) throws SQLException {
        Object original = read(pool, probe);
        for (int round = 0; round < 2; round++) {
            try (Connection connection = pool.getConnection()) {
                change.make(connection);
                assertThat(probe.read(connection)).as("after the change").isNotEqualTo(original);
            }
            assertThat(read(pool, probe)).as("in the next loan").isEqualTo(original);
        }
    }

    static void assertUndone(CisternDataSource pool, String change, String query) throws SQLException {
        assertUndone(pool, connection -> Sql.execute(connection, change), outcomeOf(query));
    }

    static void assertConnectionKept(CisternDataSource pool) {
        assertThat(pool.stats().closed()).isEmpty();
        assertThat(pool.stats().opened()).isOne();
    }

    static Object read(CisternDataSource pool, Probe probe) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return probe.read(connection);
        }
    }

    /** Runs one text in a loan of its own, as {@code JdbcTemplate} does, and gives its first value if it has one. */
    static String alone(DataSource pool, String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            ResultSet row = statement.execute(sql) ? statement.getResultSet() : null;
            return row != null && row.next() ? row.getString(1) : null;
        }
    }

    static void run(CisternDataSource pool, String... statements) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            Sql.execute(connection, statements);
        }
    }
}

package dev.cistern.internal.dialect.postgres;

import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.DriverApi;
import dev.cistern.internal.sql.PostgresText;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The custom settings of a PostgreSQL session that someone else has set up. The server cannot list them, and {@code RESET
 * ALL} would wipe them. So each is read before a loan first sets it, and only those that the loan named are put back.
 */
final class CustomSettings {
    private static final int MOST_REMEMBERED = 1024;

    private final Connection raw;
    private final ConnectionOrigin origin;

    /** The value that each setting had at first, as a SQL literal. */
    private final Map<String, String> originals = new HashMap<>();

    private final Set<String> touched = new HashSet<>();
    private boolean heardOfLoan;
    private boolean lost;

    CustomSettings(Connection raw, ConnectionOrigin origin) throws SQLException {
        this.raw = raw;
        this.origin = origin;
        read(raw, origin.customSettings());
    }

    void beforeSessionSql(String sql) throws SQLException {
        heardOfLoan = true;
        Set<String> names = PostgresText.customSettings(sql);
        if (names == null) {
            lost = true;
            return;
        }
        touched.addAll(names);
        if (!originals.keySet().containsAll(names)) {
            // If it is too late to read these settings here, later connections will read them at set-up.
            names.forEach(origin::sawCustomSetting);
            boolean lostBefore = lost;
            lost = true;
            lost = lostBefore || !readOutsideTransaction(names);
        }
    }

    void unknownChange() {
        lost = true;
    }

    /** The SQL that undoes the loan's changes, or null if they are not all known. */
    @Nullable
    String endLoan() {
        if (lost || !heardOfLoan) {
            return null;
        }
        StringBuilder undo = new StringBuilder();
        for (String name : touched) {
            undo.append("SELECT pg_catalog.set_config('" + name + "', " + originals.get(name) + ", false);");
        }
        touched.clear();
        heardOfLoan = false;
        return undo.toString();
    }

    /** Inside a transaction the query could take its snapshot, and would see the value of a {@code SET LOCAL}. */
    private boolean readOutsideTransaction(Set<String> names) throws SQLException {
        if (originals.size() >= MOST_REMEMBERED
                || !(DriverApi.as(raw, PostgresDialect.CONNECTION) instanceof Connection driver)
                || PostgresDialect.INSTANCE.isKnownInTransaction(raw)) {
            return false;
        }
        boolean autoCommit = driver.getAutoCommit();
        driver.setAutoCommit(true);
        try {
            return read(driver, names);
        } finally {
            if (!driver.isClosed()) {
                driver.setAutoCommit(autoCommit);
            }
        }
    }

    /** Reads the original values. Gives false if the server refuses, as it does for a superuser's setting. */
    private boolean read(Connection connection, Collection<String> names) throws SQLException {
        List<String> unread =
                names.stream().filter(name -> !originals.containsKey(name)).toList();
        if (unread.isEmpty()) {
            return true;
        }
        String query = unread.stream()
                .map(name -> "pg_catalog.quote_nullable(pg_catalog.current_setting('" + name + "', true))")
                .collect(Collectors.joining(", ", "SELECT ", ""));
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            row.next();
            for (int i = 0; i < unread.size(); i++) {
                originals.put(unread.get(i), row.getString(i + 1));
            }
            return true;
        } catch (SQLException e) {
            if (connection.isClosed()) {
                throw e;
            }
            return false;
        }
    }
}

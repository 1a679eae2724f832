package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.Reset;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The protocol's reset command, and what it leaves undone. It returns every variable to the server's default, losing what
 * the driver set at login, and it keeps the current database and role. That makes three round trips: the command, the
 * variables, and a look at the database and the role.
 */
final class MySqlReset implements Reset {
    private record Identity(@Nullable String role, @Nullable String database) {}

    private final Dialect dialect;
    private final Connection raw;
    private final MySqlDriver driver;
    private final MySqlVariables variables;
    private final @Nullable String initSql;
    private final Identity original;

    /** Whether the command has been seen to work here. An option or a proxy may turn it into nothing. */
    private boolean proven;

    private MySqlReset(
            Dialect dialect, Connection raw, MySqlDriver driver, MySqlVariables variables, @Nullable String initSql)
            throws SQLException {
        this.dialect = dialect;
        this.raw = raw;
        this.driver = driver;
        this.variables = variables;
        this.initSql = initSql;
        this.original = identity(raw);
    }

    static @Nullable Reset prepare(Dialect dialect, Connection raw, @Nullable String initSql) throws SQLException {
        MySqlDriver driver = MySqlDriver.ifItCanReset(raw);
        MySqlVariables variables = driver == null ? null : MySqlVariables.record(raw, driver.sessionVariables());
        return driver == null || variables == null ? null : new MySqlReset(dialect, raw, driver, variables, initSql);
    }

    @Override
    public boolean run() throws SQLException {
        if (!proven) {
            Dialect.execute(raw, "SET @cistern_reset = 1");
        }
        variables.resetAndReplay(raw, driver);
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        }
        Identity found = identity(raw);
        proven = true;
        if (!found.equals(original) && !restoreIdentity(found)) {
            return false;
        }
        if (initSql != null) {
            dialect.runScript(raw, initSql);
        }
        return true;
    }

    @Override
    public boolean rollsBack() {
        return proven;
    }

    /** The role comes first, as it may be what gives access to the database. */
    private boolean restoreIdentity(Identity found) throws SQLException {
        String role = original.role();
        if (!Objects.equals(found.role(), role)) {
            // MySQL gives a list of roles that is ready for use, and MariaDB a bare name.
            boolean ready = role != null && (role.equals("NONE") || role.startsWith("`"));
            Dialect.execute(raw, "SET ROLE " + (role == null ? "NONE" : ready ? role : quoted(role)));
        }
        String database = original.database();
        if (!Objects.equals(found.database(), database)) {
            if (database == null) {
                return false;
            }
            // In SQL, because a driver that has not noticed the change may skip setCatalog.
            Dialect.execute(raw, "USE " + quoted(database));
        }
        return true;
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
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
}

package dev.cistern.internal.dialect.registry;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** SQLite. It has no link to lose, no SQL states and no session reset. */
final class SqliteDialect extends Dialect {
    static final Dialect INSTANCE = new SqliteDialect();

    private static final int BUSY = 5;
    private static final int LOCKED = 6;

    @Override
    public Syntax syntax() {
        return Syntax.SQLITE;
    }

    @Override
    public Storage storage(String url) {
        if (!url.contains("sqlite:")) {
            return Storage.LOCAL;
        }
        String file = url.substring(url.indexOf("sqlite:") + "sqlite:".length());
        if (file.startsWith("file:") && (file.contains(":memory:") || file.contains("mode=memory"))) {
            return file.contains("cache=shared") ? Storage.SHARED_MEMORY : Storage.PRIVATE_MEMORY;
        }
        if (file.contains("vfs=memdb")) {
            return file.startsWith("file:/") ? Storage.SHARED_MEMORY : Storage.PRIVATE_MEMORY;
        }
        // With no name at all, it is a temporary file that goes with its connection.
        boolean unnamed = file.matches("(file:)?(\\?.*)?");
        return unnamed || file.startsWith(":memory:") ? Storage.PRIVATE_MEMORY : Storage.LOCAL;
    }

    @Override
    public String temporaryTablesQuery() {
        return "SELECT name FROM sqlite_temp_master WHERE type = 'table'";
    }

    /** An unfinished result also keeps a cancel in force, which then fails every statement. */
    @Override
    public boolean cursorsOutliveRollback() {
        return true;
    }

    @Override
    public @Nullable FailureReason judgeOpenFailure(SQLException error) {
        return mayPass(error) ? null : FailureReason.MISCONFIGURED;
    }

    @Override
    public boolean mayPass(SQLException error) {
        return error.getErrorCode() == BUSY || error.getErrorCode() == LOCKED;
    }

    /** The driver keeps a transaction open whenever auto-commit is off, and fails if SQL has begun or ended one. */
    @Override
    public void rollBackAnything(Connection raw) throws SQLException {
        try {
            execute(raw, "ROLLBACK");
        } catch (SQLException e) {
            if (!String.valueOf(e.getMessage()).contains("no transaction is active")) {
                throw e;
            }
        }
        if (!raw.getAutoCommit()) {
            execute(raw, "BEGIN");
            raw.setAutoCommit(true);
        }
    }

    /** Only {@code executeUpdate} goes past the first statement. */
    @Override
    public void runScript(Connection raw, String sql) throws SQLException {
        try (Statement statement = raw.createStatement()) {
            statement.executeUpdate(sql);
        }
    }
}

package dev.cistern.internal.dialect.registry;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** DuckDB. It gets plain JDBC, but for the meaning of its URLs and errors, and the way to roll back. */
final class DuckDbDialect extends Dialect {
    static final Dialect INSTANCE = new DuckDbDialect();

    private static final Pattern IN_MEMORY = Pattern.compile("duckdb:\\s*(?::?memory:([^;\\s]?)|(?=;|$))");

    @Override
    public Storage storage(String url) {
        Matcher memory = IN_MEMORY.matcher(url);
        if (!memory.find()) {
            return Storage.LOCAL;
        }
        return memory.group(1) == null || memory.group(1).isEmpty() ? Storage.PRIVATE_MEMORY : Storage.SHARED_MEMORY;
    }

    /** There is no link to lose, and the driver gives 08003 for any closed object. */
    @Override
    public ErrorVerdict judge(SQLException error) {
        return ErrorVerdict.ORDINARY;
    }

    /**
     * The driver does not see a transaction that SQL has begun or ended, and only a rollback of its own that succeeds puts
     * it right. Until then it would begin none, and commit each statement.
     */
    @Override
    public void rollBackAnything(Connection raw) throws SQLException {
        raw.setAutoCommit(false);
        try {
            raw.rollback();
        } catch (SQLException e) {
            if (String.valueOf(e.getMessage()).contains("no transaction is active")) {
                execute(raw, "BEGIN");
            }
            raw.rollback();
        }
        raw.setAutoCommit(true);
    }
}

package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.Deferral;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Neither driver can send two statements in one packet by default, so a pool thread sends the commit. */
final class MySqlDeferral implements Deferral {
    /** The flags in each of the server's answers for an open transaction, and for one that is read-only. */
    private static final int IN_READ_ONLY_TRANSACTION = 1 | 8192;

    private final Connection raw;
    private final boolean isMariaDbs;

    private MySqlDeferral(Connection raw, boolean isMariaDbs) {
        this.raw = raw;
        this.isMariaDbs = isMariaDbs;
    }

    /** A wrapper may watch commits, and a connection to several hosts may move between transactions. */
    static @Nullable Deferral of(Connection raw) throws SQLException {
        if (raw.getClass().getName().equals(MySqlDialect.MYSQL_CLASS)) {
            return new MySqlDeferral(raw, false);
        }
        return MySqlDialect.singleHostClient(raw) != null ? new MySqlDeferral(raw, true) : null;
    }

    @Override
    public boolean isInSoundReadOnlyTransaction() throws SQLException {
        return (MySqlDialect.statusFlags(raw, isMariaDbs) & IN_READ_ONLY_TRANSACTION) == IN_READ_ONLY_TRANSACTION;
    }
}

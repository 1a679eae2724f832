package dev.cistern.internal.delegate;

import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The hooks of a connection. */
public interface ConnectionDelegate extends Delegate<Connection> {
    /** The borrower's call of {@code createStatement}, {@code prepareStatement} or {@code prepareCall}. */
    interface StatementMaker {
        Statement make(Connection connection) throws SQLException;
    }

    /**
     * Gives a wrapper of the given type, whose target the maker makes, now or later.
     *
     * @param sql null for a plain statement
     * @param asksKeys whether the borrower has asked for generated keys
     */
    Statement statement(Class<? extends Statement> type, @Nullable String sql, boolean asksKeys, StatementMaker maker)
            throws SQLException;
}

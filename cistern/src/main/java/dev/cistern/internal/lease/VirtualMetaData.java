package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import java.sql.Connection;
import java.sql.SQLException;

/** A movable handle's metadata. Each question goes to whichever connection the handle would use. */
public final class VirtualMetaData extends ForwardingVirtualDatabaseMetaData {
    VirtualMetaData(VirtualConnection connection) {
        super(connection);
    }

    @Override
    public Connection getConnection() throws SQLException {
        connection.tenancy.requireOpen();
        return connection;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        connection.tenancy.requireOpen();
        return type.isInstance(this) ? type.cast(this) : super.unwrap(type);
    }

    /** Only questions that have rows for an answer can depend on a transaction. */
    @Override
    <R> R ask(boolean forRows, Question<R> question) throws SQLException {
        Physical physical = forRows ? connection.tenancy.begin() : connection.tenancy.beginLocally();
        try {
            return question.to(physical.connection().getMetaData());
        } finally {
            connection.tenancy.end();
        }
    }

    /** For the two methods that JDBC does not let fail. */
    @Override
    int askUnchecked(Question<Integer> question) {
        try {
            return ask(false, question);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }
}

package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;

/** A movable handle's metadata. Each question goes to whichever connection the handle would use. */
public final class MovableMetaData extends ForwardingMovableDatabaseMetaData {
    MovableMetaData(MovableConnection connection) {
        super(connection);
    }

    @Override
    public Connection getConnection() throws SQLException {
        binding.requireOpen();
        return connection;
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        binding.requireOpen();
        return type.isInstance(this) ? type.cast(this) : super.unwrap(type);
    }

    /** Only questions that have rows for an answer can depend on a transaction. */
    @Override
    DatabaseMetaData begin(boolean forRows) throws SQLException {
        BorrowedSession physical = forRows ? binding.begin() : binding.beginLocally();
        try {
            return physical.connection().getMetaData();
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    /** For the two methods that JDBC does not let fail. */
    @Override
    DatabaseMetaData beginUnchecked() {
        try {
            return begin(false);
        } catch (SQLException e) {
            throw new IllegalStateException(e.getMessage(), e);
        }
    }
}

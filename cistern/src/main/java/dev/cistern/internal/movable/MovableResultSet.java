package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.handle.ResultSetHandle;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A movable handle's result. The connection stays while it is open. */
public final class MovableResultSet extends ForwardingMovableResultSet {
    /** Another open result of the same statement. */
    @Nullable
    MovableResultSet earlier;

    private final MovableConnection connection;
    private final @Nullable MovableStatement statement;
    private final @Nullable BorrowedSession madeOn;

    MovableResultSet(MovableConnection connection, @Nullable MovableStatement statement, ResultSet target) {
        super(target);
        this.connection = connection;
        this.statement = statement;
        this.madeOn = connection.binding.lastUsed();
    }

    /** For metadata and cursors, which no statement of the borrower's will close. */
    static @Nullable ResultSet ownedBy(MovableConnection connection, @Nullable ResultSet physical) {
        if (physical == null) {
            return null;
        }
        MovableResultSet result = new MovableResultSet(connection, null, physical);
        ConnectionBinding binding = connection.binding;
        binding.beginAsIs();
        if (!binding.isOver()) {
            binding.dependents.addBound(result);
        }
        binding.end();
        return result;
    }

    /** Passes on a column's or a parameter's value, which may be a cursor. */
    @SuppressWarnings("unchecked") // Callers ask for Object or ResultSet.
    static <T> @Nullable T value(MovableConnection connection, @Nullable T value) {
        return value instanceof ResultSetHandle cursor ? (T) ownedBy(connection, cursor) : value;
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        connection.binding.requireOpen();
        return statement;
    }

    @Override
    public void close() throws SQLException {
        ConnectionBinding binding = connection.binding;
        boolean alone = binding.beginClosing();
        try {
            if (!binding.isOver()) {
                target.close();
            }
            if (alone && statement != null) {
                statement.resultClosed(this);
            } else if (alone) {
                binding.dependents.remove(this);
            }
        } finally {
            binding.endClosing(alone);
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        connection.binding.requireOpen();
        return type.isInstance(this) ? type.cast(this) : target.unwrap(type);
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        return target.isWrapperFor(type) || type.isInstance(this);
    }

    @Override
    boolean needsConnection() {
        try {
            return !target.isClosed();
        } catch (SQLException e) {
            return false;
        }
    }

    @Override
    void detach() {
        try {
            target.close();
        } catch (SQLException e) {
            // The connection's own handle has judged the error, and closes whatever is left when it goes back.
        }
    }

    @Override
    <T> @Nullable T value(@Nullable T value) {
        return value(connection, value);
    }

    /** A change of a row belongs to the transaction that is current now, so it must be on that one's connection. */
    @Override
    void changeRow(Change change) throws SQLException {
        ConnectionBinding binding = connection.binding;
        BorrowedSession physical = binding.begin();
        try {
            if (physical != madeOn) {
                throw StatementBinding.gone("This result was read from");
            }
            binding.guard.executing(physical, "INSERT");
            change.run();
            binding.guard.executed();
        } finally {
            binding.end();
        }
    }
}

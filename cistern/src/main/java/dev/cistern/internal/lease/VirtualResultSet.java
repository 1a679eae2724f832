package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.jdbc.ResultSetHandle;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** A movable handle's result. The connection stays while it is open. */
public final class VirtualResultSet extends ForwardingVirtualResultSet {
    /** Another open result of the same statement. */
    @Nullable
    VirtualResultSet earlier;

    private final VirtualConnection connection;
    private final @Nullable VirtualStatement statement;
    private final @Nullable Physical madeOn;

    VirtualResultSet(VirtualConnection connection, @Nullable VirtualStatement statement, ResultSet target) {
        super(target);
        this.connection = connection;
        this.statement = statement;
        this.madeOn = connection.tenancy.lastUsed();
    }

    /** For metadata and cursors, which no statement of the borrower's will close. */
    static @Nullable ResultSet ownedBy(VirtualConnection connection, @Nullable ResultSet physical) {
        if (physical == null) {
            return null;
        }
        VirtualResultSet result = new VirtualResultSet(connection, null, physical);
        Tenancy tenancy = connection.tenancy;
        tenancy.beginAsIs();
        if (!tenancy.isOver()) {
            tenancy.dependents.addBound(result);
        }
        tenancy.end();
        return result;
    }

    /** Passes on a column's or a parameter's value, which may be a cursor. */
    @SuppressWarnings("unchecked") // Callers ask for Object or ResultSet.
    static <T> @Nullable T value(VirtualConnection connection, @Nullable T value) {
        return value instanceof ResultSetHandle cursor ? (T) ownedBy(connection, cursor) : value;
    }

    @Override
    public @Nullable Statement getStatement() throws SQLException {
        connection.tenancy.requireOpen();
        return statement;
    }

    @Override
    public void close() throws SQLException {
        Tenancy tenancy = connection.tenancy;
        boolean alone = tenancy.beginClosing();
        try {
            if (!tenancy.isOver()) {
                target.close();
            }
            if (alone && statement != null) {
                statement.resultClosed(this);
            } else if (alone) {
                tenancy.dependents.remove(this);
            }
        } finally {
            tenancy.endClosing(alone);
        }
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        connection.tenancy.requireOpen();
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
        Tenancy tenancy = connection.tenancy;
        Physical physical = tenancy.begin();
        try {
            if (physical != madeOn) {
                throw MovableStatement.gone("This result was read from");
            }
            tenancy.guard.executing(physical, "INSERT");
            change.run();
            tenancy.guard.executed();
        } finally {
            tenancy.end();
        }
    }
}

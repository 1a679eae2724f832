package dev.cistern.internal.lease;

import dev.cistern.PinReason;
import dev.cistern.internal.jdbc.Physical;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/** A connection handle that takes a physical connection when it needs one, and not always the same one. */
public final class VirtualConnection extends ForwardingVirtualConnection {
    VirtualConnection(Tenancy tenancy) {
        super(tenancy);
    }

    @Override
    public void close() {
        tenancy.close();
    }

    @Override
    public boolean isClosed() throws SQLException {
        return tenancy.isClosed();
    }

    /** Takes a connection if it has none, since that is what a health check wants to know about. */
    @Override
    public boolean isValid(int seconds) throws SQLException {
        if (seconds < 0) {
            throw new SQLException("The timeout cannot be negative: " + seconds, "22023");
        }
        Physical physical;
        try {
            physical = tenancy.beginLocally();
        } catch (SQLException noConnection) {
            return false;
        }
        try {
            return physical.connection().isValid(seconds);
        } finally {
            tenancy.end();
        }
    }

    @Override
    public void abort(Executor executor) throws SQLException {
        tenancy.abort(executor);
    }

    @Override
    public void commit() throws SQLException {
        endTransaction(true);
    }

    @Override
    public void rollback() throws SQLException {
        endTransaction(false);
    }

    /** Those of a connection that has gone back are lost. */
    @Override
    public @Nullable SQLWarning getWarnings() throws SQLException {
        tenancy.requireOpen();
        Physical physical = tenancy.attached();
        return physical == null ? null : physical.connection().getWarnings();
    }

    @Override
    public void clearWarnings() throws SQLException {
        tenancy.requireOpen();
        Physical physical = tenancy.attached();
        if (physical != null) {
            physical.connection().clearWarnings();
        }
    }

    @Override
    public DatabaseMetaData getMetaData() throws SQLException {
        tenancy.requireOpen();
        return new VirtualMetaData(this);
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        tenancy.requireOpen();
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        Physical physical = tenancy.begin();
        try {
            T raw = physical.connection().unwrap(type);
            tenancy.pin(PinReason.UNWRAP);
            return raw;
        } finally {
            tenancy.end();
        }
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        tenancy.requireOpen();
        return type.isInstance(this)
                || locally(physical -> physical.connection().isWrapperFor(type));
    }

    @Override
    public String toString() {
        return "Cistern connection handle " + Integer.toHexString(hashCode());
    }

    @Override
    void requireLocalTransaction(String call) throws SQLException {
        tenancy.requireOpen();
        if (tenancy.isInGlobalTransaction()) {
            throw refusedInGlobalTransaction(call);
        }
    }

    private void endTransaction(boolean commit) throws SQLException {
        requireLocalTransaction(commit ? "commit" : "rollback");
        // Under auto-commit it is for the driver to say whether the call is an error.
        if (tenancy.attached() != null || getAutoCommit()) {
            locally(physical -> {
                if (commit) {
                    tenancy.guard.committing(physical);
                    physical.connection().commit();
                } else {
                    physical.connection().rollback();
                }
                tenancy.transactionEnded();
                return true;
            });
        }
    }
}

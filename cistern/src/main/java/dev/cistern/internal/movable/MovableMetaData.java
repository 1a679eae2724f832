package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingDatabaseMetaData;
import dev.cistern.internal.handle.BorrowedSession;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A movable handle's metadata. Each question goes to whichever connection the handle would use. */
public final class MovableMetaData implements DelegatingDatabaseMetaData {
    private final MovableConnection connection;
    private final ConnectionBinding binding;

    /** The connection whose manual commit is paused for the call under way. */
    private @Nullable BorrowedSession paused;

    MovableMetaData(MovableConnection connection) {
        this.connection = connection;
        this.binding = connection.binding;
    }

    @Override
    public Connection getConnection() throws SQLException {
        binding.requireOpen();
        return connection;
    }

    /** Spring asks this in order to translate an error, and so would repeat a wait that has just failed. */
    @Override
    public String getDatabaseProductName() throws SQLException {
        String known = binding.pool.lender.context().metaData.knownProductName();
        return known != null ? known : DelegatingDatabaseMetaData.super.getDatabaseProductName();
    }

    /** Spring takes a failed wait here for a no, and then waits again to send the rows one by one. */
    @Override
    public boolean supportsBatchUpdates() throws SQLException {
        return binding.pool.lender.context().metaData.isKnownToSupportBatches()
                || DelegatingDatabaseMetaData.super.supportsBatchUpdates();
    }

    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        binding.requireOpen();
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        binding.beginLocally();
        try {
            return target().unwrap(type);
        } finally {
            binding.end();
        }
    }

    @Override
    public boolean isWrapperFor(Class<?> type) throws SQLException {
        binding.beginLocally();
        try {
            return target().isWrapperFor(type);
        } finally {
            binding.end();
        }
    }

    /**
     * Only a question that is answered with rows can depend on a transaction, so no other joins a global one. Nor may
     * another begin a local one, which would keep the connection from joining.
     */
    @Override
    public boolean begin(Call call) throws SQLException {
        if (binding.isOver()) {
            return false;
        }
        if (call == Call.QUERY) {
            binding.begin();
            return true;
        }
        BorrowedSession borrowed = binding.beginLocally();
        try {
            paused = binding.membership != null && BranchMembership.pauseManualCommit(borrowed) ? borrowed : null;
            return true;
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    @Override
    public DatabaseMetaData target() throws SQLException {
        return binding.isOver()
                ? binding.pool.lender.context().metaData
                : binding.current().connection().getMetaData();
    }

    @Override
    public void end(Call call, @Nullable Throwable failure) throws SQLException {
        BorrowedSession borrowed = paused;
        paused = null;
        try {
            if (borrowed != null) {
                BranchMembership.resumeManualCommit(borrowed);
            }
        } finally {
            binding.end();
        }
    }

    @Override
    public <V> @Nullable V result(@Nullable V answer) {
        return MovableResultSet.wrapIfCursor(connection, answer);
    }
}

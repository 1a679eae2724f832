package dev.cistern.internal.session;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * A connection as the driver gave it.
 *
 * @param pooled the physical connection, where {@code connection} is only the driver's handle to it
 * @param timeoutIsOurs whether the pool set its network timeout, and so must remove it after the login
 */
public record Link(Connection connection, @Nullable PooledConnection pooled, boolean timeoutIsOurs) {
    /** Asks the driver for its handle only once, because asking again would close the first one. */
    static Link of(PooledConnection pooled) throws SQLException {
        try {
            return new Link(pooled.getConnection(), pooled, false);
        } catch (SQLException | RuntimeException | Error e) {
            pooled.close();
            throw e;
        }
    }

    void close() throws SQLException {
        if (pooled != null) {
            pooled.close();
        } else {
            connection.close();
        }
    }

    void abort() throws SQLException {
        try {
            connection.abort(Runnable::run);
        } catch (UnsupportedOperationException | AbstractMethodError e) {
            throw new SQLException("The driver cannot abort a connection", e);
        }
    }

    /** Closes it without committing, on a driver that commits on close too. */
    void discard(Rollback rollback) throws SQLException {
        try {
            if (!connection.isClosed()) {
                rollback.run();
            }
        } catch (SQLException | RuntimeException | Error e) {
            abort();
        } finally {
            close();
        }
    }

    interface Rollback {
        void run() throws SQLException;
    }
}

package dev.cistern.internal.session;

import java.sql.Connection;
import java.sql.SQLException;
import javax.sql.PooledConnection;
import org.jspecify.annotations.Nullable;

/**
 * A connection as the driver gave it.
 *
 * @param pooled the physical connection, where {@code connection} is only the driver's handle to it
 * @param timeoutIsOurs whether its network timeout was set by us, for the login only
 */
public record Link(Connection connection, @Nullable PooledConnection pooled, boolean timeoutIsOurs) {
    /** Asks for the handle only once: a second one would close the first. */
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

package dev.cistern.internal.session;

import dev.cistern.ErrorVerdict;
import dev.cistern.internal.dialect.Dialect;
import java.sql.Connection;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** For driver calls that the pool can do without. */
public final class OptionalCalls {
    interface Question<R> {
        @Nullable
        R run() throws SQLException;
    }

    private OptionalCalls() {}

    /** A call that the driver or the server does not offer is no failure. A lost connection is. */
    static void rethrowIfLinkFailed(Connection raw, Dialect dialect, Throwable failure) throws SQLException {
        if (failure instanceof SQLException error && (raw.isClosed() || dialect.judge(error) == ErrorVerdict.FATAL)) {
            throw error;
        }
    }

    /** Null if the driver does not offer the call, whichever way it has of saying so. */
    static <R> @Nullable R ask(Connection raw, Dialect dialect, Question<R> call) throws SQLException {
        try {
            return call.run();
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            rethrowIfLinkFailed(raw, dialect, e);
            return null;
        }
    }

    /** Sets the network timeout, and says whether the driver has one. */
    static boolean setNetworkTimeout(Connection raw, Dialect dialect, int millis) throws SQLException {
        try {
            SessionProperty.NETWORK_TIMEOUT.write(raw, millis);
            return true;
        } catch (SQLException | RuntimeException | AbstractMethodError e) {
            rethrowIfLinkFailed(raw, dialect, e);
            return false;
        }
    }
}

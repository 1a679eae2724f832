package dev.cistern.internal.dialect;

import dev.cistern.ErrorVerdict;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLRecoverableException;
import java.sql.SQLTimeoutException;
import org.jspecify.annotations.Nullable;

/** The part of a {@link Dialect} that says what a database's errors mean. */
public interface ErrorRules {
    /** Judges one link in the chain of an error from a connection that the driver has not closed. */
    default ErrorVerdict judge(SQLException error) {
        String state = state(error);
        if (state.startsWith("08") || state.startsWith("57P0") || error instanceof SQLRecoverableException) {
            return ErrorVerdict.FATAL;
        }
        return state.equals("25006") ? ErrorVerdict.READ_ONLY : ErrorVerdict.ORDINARY;
    }

    /** Judges one link in the chain of a failure to open. Null means that a retry may help. */
    default @Nullable FailureReason judgeOpenFailure(SQLException error) {
        String state = state(error);
        if (state.startsWith("28")) {
            return FailureReason.REJECTED_LOGIN;
        }
        boolean wrong = state.matches("(42|22|0A|3D|3F).*") || error instanceof SQLFeatureNotSupportedException;
        return wrong ? FailureReason.MISCONFIGURED : null;
    }

    /** Whether the same statement may work later: it met a lock, a limit, a cancel or a troubled server, or it does not say. */
    default boolean mayPass(SQLException error) {
        return judge(error) != ErrorVerdict.ORDINARY
                || error instanceof SQLTimeoutException
                || state(error).isEmpty()
                || state(error).matches("(40|53|55|57|58|70|HYT).*");
    }

    static String state(SQLException error) {
        String state = error.getSQLState();
        return state == null ? "" : state;
    }
}

package dev.cistern.jta;

import java.sql.SQLException;
import javax.transaction.xa.XAException;
import org.jspecify.annotations.Nullable;

/** Reads drivers' XA errors, whose codes are often wrong, and makes our own. */
final class XaErrors {
    private XaErrors() {}

    static XAException of(int code, String message, @Nullable Throwable cause) {
        XAException error = new XAException(cause == null ? message : message + ": " + cause);
        error.errorCode = code;
        error.initCause(cause);
        return error;
    }

    /** Whether the database has said that it rolled back: by an XA code, a broken constraint or a conflict. */
    static boolean isRollback(Throwable error) {
        if (error instanceof XAException xa) {
            return (xa.errorCode >= XAException.XA_RBBASE && xa.errorCode <= XAException.XA_RBEND)
                    || (xa.getCause() instanceof SQLException cause && isRollback(cause));
        }
        // 40003 means that the outcome is unknown.
        return error instanceof SQLException sql
                && String.valueOf(sql.getSQLState()).matches("23...|40(?!003)...");
    }

    /** For the end of a prepared branch. Anything short of the database's own verdict has to mean "try again". */
    static XAException inSecondPhase(Exception error) {
        if (error instanceof XAException xa
                && ((xa.errorCode >= XAException.XA_HEURMIX && xa.errorCode <= XAException.XA_HEURHAZ)
                        || (xa.errorCode >= XAException.XA_RBBASE && xa.errorCode <= XAException.XA_RBEND))) {
            return xa;
        }
        return of(XAException.XAER_RMFAIL, "The branch is left for recovery", error);
    }
}

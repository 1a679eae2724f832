package dev.cistern.internal.session;

import dev.cistern.ErrorVerdict;
import dev.cistern.PermanentBorrowException;
import dev.cistern.TransientBorrowException;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.io.IOException;
import java.sql.SQLClientInfoException;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads drivers' errors and makes the pool's own. */
public final class Errors {
    static final int LONGEST_CHAIN = 32;

    private Errors() {}

    /** The error with its causes, next exceptions and suppressed ones, each once. */
    static List<Throwable> chain(Throwable error) {
        List<Throwable> chain = new ArrayList<>(List.of(error));
        for (int i = 0; i < chain.size(); i++) {
            Throwable link = chain.get(i);
            extend(chain, link.getCause());
            extend(chain, link instanceof SQLException sql ? sql.getNextException() : null);
            for (Throwable suppressed : link.getSuppressed()) {
                extend(chain, suppressed);
            }
        }
        return chain;
    }

    /** The gravest verdict on the error or on any in its {@linkplain #chain chain}. */
    static ErrorVerdict judge(SQLException error, Dialect dialect) {
        ErrorVerdict gravest = ErrorVerdict.ORDINARY;
        for (Throwable link : chain(error)) {
            ErrorVerdict verdict = link instanceof SQLException sql ? dialect.judge(sql) : ErrorVerdict.ORDINARY;
            if (verdict == ErrorVerdict.ORDINARY && link instanceof IOException) {
                verdict = ErrorVerdict.DOUBTFUL;
            }
            gravest = verdict.compareTo(gravest) > 0 ? verdict : gravest;
        }
        return gravest;
    }

    /**
     * Some drivers turn a stack overflow or a full heap into an exception. An {@link AbstractMethodError} does not count:
     * it only says that an old driver lacks the method, and frameworks probe for that.
     */
    public static boolean isOrWrapsError(Throwable failure) {
        if (failure instanceof Error) {
            return !(failure instanceof AbstractMethodError);
        }
        for (Throwable link : chain(failure)) {
            if (link instanceof VirtualMachineError) {
                return true;
            }
        }
        return false;
    }

    static FailureReason judgeOpenFailure(Throwable error, Dialect dialect) {
        for (Throwable link : chain(error)) {
            FailureReason reason = link instanceof SQLException sql ? dialect.judgeOpenFailure(sql) : null;
            if (reason != null) {
                return reason;
            }
        }
        return FailureReason.UNREACHABLE;
    }

    public static SQLException borrowFailed(Refusal refusal) {
        return borrowFailed(refusal.reason(), String.valueOf(refusal.getMessage()), refusal.getCause());
    }

    /** Carries the cause's state and code, which is what frameworks translate by. */
    public static SQLException borrowFailed(FailureReason reason, String message, @Nullable Throwable cause) {
        String state = reason == FailureReason.CLOSED ? "08003" : "08001";
        int code = 0;
        if (cause instanceof SQLException sql && sql.getSQLState() != null) {
            state = sql.getSQLState();
            code = sql.getErrorCode();
        }
        return reason.isRetryable()
                ? new TransientBorrowException(reason, message, state, code, cause)
                : new PermanentBorrowException(reason, message, state, code, cause);
    }

    public static SQLException closed(@Nullable CloseCause revokedBecause) {
        String why = revokedBecause == null
                ? ""
                : switch (revokedBecause) {
                    case BROKEN -> ": it failed earlier with a fatal error";
                    case ABORTED -> ": it was aborted";
                    case ERROR -> ": an Error, such as a stack overflow, passed through it";
                    case ABANDONED -> ": the pool took it back after abandonTimeout, and rolled back its work";
                    case IDLE_IN_TRANSACTION ->
                        ": the pool took it back after idleInTransactionTimeout, and rolled back its work";
                    case SHUTDOWN -> ": its pool was closed, and its work was rolled back";
                    default -> " (" + revokedBecause + ")";
                };
        return new SQLNonTransientConnectionException("The connection is closed" + why, "08003");
    }

    public static SQLClientInfoException asClientInfoError(SQLException e) {
        return e instanceof SQLClientInfoException already
                ? already
                : new SQLClientInfoException(e.getMessage(), e.getSQLState(), e.getErrorCode(), Map.of(), e);
    }

    private static void extend(List<Throwable> chain, @Nullable Throwable link) {
        if (link != null && chain.size() < LONGEST_CHAIN && !chain.contains(link)) {
            chain.add(link);
        }
    }
}

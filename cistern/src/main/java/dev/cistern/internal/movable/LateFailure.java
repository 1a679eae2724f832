package dev.cistern.internal.movable;

import dev.cistern.TransientBorrowException;
import java.sql.SQLException;

/**
 * Shapes the failure of a wait that came after {@code getConnection}. Spring reports a failed {@code getConnection} as a
 * {@code DataAccessResourceFailureException}. It translates a statement's error by its class first, and puts a transient
 * one in another family, which the application's handlers would miss. Only the stack tells who will catch the error.
 */
final class LateFailure {
    private LateFailure() {}

    /** The failure itself, unless Spring is about to translate it. Then it is wrapped so that only its state counts. */
    static SQLException forCaller(TransientBorrowException failure) {
        for (StackTraceElement frame : failure.getStackTrace()) {
            String caller = frame.getClassName();
            if (caller.equals(MovablePool.class.getName())) {
                // The wait was that of getConnection itself.
                break;
            }
            if (caller.startsWith("org.springframework.jdbc.core.") || caller.startsWith("org.mybatis.spring.")) {
                return new SQLException(failure.getMessage(), "08001", failure);
            }
        }
        return failure;
    }
}

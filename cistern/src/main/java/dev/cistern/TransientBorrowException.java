package dev.cistern;

import dev.cistern.pool.FailureReason;
import java.sql.SQLTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** A failed borrow that may succeed if it is tried again. */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public final class TransientBorrowException extends SQLTransientConnectionException implements BorrowFailure {
    private static final long serialVersionUID = 1;

    private final FailureReason reason;

    public TransientBorrowException(
            FailureReason reason, String message, String sqlState, int vendorCode, @Nullable Throwable cause) {
        super(message, sqlState, vendorCode, cause);
        this.reason = reason;
    }

    @Override
    public FailureReason reason() {
        return reason;
    }
}

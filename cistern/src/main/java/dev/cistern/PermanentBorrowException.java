package dev.cistern;

import dev.cistern.pool.FailureReason;
import java.sql.SQLNonTransientConnectionException;
import org.jspecify.annotations.Nullable;

/** A failed borrow that will fail again until something is changed. */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public final class PermanentBorrowException extends SQLNonTransientConnectionException implements BorrowFailure {
    private static final long serialVersionUID = 1;

    private final FailureReason reason;

    public PermanentBorrowException(
            FailureReason reason, String message, String sqlState, int vendorCode, @Nullable Throwable cause) {
        super(message, sqlState, vendorCode, cause);
        this.reason = reason;
    }

    @Override
    public FailureReason reason() {
        return reason;
    }
}

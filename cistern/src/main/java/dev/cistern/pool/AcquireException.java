package dev.cistern.pool;

import org.jspecify.annotations.Nullable;

/** A {@link Pool} could not lend a resource. The message says why, and who holds the resources. */
public final class AcquireException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final FailureReason reason;

    AcquireException(FailureReason reason, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    public FailureReason reason() {
        return reason;
    }
}

package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import org.jspecify.annotations.Nullable;

/** A failed borrow, on its way to becoming the exception of whichever API was called. It has no stack trace. */
public final class Refusal extends Exception {
    private static final long serialVersionUID = 1;

    private final FailureReason reason;

    public Refusal(FailureReason reason, String message, @Nullable Throwable cause) {
        super(message, cause, false, false);
        this.reason = reason;
    }

    public FailureReason reason() {
        return reason;
    }
}

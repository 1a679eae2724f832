package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import org.jspecify.annotations.Nullable;

/**
 * The rules for how long one borrower waits and what ends its wait early. They are the same whether it waits in an
 * engine's queue or for one of several hosts to take the right role.
 *
 * @param deadline when the wait ends, on the clock that gave the start
 * @param impatient whether the borrower's timeout was zero. It then waits up to {@code connectTimeout} for a resource to
 *     be opened or checked, but not for another borrower, a second attempt or the end of a pause.
 */
public record WaitPolicy(long deadline, boolean impatient) {
    /** The policy for a borrow that starts now. The timeout is in nanoseconds, or {@link Engine#DEFAULT_TIMEOUT}. */
    public static WaitPolicy of(long timeout, Limits limits, long now) {
        long allowed = timeout == Engine.DEFAULT_TIMEOUT ? limits.acquireTimeout() : timeout;
        boolean impatient = allowed == 0;
        return new WaitPolicy(now + (impatient ? limits.connectTimeout() : allowed), impatient);
    }

    /** Why the calling thread must stop waiting, whatever its deadline, or null. Neither reason counts as a timeout. */
    public static @Nullable FailureReason reasonToAbort(PoolMode mode) {
        if (mode == PoolMode.CLOSED) {
            return FailureReason.CLOSED;
        }
        return Thread.currentThread().isInterrupted() ? FailureReason.INTERRUPTED : null;
    }

    /** Whether a newcomer is turned away because this many borrowers are waiting already. */
    public static boolean isQueueFull(int waiting, Limits limits) {
        return waiting >= limits.maxWaiters();
    }

    /** Why this borrower may not wait at a pool in this mode, or null if it may. */
    public @Nullable FailureReason reasonToRefuse(PoolMode mode, Limits limits) {
        if (mode == PoolMode.CLOSED) {
            return FailureReason.CLOSED;
        }
        return mode == PoolMode.PAUSED && (impatient || limits.failWhenPaused()) ? FailureReason.PAUSED : null;
    }

    public boolean isLate(long now) {
        return now >= deadline;
    }

    /** The timeout that continues this wait in another queue. It is zero only for an impatient borrower. */
    public long timeoutLeft(long now) {
        return impatient ? 0 : Math.max(1, deadline - now);
    }
}

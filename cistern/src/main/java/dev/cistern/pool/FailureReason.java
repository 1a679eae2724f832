package dev.cistern.pool;

/** Why a borrow failed. */
public enum FailureReason {
    /** Every resource stayed in use. */
    EXHAUSTED(true),
    /** Attempts to connect fail. */
    UNREACHABLE(true),
    /** Attempts to connect, or checks of idle resources, get no answer. */
    CONNECT_HUNG(true),
    /** The server refused the user or the password. */
    REJECTED_LOGIN(false),
    /** A setting is wrong: no driver, an unknown database, init SQL that fails. */
    MISCONFIGURED(false),
    /** Every holder was itself waiting for another resource, until the timeout or in a deadlock that was certain. */
    DEADLOCK(true),
    /** There were already {@code maxWaiters} waiting. */
    QUEUE_FULL(true),
    /** A borrow hook refused one connection after another. */
    REFUSED_BY_HOOK(true),
    /** None of the hosts that answer accepts writes. */
    NO_PRIMARY(true),
    /** More than one host accepts writes, and the pool will not choose. */
    SEVERAL_PRIMARIES(true),
    /** Reads are confined to replicas, and none is fit. */
    NO_REPLICA(true),
    /** The pool is paused. */
    PAUSED(true),
    /** The waiting thread was interrupted. Its interrupt flag is still set. */
    INTERRUPTED(false),
    /** The pool is closed. */
    CLOSED(false);

    private final boolean retryable;

    FailureReason(boolean retryable) {
        this.retryable = retryable;
    }

    /** Whether the same borrow may succeed later without anyone changing a setting. */
    public boolean isRetryable() {
        return retryable;
    }
}

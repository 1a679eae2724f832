package dev.cistern.internal.text;

import dev.cistern.pool.FailureReason;

/** The opening of every failed borrow's message, which names the pool and the reason. */
public final class RefusalText {
    private RefusalText() {}

    /** Gives "Pool 'x' lent no connection (REASON): detail", for a borrow that did not wait. */
    public static String of(String pool, FailureReason reason, String detail) {
        return message(pool, "connection", reason, detail);
    }

    /** As {@link #of}, for a borrow from a closed pool. */
    public static String closed(String pool) {
        return of(pool, FailureReason.CLOSED, summary(FailureReason.CLOSED));
    }

    /** Gives "Pool 'x' lent no noun after 3.0 s (REASON): detail". */
    public static String afterWait(String pool, String noun, long waitedNanos, FailureReason reason, String detail) {
        return message(pool, noun + " after " + Text.duration(waitedNanos), reason, detail);
    }

    /** The reason in a few plain words, for use as a detail. */
    public static String summary(FailureReason reason) {
        return switch (reason) {
            case EXHAUSTED -> "none came free";
            case UNREACHABLE -> "attempts to open one fail";
            case CONNECT_HUNG -> "the server does not answer";
            case REJECTED_LOGIN -> "the server rejects the login";
            case MISCONFIGURED -> "one cannot be opened with these settings";
            case DEADLOCK -> "every holder is itself waiting for another";
            case QUEUE_FULL -> "maxWaiters borrowers are already waiting";
            case REFUSED_BY_HOOK -> "a hook refuses them";
            case NO_PRIMARY, SEVERAL_PRIMARIES, NO_REPLICA -> "no host has the right role";
            case PAUSED -> "the pool is paused";
            case INTERRUPTED -> "the thread was interrupted";
            case CLOSED -> "the pool is closed";
        };
    }

    private static String message(String pool, String what, FailureReason reason, String detail) {
        return "Pool '" + pool + "' lent no " + what + " (" + reason + "): " + detail;
    }
}

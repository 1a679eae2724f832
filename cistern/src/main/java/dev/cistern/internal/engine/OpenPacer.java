package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.FailureReason;
import org.jspecify.annotations.Nullable;

/**
 * Decides when a group may next try to open a resource. Guarded by the engine's lock.
 *
 * <p>Attempts run in parallel only just after one has succeeded. At any other time one goes ahead alone, so that a wrong
 * password costs one failed login and a dead server one stuck thread, not one per borrower.
 */
final class OpenPacer {
    /** A failed attempt to open. */
    record Failure(FailureReason reason, Throwable error, long at) {}

    private static final long PARALLEL_FOR = SECOND;
    private static final long SLOW_AT_LEAST = 1500 * MILLI;
    private static final long FIRST_RETRY = 25 * MILLI;
    private static final long RETRY_WHEN_WANTED = 400 * MILLI;
    private static final long RETRY_WHEN_UNWANTED = 5 * SECOND;
    private static final long FIRST_LOGIN_RETRY = 5 * SECOND;
    private static final long LAST_LOGIN_RETRY = 60 * SECOND;
    private static final long MISCONFIGURED_RETRY = SECOND;

    /**
     * Raised by each recorded outcome. The failure of an attempt that began in an earlier round is old news, and is
     * ignored.
     */
    private long round;

    private long succeededAt = -NEVER;
    private long usualDuration;
    private long wantedAt = -NEVER;
    private long unansweredSince = NEVER;
    private boolean isHedge;
    private boolean retriesNow;
    private int failures;
    private int rejections;
    private long failingSince;
    private double jitter;
    private volatile @Nullable Failure lastFailure;

    /** Someone needs a resource now, so retries should come quickly. */
    void wanted(long now) {
        wantedAt = now;
    }

    /** Records the start of an attempt and gives its round. */
    long started(long now) {
        isHedge = unansweredSince != NEVER && !allowsParallel(now);
        unansweredSince = now;
        return round;
    }

    /** Records that an attempt has returned, whatever came of it. */
    void answered(long startedAt) {
        if (startedAt >= unansweredSince) {
            unansweredSince = NEVER;
        }
    }

    void succeeded(long startedAt, long now) {
        round++;
        succeededAt = now;
        usualDuration = usualDuration == 0 ? now - startedAt : (usualDuration + now - startedAt) / 2;
        unansweredSince = NEVER;
        failures = 0;
        rejections = 0;
    }

    /** Records a failure, unless a later outcome has overtaken it. */
    boolean failed(long attemptRound, Failure failure, double random) {
        if (attemptRound != round) {
            return false;
        }
        round++;
        if (failures++ == 0) {
            failingSince = failure.at();
        }
        if (failure.reason() == FailureReason.REJECTED_LOGIN) {
            rejections++;
        }
        retriesNow = false;
        jitter = 0.75 + 0.25 * random;
        lastFailure = failure;
        return true;
    }

    /** Lets the next attempt start at once, because something that it depends on has changed. */
    void resetBackoff() {
        round++;
        failures = 0;
        rejections = 0;
        unansweredSince = NEVER;
    }

    /** Lets the next attempt start at once, without forgetting how often attempts have failed. */
    void retryNow() {
        retriesNow = true;
    }

    boolean allowsParallel(long now) {
        return failures == 0 && now - succeededAt < PARALLEL_FOR;
    }

    /** How long an attempt may take before another is worth starting beside it. */
    long slowAfter(Limits limits) {
        return Math.min(Math.max(SLOW_AT_LEAST, 3 * usualDuration), limits.connectTimeout());
    }

    /**
     * The earliest start of the next attempt.
     *
     * @param caution how many times to double the wait for an unanswered attempt, when few more calls may be written
     * off
     */
    long readyAt(long now, Limits limits, int caution) {
        if (allowsParallel(now)) {
            return now;
        }
        long retryAt = retryAt(now);
        if (unansweredSince == NEVER) {
            return retryAt;
        }
        long patience = isWanted(now) ? slowAfter(limits) + (isHedge ? SECOND : 0) : limits.connectTimeout();
        return Math.max(retryAt, unansweredSince + doubled(patience, caution, NEVER));
    }

    /** Whether the last attempt failed for a reason that waiting will not cure, and no retry is due. */
    boolean isRefusing(long now) {
        Failure failure = currentFailure();
        return failure != null && !failure.reason().isRetryable() && now < retryAt(now);
    }

    /** Whether to keep trying with no borrower waiting. A rejected login is tried unasked only if it has changed. */
    boolean allowsUnasked() {
        Failure failure = currentFailure();
        return failure == null || retriesNow || failure.reason() != FailureReason.REJECTED_LOGIN;
    }

    /** The last failure, if no attempt has succeeded since. */
    @Nullable
    Failure currentFailure() {
        return failures > 0 ? lastFailure : null;
    }

    /** The last failure ever. Needs no lock. */
    @Nullable
    Failure lastFailure() {
        return lastFailure;
    }

    int failures() {
        return failures;
    }

    long failingSince() {
        return failingSince;
    }

    boolean isWanted(long now) {
        return now - wantedAt < RETRY_WHEN_UNWANTED;
    }

    private long retryAt(long now) {
        Failure failure = currentFailure();
        if (failure == null || retriesNow) {
            return now;
        }
        long longest = isWanted(now) ? RETRY_WHEN_WANTED : RETRY_WHEN_UNWANTED;
        return failure.at()
                + switch (failure.reason()) {
                    case REJECTED_LOGIN -> doubled(FIRST_LOGIN_RETRY, rejections - 1, LAST_LOGIN_RETRY);
                    case MISCONFIGURED -> Math.max(MISCONFIGURED_RETRY, longest);
                    default -> (long) (doubled(FIRST_RETRY, failures - 1, longest) * jitter);
                };
    }

    private static long doubled(long first, int times, long most) {
        return (long) Math.min(Math.scalb((double) first, times), (double) most);
    }
}

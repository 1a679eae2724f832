package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import java.util.function.LongConsumer;

/**
 * Notices that the JVM has stood still, as it does in a long collection or a frozen container. While the pool is in use
 * the keeper beats, and whoever finds a beat long overdue has every proof of life voided.
 *
 * <p>An answer that came before a pause may be read after it, and would then pass for fresh. So a call that began
 * before the end of a pause proves nothing.
 */
final class JvmPauseDetector {
    private static final long BEAT = 250 * MILLI;

    private final PoolTime time;
    private final boolean enabled;
    private final LongConsumer beatBy;

    private volatile long lastBeat = NEVER;
    private volatile long lastEnd;

    private long activeAt;
    private long loansAtBeat;

    JvmPauseDetector(PoolTime time, boolean enabled, LongConsumer beatBy) {
        this.time = time;
        this.enabled = enabled;
        this.beatBy = beatBy;
    }

    /** Whether the JVM is known to have stood still since then. */
    boolean anySince(long start) {
        return start < lastEnd;
    }

    /** Takes the exact time, and must come before any proof is trusted at that time. */
    void notice(long now) {
        if (isOverdue(now)) {
            distrust(now);
        }
    }

    /** The pool is being used, so the keeper is to beat. */
    void ensureBeating(long now) {
        if (enabled && lastBeat == NEVER) {
            begin(now);
        }
    }

    /** Says when to call again, which is never once the pool has been unused for a second. */
    synchronized long beat(long now, long loans, boolean inUse) {
        if (inUse || loans != loansAtBeat) {
            activeAt = now;
        }
        loansAtBeat = loans;
        boolean goesOn = enabled && now - activeAt < SECOND;
        lastBeat = goesOn ? now : NEVER;
        return goesOn ? now + BEAT : NEVER;
    }

    /** A pause within the time for which a proof is trusted anyway changes nothing. */
    private boolean isOverdue(long now) {
        return now - lastBeat > BEAT + Math.max(BEAT, time.trustWindow());
    }

    private synchronized void begin(long now) {
        beatBy.accept(now + BEAT);
        activeAt = Math.max(activeAt, now);
        lastBeat = activeAt;
    }

    private synchronized void distrust(long now) {
        if (isOverdue(now)) {
            // In this order, a proof is either stamped before the voiding or made knowing of the pause.
            lastEnd = now;
            time.suspectAll();
            lastBeat = now;
        }
    }
}

package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import java.util.function.LongConsumer;

/**
 * Notices that the JVM has stood still, as it does in a long collection or a frozen container. While the pool is in use
 * the keeper records a regular beat, and any thread that finds the beat long overdue voids every proof of life.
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

    /** Whether the JVM is known to have stood still since this time. */
    boolean anySince(long start) {
        return start < lastEnd;
    }

    /**
     * Looks for a pause. The time must be exact, and the call must come before any proof of life is trusted at that
     * time.
     */
    void notice(long now) {
        if (isOverdue(now)) {
            distrust(now);
        }
    }

    /** Has the keeper begin to beat, if it is not doing so, because the pool is being used. */
    void ensureBeating(long now) {
        if (enabled && lastBeat == NEVER) {
            begin(now);
        }
    }

    /** Records a beat, and returns when the next is due. That is never once the pool has been unused for a second. */
    synchronized long beat(long now, long loans, boolean inUse) {
        if (inUse || loans != loansAtBeat) {
            activeAt = now;
        }
        loansAtBeat = loans;
        boolean goesOn = enabled && now - activeAt < SECOND;
        lastBeat = goesOn ? now : NEVER;
        return goesOn ? now + BEAT : NEVER;
    }

    /** A pause does not count if it is shorter than the time for which a proof of life is trusted anyway. */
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
            // In this order, a proof of life is either old enough to be voided or made by a thread that sees the pause.
            lastEnd = now;
            time.suspectAll();
            lastBeat = now;
        }
    }
}

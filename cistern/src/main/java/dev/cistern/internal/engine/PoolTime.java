package dev.cistern.internal.engine;

import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Nanoseconds since the pool started, and how recent a proof of life must be.
 *
 * <p>A clock read costs more than a whole borrow. So once reads come thick and fast, one of them is published for all
 * to use, and the keeper renews it each tick for as long as the pool stays busy. A quiet pool publishes nothing and so
 * has nothing to wake for.
 */
public final class PoolTime {
    /** Later than any real time, and small enough to be added to one. */
    public static final long NEVER = Long.MAX_VALUE / 4;

    static final long MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private static final long TICK = 20 * MILLI;
    private static final int READS_WORTH_A_TICK = 32;
    static final long WITHDRAWN = 0;

    private final Clock clock;
    private final long origin;
    private final LongConsumer withdrawBy;

    private volatile long coarse = WITHDRAWN;
    private volatile long coarseTrustedSince = NEVER;
    private volatile long suspectBefore = 1;
    private volatile long trustWindow;
    private volatile boolean suspended;
    private volatile long wallLeadMillis;

    private long loansAtTick;

    // Racy on purpose: a miscount only moves the moment of publishing.
    private long countingSince;
    private int reads;

    PoolTime(Clock clock, long trustWindow, LongConsumer withdrawBy) {
        this.clock = clock;
        this.origin = clock.nanoTime() - 1;
        this.trustWindow = trustWindow;
        this.withdrawBy = withdrawBy;
        this.wallLeadMillis = clock.wallMillis();
    }

    /** A duration in nanoseconds, no longer than {@link #NEVER}. */
    public static long nanos(Duration duration) {
        return Math.min(TimeUnit.NANOSECONDS.convert(duration), NEVER);
    }

    /** A borrower's own timeout in nanoseconds. */
    public static long timeout(Duration timeout) {
        if (timeout.isNegative()) {
            throw new IllegalArgumentException("A timeout cannot be negative: " + timeout);
        }
        return nanos(timeout);
    }

    /** Whole seconds, for the JDBC calls that take no finer unit. */
    public static int ceilSeconds(long nanos) {
        return (int) Math.min(Integer.MAX_VALUE / 1000, (nanos + SECOND - 1) / SECOND);
    }

    /** Whole milliseconds, rounded up because zero would mean no limit. */
    public static int ceilMillis(long nanos) {
        return (int) Math.min(Integer.MAX_VALUE, (nanos + MILLI - 1) / MILLI);
    }

    /** The time, late by a tick at most. */
    public long now() {
        long time = coarse;
        return time != WITHDRAWN ? time : readAndCount();
    }

    /** The time as the clock has it. */
    public long exact() {
        return Math.max(clock.nanoTime() - origin, suspectBefore);
    }

    /** The published time, or {@link #WITHDRAWN}. The fast paths use it alone, and so hold no call. */
    long coarse() {
        return coarse;
    }

    /** {@link #trustedSince(long)} for the published time. With none published, it trusts nothing. */
    long coarseTrustedSince() {
        return coarseTrustedSince;
    }

    /** The earliest proof of life that lets a resource be lent unchecked. */
    long trustedSince(long now) {
        long window = trustWindow;
        return window == 0 || suspended ? NEVER : Math.max(now - window, suspectBefore);
    }

    long suspectBefore() {
        return suspectBefore;
    }

    /** Voids every proof of life given so far. */
    synchronized void suspectAll() {
        suspectBefore = exact() + 1;
        withdraw();
    }

    /** While suspended nothing is trusted, which sends every borrower to the queue at no cost to the fast path. */
    synchronized void configure(long trustWindow, boolean suspended) {
        this.trustWindow = trustWindow;
        this.suspended = suspended;
        withdraw();
    }

    /** The monotonic clock stands still while a machine sleeps; the wall clock then gains on it. */
    void noticeSleep(long now) {
        long lead = clock.wallMillis() - now / MILLI;
        long gain = lead - wallLeadMillis;
        if (Math.abs(gain) > 1000) {
            if (gain > 0) {
                suspectAll();
            }
            wallLeadMillis = lead;
        }
    }

    /**
     * Renews or withdraws a published time that has had its tick, and says when to call again.
     *
     * @param loans the number of loans so far
     */
    synchronized long tick(long now, long loans) {
        if (coarse != WITHDRAWN && now - coarse < TICK) {
            return coarse + TICK;
        }
        boolean busy = coarse != WITHDRAWN && loans - loansAtTick >= READS_WORTH_A_TICK;
        loansAtTick = loans;
        if (busy) {
            return publish() + TICK;
        }
        withdraw();
        return NEVER;
    }

    void parkUntil(long time) {
        clock.parkUntil(origin + time);
    }

    private long readAndCount() {
        long now = exact();
        if (now - countingSince > TICK) {
            countingSince = now;
            reads = 0;
        } else if (++reads >= READS_WORTH_A_TICK) {
            reads = 0;
            noticeSleep(now);
            withdrawBy.accept(publish() + TICK);
        }
        return now;
    }

    private synchronized long publish() {
        long now = exact();
        coarse = now;
        coarseTrustedSince = trustedSince(now);
        return now;
    }

    private void withdraw() {
        coarseTrustedSince = NEVER;
        coarse = WITHDRAWN;
    }
}

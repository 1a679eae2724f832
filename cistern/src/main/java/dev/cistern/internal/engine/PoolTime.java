package dev.cistern.internal.engine;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongConsumer;

/**
 * Nanoseconds since the pool started, and how recent a proof of life must be.
 *
 * <p>A clock read costs more than a whole borrow. So once reads come thick and fast, one of them is published for all
 * to use, and the keeper renews it each tick for as long as the pool stays busy. A quiet pool publishes nothing and so
 * has nothing to wake for.
 *
 * <p>After a pause of the JVM the published time is old until the keeper runs. That is safe for stamping a proof, but
 * not for trusting one. So borrowers judge proofs by it only while loans come faster than any server could answer, and
 * otherwise read the clock, which is nothing beside a round trip.
 */
public final class PoolTime {
    /** Later than any real time, and small enough to be added to one. */
    public static final long NEVER = Long.MAX_VALUE / 4;

    static final long MILLI = TimeUnit.MILLISECONDS.toNanos(1);
    static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    private static final long TICK = 20 * MILLI;
    private static final int READS_WORTH_A_TICK = 32;
    static final long WITHDRAWN = 0;

    /** Loans that follow each other this closely, on one thread or one slot, include no round trip. */
    private static final long QUICK_LOAN = 2_000;

    private static final int QUICK_LOANS_IN_A_ROW = 64;

    final JvmPauseDetector jvmPauses;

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

    // These fields are racy on purpose: a miscount only changes the moment at which a time is published.
    private long countingSince;
    private int reads;
    private long runStartedAt = -NEVER;
    private long runner;
    private int runLength;

    PoolTime(Clock clock, long trustWindow, LongConsumer withdrawBy) {
        this.clock = clock;
        this.origin = clock.nanoTime() - 1;
        this.trustWindow = trustWindow;
        this.withdrawBy = withdrawBy;
        this.wallLeadMillis = clock.wallMillis();
        this.jvmPauses = new JvmPauseDetector(this, clock.isSteady(), withdrawBy);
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

    /**
     * The published time, or {@link #WITHDRAWN}. The fast paths use only this, so that they contain no call to the
     * clock.
     */
    long coarse() {
        return coarse;
    }

    /**
     * {@link #trustedSince(long)} for the published time. It is {@link #NEVER}, which trusts no proof, unless loans are
     * quick.
     */
    long coarseTrustedSince() {
        return coarseTrustedSince;
    }

    /** The earliest proof of life that lets a resource be lent unchecked. */
    long trustedSince(long now) {
        long window = trustWindow;
        return window == 0 || suspended ? NEVER : Math.max(now - window, suspectBefore);
    }

    /** The exact time, for a borrower who is about to judge proofs by it. */
    long beforeLoan() {
        long now = exact();
        noticeSleep(now);
        jvmPauses.notice(now);
        jvmPauses.ensureBeating(now);
        // Only one thread is timed at once, because many threads together can borrow quickly even with a round trip in
        // every loan.
        long thread = Thread.currentThread().getId();
        if (now - runStartedAt > QUICK_LOANS_IN_A_ROW * QUICK_LOAN) {
            runStartedAt = now;
            runner = thread;
            runLength = 0;
        } else if (runner == thread && ++runLength >= QUICK_LOANS_IN_A_ROW) {
            runLength = 0;
            runStartedAt = now;
            publish(true);
        }
        return now;
    }

    long trustWindow() {
        return trustWindow;
    }

    long suspectBefore() {
        return suspectBefore;
    }

    /** Voids every proof of life given so far. */
    synchronized void suspectAll() {
        suspectBefore = exact() + 1;
        withdraw();
    }

    /**
     * Applies the pool's settings and mode. While suspended no proof of life is trusted, which sends every borrower to
     * the queue at no cost to the fast path.
     */
    synchronized void configure(long trustWindow, boolean suspended) {
        this.trustWindow = trustWindow;
        this.suspended = suspended;
        withdraw();
    }

    /**
     * Voids every proof of life if the machine has slept. The monotonic clock stands still in a sleep, so the wall
     * clock gains on it.
     */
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
    synchronized long tick(long now, long loans, List<? extends Slot<?>> slots) {
        if (coarse != WITHDRAWN && now - coarse < TICK) {
            return coarse + TICK;
        }
        boolean busy = coarse != WITHDRAWN && loans - loansAtTick >= READS_WORTH_A_TICK;
        loansAtTick = loans;
        long mostOnOneSlot = 0;
        for (Slot<?> slot : slots) {
            mostOnOneSlot = Math.max(mostOnOneSlot, slot.loans() - slot.loansAtTick);
            slot.loansAtTick = slot.loans();
        }
        if (busy) {
            return publish(coarseTrustedSince != NEVER && mostOnOneSlot >= (now - coarse) / QUICK_LOAN) + TICK;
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
            publish(false);
        }
        return now;
    }

    private synchronized long publish(boolean forTrust) {
        long now = exact();
        // The keeper is told first, so that no Error can leave a time published that nobody will withdraw.
        withdrawBy.accept(now + TICK);
        long since = forTrust ? trustedSince(now) : NEVER;
        coarse = now;
        coarseTrustedSince = since;
        return now;
    }

    private void withdraw() {
        coarseTrustedSince = NEVER;
        coarse = WITHDRAWN;
    }
}

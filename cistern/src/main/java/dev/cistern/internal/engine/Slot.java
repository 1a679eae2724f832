package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.LoanActivity;
import dev.cistern.pool.LoanReport;
import java.lang.ref.PhantomReference;
import java.lang.ref.ReferenceQueue;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One open resource and its timetable. A slot is never reused for another resource. */
public final class Slot<T> extends SlotState {
    /** Enqueued by the garbage collector when a borrower has dropped the slot's token. */
    static final class TokenReference<T> extends PhantomReference<Object> {
        final Slot<T> slot;

        TokenReference(Object token, Slot<T> slot, ReferenceQueue<Object> dropped) {
            super(token, dropped);
            this.slot = slot;
        }
    }

    /** Where the borrower of one loan was when it borrowed. */
    record Trace(long stamp, Throwable stack) {}

    private final T item;
    final KeyGroup<T> group;
    final long id;
    final long openedAt;
    final long lifeLimit;
    final TokenReference<T> tokenReference;

    /** A number in [0, 1) that shifts this slot's deadlines, so that slots opened together do not fall due together. */
    private final double jitter;

    /**
     * When a sweep last found the slot on loan. The idle timeout needs this, because the one-step return records no
     * time.
     */
    long seenInUseAt;

    /** When the slot was last given to a waiter. See {@link TurnPolicy}. */
    long turnStartedAt;

    private long loansBeforeTurn;
    private long lastReturnerId;

    /** See {@link #keepHints}. Each sweep clears it. */
    boolean keepsHints;

    /** The stamp of the last loan reported as held too long. */
    volatile long reportedStamp;

    /** The stamp of the loan that the pool took back, if any. */
    volatile long revokedStamp;

    volatile @Nullable CloseCause cause;
    volatile HolderReports.@Nullable Location location;

    volatile @Nullable Trace trace;

    /** The stamp of the last loan that listeners were told of. The next field is when that loan began. */
    long timedStamp;

    long timedFrom;

    /** The waiter that has been given the slot and has yet to collect it. */
    @Nullable
    Waiter<T> grantedTo;

    Closer<T>.@Nullable Disposal disposal;

    /** The number of loans at the keeper's last tick. */
    long loansAtTick;

    /** The stamp of the last loan that a global transaction owned. */
    private long enlistedStamp;

    private final JvmPauseDetector jvmPauses;

    Slot(
            T item,
            KeyGroup<T> group,
            long id,
            long now,
            long lifeLimit,
            double jitter,
            JvmPauseDetector jvmPauses,
            ReferenceQueue<Object> dropped) {
        this.jvmPauses = jvmPauses;
        this.item = item;
        this.jitter = jitter;
        this.group = group;
        this.id = id;
        this.openedAt = now;
        this.lifeLimit = lifeLimit;
        this.provenAt = now;
        this.changedAt = now;
        Object newToken = new Object();
        this.token = newToken;
        this.tokenReference = new TokenReference<>(newToken, this, dropped);
    }

    public T item() {
        return item;
    }

    /** A number for messages, unique in the pool. */
    public long id() {
        return id;
    }

    /** The key that the resource was opened for, null being the default one. */
    public @Nullable Object key() {
        return group.key;
    }

    /** Has the threads that used this slot last try it first again, even after the next sweep. */
    public void keepHints() {
        keepsHints = true;
    }

    /** Records a round trip that has just succeeded, before its call is counted out. */
    public void provenAt(long time) {
        if (time != provenAt && !jvmPauses.anySince(lastUsedAt())) {
            provenAt = time;
        }
    }

    /** Notes that this loan ends only with its borrower's present transaction. */
    public void enlisted(long stamp) {
        enlistedStamp = stamp;
    }

    boolean isInTransactionOfHolder() {
        return enlistedStamp == stamp() && isWithItsBorrower();
    }

    /** Why the slot is marked for close or retired. */
    public @Nullable CloseCause cause() {
        return cause;
    }

    /** Why the pool took this loan back, or null if it did not. */
    public @Nullable CloseCause revokedBecause(long stamp) {
        return revokedStamp == stamp ? cause : null;
    }

    @Nullable
    Throwable borrowedAt() {
        Trace last = trace;
        return last != null && last.stamp() == stamp() ? last.stack() : null;
    }

    /** Reports on the loan under way. It reads the holder's stack, so the engine's lock must not be held. */
    public LoanReport reportNow(long now, @Nullable LoanActivity activity) {
        return report(Math.max(0, now - changedAt), HolderReports.where(this, now), activity);
    }

    LoanReport report(long held, String where) {
        return report(held, where, null);
    }

    private LoanReport report(long held, String where, @Nullable LoanActivity activity) {
        Throwable borrowedAt = borrowedAt();
        List<StackTraceElement> stack = borrowedAt == null ? List.of() : List.of(borrowedAt.getStackTrace());
        return new LoanReport(id, describeHolder(), Duration.ofNanos(held), where, stack, activity);
    }

    void startTurn(long now) {
        turnStartedAt = now;
        loansBeforeTurn = loans();
        lastReturnerId = 0;
    }

    /** Whether the present loan was taken by a running thread, and not given to a waiter. */
    boolean wasTakenInPassing() {
        return loans() != loansBeforeTurn + 1;
    }

    /**
     * Records the thread that is returning the slot, and says whether it also made the previous return in this turn.
     */
    boolean isRetakenBy(Thread returner) {
        boolean same = lastReturnerId == returner.getId();
        lastReturnerId = returner.getId();
        return same;
    }

    long expiresAt(Limits limits) {
        return openedAt + lifetime(limits);
    }

    /**
     * When to replace the resource. That is ahead of its expiry, to leave time to pace renewals and to open the
     * replacement first.
     */
    long renewAt(Limits limits) {
        return openedAt + (long) (lifetime(limits) * (0.65 + 0.25 * jitter));
    }

    long idleOutAt(Limits limits) {
        return Math.max(lastUsedAt(), seenInUseAt) + (long) (limits.idleTimeout() * (0.9 + 0.1 * jitter));
    }

    long keepAliveAt(Limits limits) {
        return Math.max(provenAt, openedAt) + (long) (limits.keepAlive() * (0.7 + 0.2 * jitter));
    }

    /** When the loan began, or its clean-up. */
    public long lentAt() {
        return changedAt;
    }

    /** When the borrower last showed any sign of using the resource. */
    public long lastUsedAt() {
        return Math.max(changedAt, usedAt);
    }

    private long lifetime(Limits limits) {
        return loans() < MOST_LOANS ? Math.min(limits.maxLifetime(), lifeLimit) : 0;
    }
}

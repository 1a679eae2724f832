package dev.cistern.internal.engine;

import dev.cistern.internal.text.Text;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Who owns a slot, in one word, with every change of owner as one atomic step (I1).
 *
 * <pre>
 *   IDLE ⇄ LENT → RETURNING → IDLE or HELD        HELD (the pool's, for a check or a hand-over) → IDLE or LENT
 *   IDLE → HELD        any → RETIRED, for good
 * </pre>
 *
 * <p>The word also holds a version that each loan raises, a count of calls, and three flags. A borrower keeps the word of
 * its loan as a <em>stamp</em>; once the loan ends, no word will match that stamp again.
 *
 * <p>Every call adds one to the count when it starts. The thread that borrowed notes the end of its calls in {@link
 * #endedAtHome}, which needs no atomic step, and any other thread subtracts one. So no call is running when the two
 * numbers are equal. Both carry on from loan to loan, and wrap around at about a million.
 */
public abstract class SlotState extends SlotPadding {
    private static final long IDLE = 0;
    private static final long LENT = 1;
    private static final long RETURNING = 2;
    private static final long HELD = 3;
    private static final long RETIRED = 4;
    private static final long PHASE = 7;
    /** Retire the slot instead of letting it go idle. */
    private static final long MARKED_FOR_CLOSE = 1 << 3;
    /** The borrower left something to clean up. */
    private static final long DIRTY = 1 << 4;

    /** The loan goes on under a second stamp, so whoever has only the first stamp can start no more calls. */
    private static final long FENCED = 1 << 5;

    private static final long CALL = 1 << 6;
    private static final long VERSION = 1 << 26;
    private static final long CALLS = VERSION - CALL;
    private static final long VERSIONS = -VERSION;
    private static final long STAMP = VERSIONS | FENCED | PHASE;

    /** Half of what the version can count. A slot is renewed after this many loans, so that the count never wraps. */
    static final long MOST_LOANS = Long.MAX_VALUE / VERSION;

    /** What outlasts a loan. */
    private static final long COUNTS = VERSIONS | CALLS;

    private static final VarHandle WORD;
    private static final VarHandle ENDED_AT_HOME;
    private static final VarHandle HOLDER;
    private static final VarHandle HOME;

    static {
        try {
            WORD = MethodHandles.lookup().findVarHandle(SlotState.class, "word", long.class);
            ENDED_AT_HOME = MethodHandles.lookup().findVarHandle(SlotState.class, "endedAtHome", long.class);
            HOLDER = MethodHandles.lookup().findVarHandle(SlotState.class, "holder", Thread.class);
            HOME = MethodHandles.lookup().findVarHandle(SlotState.class, "home", Thread.class);
        } catch (ReflectiveOperationException e) {
            throw new ExceptionInInitializerError(e);
        }
    }

    private volatile long word = HELD;

    /** In the same bits as the word's count. Only the home thread writes it, and only at the end of a call. */
    private volatile long endedAtHome;

    // The slot's owner writes the fields below, and the next change of the word publishes them. Other threads read them
    // only as hints.

    /** When the resource last gave a proof of life. */
    long provenAt;

    /** When the last loan began, or its clean-up if it needed one. */
    long changedAt;

    /** When the last call ended. */
    long usedAt;

    /** The last thread to use the resource. */
    @Nullable
    Thread holder;

    private @Nullable Thread home;
    private volatile String endedHolder = "no thread";

    /**
     * An object that the slot holds while idle and only the borrower holds while lent. It becomes garbage when a
     * borrower drops its handle, which is how leaks are found.
     */
    @Nullable
    Object token;

    /**
     * An {@link Error} has passed through the resource, or has cost a new borrower its hold on it. The slot is never lent
     * again, and the keeper takes it from whoever has it. It is a field because a thread whose stack has overflowed can
     * still store a value, but may be unable to call a method.
     */
    public boolean hitByError;

    /**
     * The stamp of a loan whose return an {@link Error} cut short. If that loan still has the slot, the keeper takes it
     * back. A field for the same reason as {@link #hitByError}.
     */
    public long unfinishedReturn;

    SlotState() {}

    /** The stamp of the loan that the caller was just given. */
    public final long stamp() {
        return (word & (VERSIONS | FENCED)) | LENT;
    }

    /**
     * As {@link #stamp}, for the thread that made the loan itself. That thread needs no memory ordering, so this is a
     * plain read.
     */
    public final long ownStamp() {
        return ((long) WORD.get(this) & VERSIONS) | LENT;
    }

    public final Object takeToken() {
        Object taken = token;
        token = null;
        return Objects.requireNonNull(taken);
    }

    public final boolean isLentAs(long stamp) {
        return (word & STAMP) == stamp;
    }

    /**
     * As {@link #isLentAs}, except that it may miss an end of the loan that races with it. It costs nothing in a tight
     * loop.
     */
    public final boolean seemsLentAs(long stamp) {
        return ((long) WORD.get(this) & STAMP) == stamp;
    }

    /**
     * Whether this is the loan's home thread: the one that borrowed, which stays the same for the whole loan. State
     * that only the home thread writes needs no atomic step.
     */
    public final boolean isHomeThread() {
        return home == Thread.currentThread();
    }

    /**
     * Starts a call on the resource, unless the loan has ended. Until {@link #exit} the slot cannot reach another
     * borrower. With {@code dirties}, the loan can no longer end without a clean-up.
     */
    public final boolean enter(long stamp, boolean dirties) {
        long flag = dirties ? DIRTY : 0;
        for (long seen = word; (seen & STAMP) == stamp; seen = word) {
            if (WORD.compareAndSet(this, seen, plusCalls(seen, CALL) | flag)) {
                heldBy(Thread.currentThread());
                return true;
            }
        }
        return false;
    }

    public final void exit(long now) {
        usedAt = now;
        if (isHomeThread()) {
            ENDED_AT_HOME.setRelease(this, (endedAtHome + CALL) & CALLS);
        } else {
            exitAway();
        }
    }

    /** This must be atomic, as another thread may mark the slot for close, revoke it or start a call at this very moment. */
    private void exitAway() {
        long seen;
        do {
            seen = word;
        } while (!WORD.compareAndSet(this, seen, plusCalls(seen, -CALL)));
    }

    private static long plusCalls(long word, long calls) {
        return (word & ~CALLS) | ((word + calls) & CALLS);
    }

    /** Asks for a clean-up at the end of the loan, unless it has ended. */
    public final boolean markDirty(long stamp) {
        for (long seen = word; (seen & STAMP) == stamp; seen = word) {
            if ((seen & DIRTY) != 0 || WORD.compareAndSet(this, seen, seen | DIRTY)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Lets no further call start under this stamp, and gives the one under which the loan goes on. Calls that are running
     * stay counted. If the loan has ended, nothing matches the result either.
     */
    public final long fence(long stamp) {
        restamp(stamp, stamp | FENCED);
        return stamp | FENCED;
    }

    /** Follows a fenced loan with a new one, which nobody else can take first. False if it has ended. */
    final boolean tryRelend(long fenced) {
        return restamp(fenced, fenced - FENCED + VERSION);
    }

    /**
     * Also marks the loan dirty. The one-step return would leave the fence's flag in the word, and a dirty loan never
     * takes it.
     */
    private boolean restamp(long from, long to) {
        for (long seen = word; (seen & STAMP) == from; seen = word) {
            if (WORD.compareAndSet(this, seen, (seen & ~STAMP) | to | DIRTY)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the calling thread was the last to use the resource. */
    public final boolean isHeldHere() {
        return holder == Thread.currentThread();
    }

    final boolean beginReturn(long stamp, Object returned, long now) {
        for (long seen = word; (seen & (STAMP | CALLS)) == (stamp | endedAtHome); seen = word) {
            token = returned;
            changedAt = now;
            if (WORD.compareAndSet(this, seen, (seen & (COUNTS | MARKED_FOR_CLOSE)) | RETURNING)) {
                return true;
            }
        }
        return false;
    }

    public final boolean isMarkedForClose() {
        return (word & MARKED_FOR_CLOSE) != 0;
    }

    public final boolean isInCall() {
        // In this order, a call that starts and ends between the two reads cannot hide one that is still running.
        long ended = endedAtHome;
        return (word & CALLS) != ended;
    }

    public final long loans() {
        return word >>> Long.numberOfTrailingZeros(VERSION);
    }

    final boolean tryLend(long trustedSince, long now, Thread borrower) {
        long seen = word;
        if ((seen & PHASE) != IDLE || provenAt < trustedSince) {
            return false;
        }
        // The time is written first, so that the keeper never sees this loan with the last one's time. A thread that
        // loses the race writes much the same time.
        changedAt = now;
        if (!WORD.compareAndSet(this, seen, seen + VERSION + LENT)) {
            return false;
        }
        if (home != borrower || holder != borrower) {
            home = borrower;
            holder = borrower;
        }
        return true;
    }

    /** Ends a loan that has no flag and no running call. */
    final boolean tryReturn(long stamp, Object returned) {
        long atRest = stamp | endedAtHome;
        if (word != atRest) {
            return false;
        }
        // If a second close races with this one, this write may land in the next loan. At worst, a leak of that loan
        // goes unseen.
        token = returned;
        return WORD.compareAndSet(this, atRest, atRest - LENT);
    }

    final boolean tryIdleAfterReturn() {
        long seen = word;
        return (seen & ~COUNTS) == RETURNING && WORD.compareAndSet(this, seen, seen & COUNTS);
    }

    // The rest run under the engine's lock, so they race only with the lock-free steps above.

    final boolean tryHoldIdle(long trustedSince) {
        long seen = word;
        return (seen & PHASE) == IDLE && provenAt >= trustedSince && WORD.compareAndSet(this, seen, seen | HELD);
    }

    final boolean tryHoldAfterReturn() {
        long seen = word;
        return (seen & PHASE) == RETURNING && WORD.compareAndSet(this, seen, (seen & ~PHASE) | HELD);
    }

    /** Takes back a loan that its borrower never collected. */
    final boolean tryHoldUncollected() {
        long seen = word;
        return (seen & PHASE) == LENT && WORD.compareAndSet(this, seen, (seen & ~PHASE) | HELD);
    }

    final void idleFromHeld() {
        word = word & COUNTS;
    }

    final void lendFromHeld(long now, @Nullable Thread borrower) {
        changedAt = now;
        home = borrower;
        holder = borrower;
        word = (word & (COUNTS | MARKED_FOR_CLOSE)) + VERSION + LENT;
    }

    final void retireFromHeld() {
        word = (word & COUNTS) | RETIRED;
    }

    /** Holds the slot if it is idle, and says so; otherwise marks it to be retired when its owner lets go. */
    final boolean holdOrMarkForClose() {
        while (true) {
            long seen = word;
            boolean idle = (seen & PHASE) == IDLE;
            if (WORD.compareAndSet(this, seen, idle ? seen | HELD : seen | MARKED_FOR_CLOSE)) {
                return idle;
            }
        }
    }

    /** Marks it to be retired at the end of its next loan, or of this one. */
    final void markForClose() {
        long unused = (long) WORD.getAndBitwiseOr(this, MARKED_FOR_CLOSE);
    }

    /** Takes the slot from its borrower. */
    final boolean tryRevoke(long stamp) {
        return tryRetire(stamp, 0);
    }

    /**
     * Takes the slot from a borrower who is stuck cleaning up after this loan. The clean-up then counts as a running
     * call.
     */
    final boolean tryRevokeReturn(long stamp) {
        return tryRetire(stamp - LENT + RETURNING, CALL);
    }

    /** Takes the slot from this loan, whether that is fenced or not, and running or being cleaned up after. */
    final boolean tryRevokeAnyhow(long stamp) {
        long lent = (stamp & VERSIONS) | LENT;
        // The states are tried in the order in which a loan passes through them, so that the loan cannot slip by.
        return tryRevoke(lent) || tryRevoke(lent | FENCED) || tryRevokeReturn(lent);
    }

    /** Whether an {@link Error} has made the loan with this stamp unfit to go on. */
    final boolean isWrecked(long stamp) {
        return hitByError || (unfinishedReturn != 0 && (unfinishedReturn & VERSIONS) == (stamp & VERSIONS));
    }

    /**
     * Drops references to threads that have ended. Such a thread may still refer to its task, and through that to a
     * dropped handle or an old class loader.
     */
    final void forgetEndedThreads() {
        Thread first = home;
        if (first != null && !first.isAlive()) {
            HOME.compareAndSet(this, first, null);
        }
        Thread last = holder;
        if (last != null && !last.isAlive()) {
            endedHolder = Text.thread(last);
            HOLDER.compareAndSet(this, last, null);
        }
    }

    final String describeHolder() {
        Thread thread = holder;
        return thread != null ? Text.thread(thread) : endedHolder;
    }

    final boolean isIdle() {
        return (word & PHASE) == IDLE;
    }

    final boolean isHeld() {
        return (word & PHASE) == HELD;
    }

    /** Whether the last thread to use the resource is the one that borrowed it. */
    final boolean isWithItsBorrower() {
        return holder == home;
    }

    final boolean isLent() {
        return (word & PHASE) == LENT;
    }

    final boolean isReturning() {
        return (word & PHASE) == RETURNING;
    }

    public final boolean isInUse() {
        long phase = word & PHASE;
        return phase == LENT || phase == RETURNING;
    }

    final boolean isRetired() {
        return (word & PHASE) == RETIRED;
    }

    private boolean tryRetire(long expected, long calls) {
        for (long seen = word; (seen & STAMP) == expected; seen = word) {
            if (WORD.compareAndSet(this, seen, plusCalls(seen & COUNTS, calls) | RETIRED)) {
                return true;
            }
        }
        return false;
    }

    /**
     * Records the thread that is using the resource. It compares first, because storing a reference costs a garbage
     * collector's barrier and the thread is usually the same.
     */
    public final void heldBy(Thread thread) {
        if (holder != thread) {
            holder = thread;
        }
    }
}

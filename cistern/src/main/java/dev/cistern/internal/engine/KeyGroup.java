package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The slots and the borrowers of one key. Taking a slot needs no lock; everything else is under the engine's.
 *
 * <p>A thread first tries the slot that it had last, so busy threads stay off each other's cache lines. Failing that it
 * takes the first idle one. Hints are forgotten now and then, so the load gathers on the first slots and the rest can
 * time out, however many threads come and go.
 */
final class KeyGroup<T> {
    static final int MAIN_HINTS = 512;

    final @Nullable Object key;
    final OpenPacer pacer = new OpenPacer();
    final LinkedQueue<Waiter<T>> waiters = new LinkedQueue<>();
    final List<Opener<T>.Attempt> attempts = new ArrayList<>();
    final List<Checker<T>.Check> checks = new ArrayList<>();

    /** Old slots that stay in service until a replacement has opened. */
    final Set<Slot<T>> renewing = new LinkedHashSet<>();

    /** The number of other groups' slots that are closing to make room for this group. */
    int promised;

    /** Whether this group would open a resource if the pool had room. */
    boolean needsRoom;

    /**
     * Whether suspect slots are to be checked without waiting for a borrower, because a check has failed or stalled.
     */
    boolean rechecking;

    /** The slot that each thread had last, indexed by the low bits of the thread's id. */
    final @Nullable Slot<T>[] hints;

    private volatile Slot<T>[] slots = newArray(0);

    KeyGroup(@Nullable Object key) {
        this.key = key;
        this.hints = newArray(key == null ? MAIN_HINTS : 16);
    }

    @Nullable
    Slot<T> tryTake(long trustedSince, long now) {
        Thread thread = Thread.currentThread();
        Slot<T> hinted = hints[stripe(thread)];
        return hinted != null && hinted.tryLend(trustedSince, now, thread)
                ? hinted
                : scan(hinted, trustedSince, now, thread);
    }

    void hint(Slot<T> slot) {
        hints[stripe(Thread.currentThread())] = slot;
    }

    void forgetHints() {
        forgetHints(slot -> !slot.keepsHints);
        for (Slot<T> slot : slots) {
            slot.keepsHints = false;
        }
    }

    private void forgetHints(Predicate<Slot<T>> which) {
        for (int i = 0; i < hints.length; i++) {
            Slot<T> hinted = hints[i];
            if (hinted != null && which.test(hinted)) {
                hints[i] = null;
            }
        }
    }

    @Nullable
    Slot<T> holdIdle(long trustedSince) {
        for (Slot<T> slot : slots) {
            if (slot.tryHoldIdle(trustedSince)) {
                return slot;
            }
        }
        return null;
    }

    /** The group's slots, as a snapshot that the caller must not change. */
    Slot<T>[] slots() {
        return slots;
    }

    void add(Slot<T> slot) {
        Slot<T>[] grown = Arrays.copyOf(slots, slots.length + 1);
        grown[slots.length] = slot;
        slots = grown;
    }

    void remove(Slot<T> slot) {
        Slot<T>[] before = slots;
        int index = Arrays.asList(before).indexOf(slot);
        Slot<T>[] shrunk = Arrays.copyOf(before, before.length - 1);
        System.arraycopy(before, index + 1, shrunk, index, shrunk.length - index);
        slots = shrunk;
        renewing.remove(slot);
        forgetHints(hinted -> hinted == slot);
    }

    @Nullable
    Waiter<T> oldestWaiter() {
        return waiters.first();
    }

    /**
     * The reason that a borrower is given for a failure to open. It is a retryable one while the group has open
     * resources, since those could serve the borrower's next try.
     */
    FailureReason reasonToGive(FailureReason openFailure) {
        return openFailure.isRetryable() || slots.length == 0 ? openFailure : FailureReason.EXHAUSTED;
    }

    /** Forgets all that a {@link Repair} works out again. */
    void clear() {
        slots = newArray(0);
        attempts.clear();
        checks.clear();
        renewing.clear();
        promised = 0;
        while (!waiters.isEmpty()) {
            waiters.poll();
        }
    }

    /** The group's part of the cap, counting the attempts under way and the places promised to it. */
    int share() {
        return slots.length + attempts.size() + promised;
    }

    /**
     * Lends the first idle slot. The contested slot is tried last, or two threads would go on sharing it and would scan
     * at every clash.
     */
    private @Nullable Slot<T> scan(@Nullable Slot<T> contested, long trustedSince, long now, Thread thread) {
        if (trustedSince == PoolTime.NEVER) {
            return null;
        }
        int stripe = stripe(thread);
        for (Slot<T> slot : slots) {
            if (slot != contested && slot.tryLend(trustedSince, now, thread)) {
                // No call may come between taking a slot and handing it out (I7).
                hints[stripe] = slot;
                return slot;
            }
        }
        return contested != null && contested.tryLend(trustedSince, now, thread) ? contested : null;
    }

    private int stripe(Thread thread) {
        return (int) thread.getId() & (hints.length - 1);
    }

    @SuppressWarnings("unchecked")
    private static <T> Slot<T>[] newArray(int length) {
        return (Slot<T>[]) new Slot<?>[length];
    }
}

package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One borrower in the queue. It leaves the queue, under the engine's lock, with either a slot or a reason. */
final class Waiter<T> {
    static final long TURNED_AWAY = -1;

    final Group<T> group;
    final long since;
    final long deadline;

    /** Waits for a resource to be opened or checked, but not for another borrower or a second attempt. */
    final boolean impatient;

    /** Null for an asynchronous borrower. */
    final @Nullable Thread thread;

    private final @Nullable Consumer<Waiter<T>> whenAnswered;

    final Line.Place<Waiter<T>> inQueue = new Line.Place<>(this);
    final Line.Place<Waiter<T>> inGroup = new Line.Place<>(this);

    /** Its place in the order of arrival. */
    long ticket = TURNED_AWAY;

    /** It came to a pool that had a place for it, so only opening or checking stood in its way. */
    boolean foundRoom;

    // Written before the slot or the reason.
    long openNanos;
    long checkNanos;

    @Nullable
    String explanation;

    volatile @Nullable Slot<T> slot;
    volatile @Nullable FailureReason reason;

    /** A slot has gone idle since the waiter last looked. */
    volatile boolean roused;

    /** Without {@code whenAnswered}, the calling thread is the one that waits. */
    Waiter(Group<T> group, long since, long deadline, boolean impatient, @Nullable Consumer<Waiter<T>> whenAnswered) {
        this.group = group;
        this.since = since;
        this.deadline = deadline;
        this.impatient = impatient;
        this.thread = whenAnswered == null ? Thread.currentThread() : null;
        this.whenAnswered = whenAnswered;
    }

    boolean isAnswered() {
        return slot != null || reason != null;
    }

    /** How much of its wait goes to a call that began then and has ended now. */
    long heldUpBy(long startedAt, long now) {
        return now - (foundRoom ? since : Math.max(since, startedAt));
    }

    /** Wakes it to try for an idle slot, unless that is already under way. False if it has no thread to try with. */
    boolean rouse() {
        if (thread != null && !roused) {
            roused = true;
            LockSupport.unpark(thread);
        }
        return thread != null;
    }

    /** Tells it that it has been answered. */
    void signal() {
        if (whenAnswered != null) {
            whenAnswered.accept(this);
        } else if (thread != Thread.currentThread()) {
            LockSupport.unpark(thread);
        }
    }
}

package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** One borrower in the queue. It leaves the queue, under the engine's lock, with either a slot or a reason. */
final class Waiter<T> {
    final Group<T> group;
    final long since;
    final long deadline;

    /** Waits for a resource to be opened or checked, but not for another borrower or a second attempt. */
    final boolean impatient;

    final Thread thread;

    /** Its place in the order of arrival. */
    long ticket;

    volatile @Nullable Slot<T> slot;
    volatile @Nullable FailureReason reason;

    /** A slot has gone idle since the waiter last looked. */
    volatile boolean roused;

    /** Written before {@link #reason}. */
    @Nullable
    String explanation;

    Waiter(Group<T> group, long since, long deadline, boolean impatient, Thread thread) {
        this.group = group;
        this.since = since;
        this.deadline = deadline;
        this.impatient = impatient;
        this.thread = thread;
    }

    /** What it is filed under in the queue. A thread can wait only once at a time. */
    Object identity() {
        return thread;
    }

    boolean isAnswered() {
        return slot != null || reason != null;
    }

    /** Wakes it to try for an idle slot, unless that is already under way. */
    void rouse() {
        if (!roused) {
            roused = true;
            LockSupport.unpark(thread);
        }
    }

    /** Tells it that it has been answered. */
    void signal() {
        if (thread != Thread.currentThread()) {
            LockSupport.unpark(thread);
        }
    }
}

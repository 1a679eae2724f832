package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One borrower in the queue. It leaves the queue, under the engine's lock, with either a slot or a reason. */
final class Waiter<T> extends DeferredAction {
    static final long TURNED_AWAY = -1;

    /** How long after its deadline a thread that has not stirred is taken to have gone. */
    private static final long GRACE = 5 * PoolTime.SECOND;

    /** Set when it joins. */
    KeyGroup<T> group;

    final long since;
    final WaitPolicy policy;

    /** Null for an asynchronous borrower. */
    final @Nullable Thread thread;

    /** Dropped after the delivery, or it would keep a leaked handle from being collected. */
    private volatile @Nullable Consumer<Waiter<T>> whenAnswered;

    final LinkedQueue.Node<Waiter<T>> inQueue = new LinkedQueue.Node<>(this);
    final LinkedQueue.Node<Waiter<T>> inGroup = new LinkedQueue.Node<>(this);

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
    volatile boolean woken;

    /** An {@link Error} has thrown its borrower out, who will never look at the answer. */
    volatile boolean gone;

    volatile boolean delivering;

    // Who has the slot that it was given: its borrower, or the pool again. Guarded by the waiter's monitor.
    private boolean claimed;
    private boolean forfeited;

    /** Without {@code whenAnswered}, the calling thread is the one that waits. */
    Waiter(KeyGroup<T> group, long since, WaitPolicy policy, @Nullable Consumer<Waiter<T>> whenAnswered) {
        this.group = group;
        this.since = since;
        this.policy = policy;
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
    boolean wake() {
        if (thread != null && !woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
        return thread != null;
    }

    /** The JVM may skip a handler when the heap is full, so a borrower can go without leaving its mark. */
    boolean seemsGone(long now) {
        return gone || (thread != null && now - policy.deadline() >= GRACE);
    }

    /** Takes the slot for the borrower. False if it has had it before, or the pool has taken it back. */
    synchronized boolean claim() {
        boolean won = !claimed && !forfeited;
        claimed |= won;
        return won;
    }

    /** Takes the slot back for the pool, unless the borrower has it. */
    synchronized boolean forfeit() {
        forfeited = !claimed;
        return forfeited;
    }

    /** False if another thread is telling its asynchronous borrower, or there is nobody to tell. */
    synchronized boolean beginDelivery() {
        boolean won = !delivering && !gone;
        delivering = true;
        return won;
    }

    void delivered() {
        whenAnswered = null;
    }

    /** Tells it that it has been answered. */
    @Override
    void perform() {
        Consumer<Waiter<T>> callback = whenAnswered;
        if (callback != null) {
            // First, because a delivery that fails clears it.
            performed = true;
            callback.accept(this);
            return;
        }
        if (thread != Thread.currentThread()) {
            LockSupport.unpark(thread);
        }
        performed = true;
    }

    @Override
    boolean isDone() {
        return gone || (performed && whenAnswered == null);
    }
}

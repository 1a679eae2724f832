package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** One borrower in the queue. It leaves the queue, under the engine's lock, with either a slot or a reason. */
final class Waiter<T> extends DeferredAction {
    static final long TURNED_AWAY = -1;

    /** How long after its deadline a thread that has not reacted is taken to have gone. */
    private static final long GRACE = 5 * PoolTime.SECOND;

    /** The group of the borrower's key. It is set when the waiter joins the queue. */
    KeyGroup<T> group;

    final long since;
    final WaitPolicy policy;

    /** The waiting thread, or null for an asynchronous borrower. */
    final @Nullable Thread thread;

    /**
     * An asynchronous borrower's callback. It is dropped after the delivery, or it would keep a leaked handle from
     * being collected.
     */
    private volatile @Nullable Consumer<Waiter<T>> whenAnswered;

    final LinkedQueue.Node<Waiter<T>> inQueue = new LinkedQueue.Node<>(this);
    final LinkedQueue.Node<Waiter<T>> inGroup = new LinkedQueue.Node<>(this);

    /** Set while the {@link Reserve} is on. */
    Lanes<T>.@Nullable Place place;

    /** The waiter's number in the order of arrival. */
    long ticket = TURNED_AWAY;

    /** Whether the pool had a place for the waiter when it arrived, so that only opening or checking delayed it. */
    boolean foundRoom;

    // These three fields are written before the slot or the reason, which publishes them.
    long openNanos;
    long checkNanos;

    @Nullable
    String explanation;

    volatile @Nullable Slot<T> slot;
    volatile @Nullable FailureReason reason;

    /** A slot has gone idle since the waiter last looked. */
    volatile boolean woken;

    /** An {@link Error} has thrown the borrower out of its wait, so it will never look at the answer. */
    volatile boolean gone;

    volatile boolean delivering;

    // These say who has the granted slot: the borrower, or the pool again. Guarded by the waiter's monitor.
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

    /** How much of the wait to put down to an attempt or a check that began at {@code startedAt} and has just ended. */
    long heldUpBy(long startedAt, long now) {
        return now - (foundRoom ? since : Math.max(since, startedAt));
    }

    /**
     * Wakes the waiter to try for an idle slot, unless it has been woken already. False means that it has no thread to
     * wake.
     */
    boolean wake() {
        if (thread != null && !woken) {
            woken = true;
            LockSupport.unpark(thread);
        }
        return thread != null;
    }

    /**
     * Whether the borrower has left. The JVM may skip a catch block when the heap is full, so {@link #gone} is not
     * always set.
     */
    boolean seemsGone(long now) {
        return gone || (thread != null && now - policy.deadline() >= GRACE);
    }

    /** Takes the slot for the borrower. False if the borrower has claimed it before, or the pool has taken it back. */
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

    /**
     * Claims the delivery to an asynchronous borrower. False if another thread is delivering, or the borrower has gone.
     */
    synchronized boolean beginDelivery() {
        boolean won = !delivering && !gone;
        delivering = true;
        return won;
    }

    void delivered() {
        whenAnswered = null;
    }

    /** Tells the borrower that it has been answered. */
    @Override
    void perform() {
        Consumer<Waiter<T>> callback = whenAnswered;
        if (callback != null) {
            // The flag is set before the callback, because a delivery that fails clears it.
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

package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** A thread to wake or start once the lock has been released. See {@link DeferredActions}. */
abstract class DeferredAction {
    final LinkedQueue.Node<DeferredAction> pending = new LinkedQueue.Node<>(this);

    /** The next one that was enqueued in the same change. */
    @Nullable
    DeferredAction next;

    boolean enqueued;
    volatile boolean performed;

    /** Runs unlocked, and sets {@link #performed}. It may be called again, which must do no harm. */
    abstract void perform();

    /** Whether it can no longer need sending or finishing. */
    boolean isDone() {
        return performed;
    }

    /** Does, under the lock, what its own thread has failed to. */
    void catchUp(long now) {}
}

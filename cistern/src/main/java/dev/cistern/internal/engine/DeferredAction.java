package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** A thread to wake or start once the lock has been released. See {@link DeferredActions}. */
abstract class DeferredAction {
    final LinkedQueue.Node<DeferredAction> pending = new LinkedQueue.Node<>(this);

    /** The next action that was added in the same change. */
    @Nullable
    DeferredAction next;

    boolean enqueued;
    volatile boolean performed;

    /** Wakes or starts the thread, without the lock, and sets {@link #performed}. A second call must do no harm. */
    abstract void perform();

    /** Whether nothing is left to perform or to catch up, so that the action can be forgotten. */
    boolean isDone() {
        return performed;
    }

    /** Finishes, under the lock, any work that an {@link Error} kept the action's own thread from finishing. */
    void catchUp(long now) {}
}

package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** A thread to wake or start once the lock has been released. See {@link Errands}. */
abstract class Errand {
    final Line.Place<Errand> owed = new Line.Place<>(this);

    /** The next one that was ordered in the same change. */
    @Nullable
    Errand next;

    boolean ordered;
    volatile boolean sent;

    /** Runs unlocked, and sets {@link #sent}. It may be called again, which must do no harm. */
    abstract void send();

    /** Whether it can no longer need sending or finishing. */
    boolean isDone() {
        return sent;
    }

    /** Does, under the lock, what its own thread has failed to. */
    void catchUp(long now) {}
}

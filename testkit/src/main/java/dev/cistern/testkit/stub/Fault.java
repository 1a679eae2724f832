package dev.cistern.testkit.stub;

import org.jspecify.annotations.Nullable;

/** Interference with one kind of call. It applies to every such call until it is limited or removed. */
public sealed class Fault permits Gate {
    interface Effect {
        @Nullable
        Object apply() throws Throwable;
    }

    private final Effect effect;
    private int limit = Integer.MAX_VALUE;
    private int hits;
    private boolean removed;

    Fault(Effect effect) {
        this.effect = effect;
    }

    /** Limits the fault to its first calls. */
    public synchronized Fault times(int calls) {
        limit = calls;
        return this;
    }

    public Fault once() {
        return times(1);
    }

    public synchronized void remove() {
        removed = true;
    }

    /** The number of calls that it has applied to. */
    public final synchronized int hits() {
        return hits;
    }

    final synchronized boolean tryHit() {
        if (removed || hits >= limit) return false;
        hits++;
        return true;
    }

    final @Nullable Object apply() throws Throwable {
        return effect.apply();
    }
}

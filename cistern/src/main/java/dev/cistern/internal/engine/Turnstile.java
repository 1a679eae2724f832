package dev.cistern.internal.engine;

import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Lets threads up to the engine's lock one at a time, by spinning for some microseconds at most.
 *
 * <p>A virtual thread that blocks on a monitor has to be unmounted, and then woken by a thread of the JVM's. That takes
 * many times longer than a change, so others pile up behind it. The turnstile only makes this rare. It guards nothing: a
 * thread that has spun in vain goes on to the lock, so an {@link Error} that leaves the turnstile taken does no harm.
 */
final class Turnstile {
    private static final int MOST_SPINS = 1024;

    private final AtomicBoolean taken = new AtomicBoolean();
    private final int spins;

    /** A test's clock may hold the other thread still, so only the real one is worth spinning for. */
    Turnstile(Clock clock) {
        this.spins = clock.isSteady() ? MOST_SPINS : 0;
    }

    void enter() {
        for (int i = 0; i < spins && (taken.getOpaque() || !taken.compareAndSet(false, true)); i++) {
            Thread.onSpinWait();
        }
    }

    void leave() {
        if (spins > 0) {
            taken.setRelease(false);
        }
    }
}

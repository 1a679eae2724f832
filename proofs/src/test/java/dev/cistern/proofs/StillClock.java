package dev.cistern.proofs;

import dev.cistern.internal.engine.Clock;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.locks.LockSupport;

/** Time that moves only when a scenario moves it, so that no timer can hide a lost wake-up. */
final class StillClock implements Clock {
    /** Needs no lock: the scheduler never preempts a thread inside a plain collection. */
    private final Map<Thread, Long> deadlines = new LinkedHashMap<>();

    private volatile long elapsed;

    @Override
    public long nanoTime() {
        return elapsed;
    }

    @Override
    public long wallMillis() {
        return elapsed / 1_000_000;
    }

    @Override
    public void parkUntil(long deadline) {
        deadlines.put(Thread.currentThread(), deadline);
        if (deadline > elapsed) {
            LockSupport.park();
        }
        deadlines.remove(Thread.currentThread());
    }

    /** For one thread at a time. */
    void advance(Duration duration) {
        long now = elapsed + duration.toNanos();
        elapsed = now;
        deadlines.forEach((thread, deadline) -> {
            if (deadline <= now) {
                LockSupport.unpark(thread);
            }
        });
    }
}

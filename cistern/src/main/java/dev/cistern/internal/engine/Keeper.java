package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;

import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;

/** The engine's one timer thread. It only decides: whatever could hang, it leaves to others (I4). */
final class Keeper<T> implements Runnable {
    /** The pause between sweeps while someone waits or work is left over. */
    static final long HURRIED_SWEEP = 250 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Sweeper<T> sweeper;
    private final Thread thread;
    private final AtomicLong wakeAt = new AtomicLong();
    private volatile boolean stopped;

    /** Guarded by the engine's lock. */
    private long sweepAt;

    Keeper(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.sweeper = new Sweeper<>(engine, inventory);
        this.thread = engine.threads.newThread("keeper", this);
    }

    void start() {
        thread.start();
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /** A request that finds an earlier wake planned is dropped, so each round must derive its timers afresh. */
    void wakeBy(long time) {
        if (time < wakeAt.get()) {
            wakeAt.accumulateAndGet(time, Math::min);
            if (Thread.currentThread() != thread) {
                LockSupport.unpark(thread);
            }
        }
    }

    /** Needs the engine's lock. */
    void sweepBy(long time) {
        sweepAt = Math.min(sweepAt, time);
        wakeBy(time);
    }

    @Override
    public void run() {
        while (!stopped) {
            long due = wakeAt.get();
            if (engine.time.exact() < due) {
                engine.time.parkUntil(due);
                // A stray interrupt would turn every later park into a spin.
                Thread.interrupted();
                continue;
            }
            wakeAt.set(NEVER);
            try {
                round();
            } catch (RuntimeException | Error e) {
                wakeBy(engine.time.exact() + HURRIED_SWEEP);
                engine.events.warn("housekeeping failed and will run again", e);
            }
        }
    }

    private void round() {
        long before = engine.time.exact();
        engine.time.noticeSleep(before);
        wakeBy(engine.threads.relieveCompleters(before) ? before + Threads.COMPLETER_PATIENCE : NEVER);
        wakeBy(engine.threads.startBacklog() ? NEVER : before + HURRIED_SWEEP);
        long now = engine.dispatcher.lock();
        try {
            wakeBy(engine.time.tick(now, inventory.loans()));
            wakeBy(engine.opener.expire(now));
            wakeBy(engine.checker.expire(now));
            wakeBy(engine.closer.expire(now));
            wakeBy(engine.queueing.expire(now));
            engine.loans.reclaimDropped(now);
            if (now >= sweepAt) {
                sweepAt = NEVER;
                sweepBy(sweeper.sweep(now));
            }
            wakeBy(sweepAt);
        } finally {
            engine.dispatcher.settle(now);
        }
    }
}

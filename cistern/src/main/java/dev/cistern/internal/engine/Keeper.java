package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.NEVER;

import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** The engine's one timer thread. It only makes decisions, and leaves whatever could hang to the workers (I4). */
final class Keeper<T> implements Runnable {
    /** The time between sweeps while someone waits or work is left over. */
    static final long HURRIED_SWEEP = 250 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Sweeper<T> sweeper;
    private final DebtCollector<T> debts;
    private final AheadChecker<T> aheadChecker;
    private final Thread thread;
    private final AtomicLong wakeAt = new AtomicLong();
    private volatile boolean stopped;

    /** When the next sweep is due. Guarded by the engine's lock. */
    private long sweepAt;

    // Only the keeper's thread uses these.
    private @Nullable Throwable failure;
    private List<DeferredAction> unperformed = List.of();

    Keeper(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.sweeper = new Sweeper<>(engine, inventory);
        this.debts = new DebtCollector<>(engine, inventory);
        this.aheadChecker = new AheadChecker<>(engine, inventory);
        this.thread = engine.threads.newThread("keeper", this);
    }

    void start() {
        thread.start();
    }

    void stop() {
        stopped = true;
        LockSupport.unpark(thread);
    }

    /**
     * Has the keeper run a round no later than this time. The request is dropped if an earlier round is planned, so
     * each round must work out all its timers afresh.
     */
    void wakeBy(long time) {
        if (time < wakeAt.get()) {
            long planned;
            do {
                planned = wakeAt.get();
            } while (time < planned && !wakeAt.compareAndSet(planned, time));
            if (Thread.currentThread() != thread) {
                LockSupport.unpark(thread);
            }
        }
    }

    /**
     * Has the keeper run a round now. Unlike {@link #wakeBy}, it works even if an {@link Error} cut an earlier request
     * short.
     */
    void wake() {
        wakeAt.set(0);
        if (Thread.currentThread() != thread) {
            LockSupport.unpark(thread);
        }
    }

    /** Asks for a sweep no later than this time. */
    void sweepBy(long time) {
        engine.assertLocked();
        sweepAt = Math.min(sweepAt, time);
        wakeBy(time);
    }

    /**
     * Survives any {@link Error}, because the catch block neither calls nor allocates. With a full heap, compiled code
     * may skip a catch block, so this one is in a method that runs too rarely to be compiled.
     */
    @Override
    public void run() {
        while (!stopped) {
            try {
                keep();
            } catch (Throwable e) {
                failure = e;
            }
        }
    }

    private void keep() {
        if (failure != null) {
            wakeAt.set(engine.time.exact() + HURRIED_SWEEP);
        }
        while (!stopped) {
            long due = wakeAt.get();
            if (engine.time.exact() < due) {
                engine.time.parkUntil(due);
                // A stray interrupt would turn every later park into a spin.
                Thread.interrupted();
                continue;
            }
            wakeAt.set(NEVER);
            if (failure != null) {
                engine.events.warn("housekeeping failed and is running again", failure);
                failure = null;
            }
            round();
        }
    }

    private void round() {
        long before = engine.time.exact();
        engine.time.noticeSleep(before);
        engine.dispatcher.change(this::decide);
        for (DeferredAction action : unperformed) {
            engine.deferred.perform(action);
        }
        unperformed = List.of();
        wakeBy(engine.threads.growAsyncExecutors(before) ? before + AsyncExecutor.PATIENCE : NEVER);
        wakeBy(engine.threads.startBacklog() ? NEVER : before + HURRIED_SWEEP);
    }

    private void decide(long now) {
        if (now >= sweepAt || engine.deferred.overdue) {
            unperformed = engine.deferred.review(now);
        }
        long loans = inventory.loans();
        boolean inUse = inventory.inUse() + engine.capacity.opening() + inventory.waiting() > 0;
        wakeBy(engine.time.jvmPauses.beat(now, loans, inUse));
        wakeBy(engine.time.tick(now, loans, inventory.slots()));
        wakeBy(engine.opener.expire(now));
        wakeBy(debts.collect(now));
        wakeBy(aheadChecker.check(now, loans));
        wakeBy(engine.checker.expire(now));
        wakeBy(engine.closer.expire(now));
        wakeBy(engine.waitQueue.expire(now));
        wakeBy(engine.source.watch(inventory.slots(), now));
        engine.leakDetector.reclaimDropped(now);
        if (now >= sweepAt) {
            sweepAt = NEVER;
            sweepBy(sweeper.sweep(now));
        }
        wakeBy(sweepAt);
    }
}

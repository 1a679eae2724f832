package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolHealth.Status;
import org.jspecify.annotations.Nullable;

/**
 * One health check. It borrows nothing: where the pool has no fresh evidence, it has an idle resource checked or a new
 * one opened, and waits a second at most for the outcome.
 */
final class HealthProbe<T> {
    private static final long PATIENCE = SECOND;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final long freshSince;

    HealthProbe(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.freshSince = engine.time.exact() - SECOND / 2;
    }

    PoolHealth run() {
        long deadline = System.nanoTime() + PATIENCE;
        while (true) {
            long now = engine.dispatcher.lock();
            boolean started = false;
            try {
                started = seekEvidence(now);
                long left = deadline - System.nanoTime();
                PoolHealth health = judge(left <= 0, now);
                if (health != null) {
                    return health;
                }
                if (!started) {
                    engine.dispatcher.awaitChange(left);
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                deadline = System.nanoTime();
            } finally {
                // Settling wakes every other probe, so doing it for nothing would have two of them spin.
                if (started) {
                    engine.dispatcher.settle(now);
                } else {
                    engine.dispatcher.unlock();
                }
            }
        }
    }

    private boolean seekEvidence(long now) {
        Group<T> main = inventory.main;
        if (inventory.mode != Inventory.Mode.OPEN || hasEvidence() || !main.checks.isEmpty()) {
            return false;
        }
        Slot<T> idle = main.holdIdle(0);
        if (idle != null) {
            engine.checker.start(idle, CheckOccasion.IDLE, now);
            return true;
        }
        main.pacer.wanted(now);
        return !engine.opener.isTrying(main) && engine.opener.openOne(main, now);
    }

    private @Nullable PoolHealth judge(boolean outOfTime, long now) {
        if (inventory.mode != Inventory.Mode.OPEN) {
            return inventory.mode == Inventory.Mode.PAUSED
                    ? new PoolHealth(Status.PAUSED, "the pool is paused")
                    : new PoolHealth(Status.CLOSED, "the pool is closed");
        }
        OpenPacer.Failure failure = inventory.main.pacer.currentFailure();
        String failed = failure == null
                ? ""
                : "the last attempt to open failed " + Text.duration(now - failure.at()) + " ago: "
                        + Text.error(failure.error());
        int maxSize = engine.limits.maxSize();
        int inUse = inventory.inUse();
        if (!hasEvidence() && inUse < maxSize) {
            if (!outOfTime && (isCallOut() || (failure == null && inventory.live < maxSize))) {
                return null;
            }
            if (failure != null) {
                return new PoolHealth(failure.reason().isRetryable() ? Status.UNREACHABLE : Status.REJECTED, failed);
            }
            if (isCallOut() || inventory.closing > 0) {
                return new PoolHealth(Status.UNREACHABLE, "the server does not answer");
            }
        }
        String counts = inUse + " of " + maxSize + " in use, " + inventory.waiting() + " waiting";
        Status status = inUse >= maxSize || inventory.waiting() > 0 ? Status.BUSY : Status.UP;
        return new PoolHealth(status, failed.isEmpty() ? counts : counts + "; " + failed);
    }

    private boolean hasEvidence() {
        long since = Math.max(freshSince, engine.time.suspectBefore());
        return inventory.slots().stream().anyMatch(slot -> slot.provenAt >= since);
    }

    private boolean isCallOut() {
        return engine.opener.isTrying(inventory.main) || !inventory.main.checks.isEmpty();
    }
}

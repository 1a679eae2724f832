package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.NEVER;
import static dev.cistern.internal.engine.PoolTime.SECOND;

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
        long left = PATIENCE;
        while (true) {
            seekEvidence();
            long now = engine.dispatcher.lock();
            try {
                PoolHealth health = judge(left <= 0, now);
                if (health != null) {
                    return health;
                }
                if (isCallOut()) {
                    left = engine.dispatcher.awaitChange(left);
                } else {
                    // The call failed between the two looks; a few more tries are enough.
                    left -= PATIENCE / 10;
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                left = 0;
            } finally {
                engine.dispatcher.unlock();
            }
        }
    }

    private void seekEvidence() {
        long now = engine.dispatcher.lock();
        try {
            if (inventory.mode != Inventory.Mode.OPEN || hasEvidence() || isCallOut()) {
                return;
            }
            Slot<T> idle = inventory.main.holdIdle(0);
            if (idle == null || !engine.checker.start(idle, now)) {
                inventory.main.pacer.wanted(now);
                engine.opener.openOne(inventory.main, now);
            }
        } finally {
            engine.dispatcher.settle(now);
        }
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
            if (!outOfTime && (isCallOut() || (failure == null && inventory.used() < maxSize))) {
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
        return Math.min(engine.opener.oldestStart(inventory.main), engine.checker.oldestStart(inventory.main)) != NEVER;
    }
}

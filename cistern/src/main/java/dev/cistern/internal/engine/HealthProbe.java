package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.internal.text.Text;
import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolHealth.Status;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * One health check. It borrows nothing: where the pool has no fresh evidence, it has an idle resource checked or a new
 * one opened, and waits a second at most for the outcome.
 */
final class HealthProbe<T> {
    private static final long PATIENCE = SECOND;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Capacity<T> capacity;
    private final long freshSince;

    HealthProbe(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.capacity = engine.capacity;
        this.freshSince = engine.time.exact() - SECOND / 2;
    }

    PoolHealth run() {
        long deadline = System.nanoTime() + PATIENCE;
        engine.dispatcher.change(now -> {
            engine.leakDetector.reclaimWrecked(now);
            seekEvidence(now);
        });
        while (true) {
            long left = Thread.currentThread().isInterrupted() ? 0 : deadline - System.nanoTime();
            PoolHealth health = engine.dispatcher.readOrAwaitChange(now -> judge(left <= 0, now), left);
            if (health != null) {
                return health;
            }
            // A change wakes every other probe, so two probes that made needless changes would keep each other
            // spinning.
            if (engine.dispatcher.read(this::canSeekEvidence)) {
                engine.dispatcher.change(this::seekEvidence);
            }
        }
    }

    private boolean canSeekEvidence(long now) {
        KeyGroup<T> main = inventory.main;
        if (inventory.mode != PoolMode.OPEN || hasEvidence() || !main.checks.isEmpty()) {
            return false;
        }
        main.pacer.wanted(now);
        return Arrays.stream(main.slots()).anyMatch(Slot::isIdle)
                || (!engine.opener.isTrying(main) && engine.opener.mayOpen(main, now));
    }

    private void seekEvidence(long now) {
        if (!canSeekEvidence(now)) {
            return;
        }
        Slot<T> idle = inventory.main.holdIdle(0);
        if (idle != null) {
            engine.checker.start(idle, CheckOccasion.IDLE, now);
        } else if (!engine.opener.isTrying(inventory.main)) {
            engine.opener.openOne(inventory.main, now);
        }
    }

    private @Nullable PoolHealth judge(boolean outOfTime, long now) {
        if (inventory.mode != PoolMode.OPEN) {
            return inventory.mode.healthWhileNotLending();
        }
        OpenPacer.Failure failure = inventory.main.pacer.currentFailure();
        String failed = failure == null
                ? ""
                : "the last attempt to open failed " + Text.duration(now - failure.at()) + " ago: "
                        + Text.error(failure.error());
        int maxSize = engine.limits.maxSize();
        int inUse = inventory.inUse();
        if (!hasEvidence() && inUse < maxSize) {
            if (!outOfTime && (isCallOut() || (failure == null && capacity.live() < maxSize))) {
                return null;
            }
            if (failure != null) {
                return new PoolHealth(failure.reason().isRetryable() ? Status.UNREACHABLE : Status.REJECTED, failed);
            }
            if (isCallOut() || capacity.closing() + capacity.hung() > 0) {
                return new PoolHealth(Status.UNREACHABLE, "the server does not answer");
            }
        }
        String counts = inUse + " of " + maxSize + " in use, " + inventory.waiting() + " waiting";
        boolean canLend = inUse < capacity.live() || (inUse < maxSize && failure == null);
        Status status = canLend && inventory.waiting() == 0 ? Status.UP : Status.BUSY;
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

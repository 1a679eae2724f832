package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A borrower's time in the queue, from joining it to leaving with a slot or a refusal (I5). */
final class Queueing<T> {
    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Diagnosis<T> diagnosis;

    Queueing(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.diagnosis = new Diagnosis<>(engine, inventory);
    }

    Slot<T> await(@Nullable Object key, long timeout) throws Refusal {
        Waiter<T> waiter = join(key, timeout);
        while (!waiter.isAnswered()) {
            if (waiter.roused || waiter.thread.isInterrupted() || engine.time.exact() >= waiter.deadline) {
                lookAgain(waiter);
            } else {
                engine.time.parkUntil(waiter.deadline);
            }
        }
        Slot<T> slot = waiter.slot;
        if (slot == null) {
            throw refusal(waiter);
        }
        slot.group.hint(slot);
        return slot;
    }

    private Waiter<T> join(@Nullable Object key, long timeout) {
        long now = engine.dispatcher.lock();
        try {
            Limits limits = engine.limits;
            boolean impatient = timeout == 0;
            long deadline = now + (impatient ? limits.connectTimeout() : timeout);
            Waiter<T> waiter = new Waiter<>(inventory.group(key), now, deadline, impatient, Thread.currentThread());
            FailureReason reason = reasonToTurnAway(impatient, limits);
            if (reason != null) {
                inventory.timeouts += reason == FailureReason.EXHAUSTED ? 1 : 0;
                waiter.reason = reason;
            } else {
                inventory.enqueue(waiter);
                engine.keeper.sweepBy(now + Keeper.HURRIED_SWEEP);
            }
            return waiter;
        } finally {
            engine.dispatcher.settle(now);
        }
    }

    private @Nullable FailureReason reasonToTurnAway(boolean impatient, Limits limits) {
        if (inventory.mode == Inventory.Mode.CLOSED) {
            return FailureReason.CLOSED;
        }
        if (inventory.mode == Inventory.Mode.PAUSED && (impatient || limits.failWhenPaused())) {
            return FailureReason.PAUSED;
        }
        if (!impatient && inventory.waiting() < limits.maxWaiters()) {
            return null;
        }
        // Waiting for a resource to be opened or checked is not waiting behind other borrowers.
        int behindOthers = inventory.waiting() + inventory.inUse() - limits.maxSize();
        if (impatient && behindOthers >= 0) {
            return FailureReason.EXHAUSTED;
        }
        return behindOthers >= limits.maxWaiters() ? FailureReason.QUEUE_FULL : null;
    }

    private void lookAgain(Waiter<T> waiter) {
        // Cleared before settling looks for idle slots, so a later return rouses again (I3).
        waiter.roused = false;
        long now = engine.dispatcher.lock();
        try {
            if (waiter.isAnswered()) {
                return;
            }
            if (waiter.thread.isInterrupted()) {
                engine.dispatcher.fail(waiter, FailureReason.INTERRUPTED, null);
            } else if (now >= waiter.deadline) {
                inventory.timeouts++;
                engine.dispatcher.fail(waiter, diagnosis.reasonForTimeout(waiter, now), null);
            }
        } finally {
            engine.dispatcher.settle(now);
        }
    }

    private Refusal refusal(Waiter<T> waiter) {
        Refusal refusal = diagnosis.explain(waiter, Objects.requireNonNull(waiter.reason));
        engine.events.borrowFailed(refusal);
        return refusal;
    }
}

package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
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

    Slot<T> await(@Nullable Object key, long timeout, BooleanSupplier stays) throws Refusal {
        Waiter<T> waiter = join(key, timeout, null);
        Object flight = beginFlightEvent();
        while (!waiter.isAnswered()) {
            if (waiter.roused || Thread.currentThread().isInterrupted() || engine.time.exact() >= waiter.deadline) {
                lookAgain(waiter);
            } else if (stays.getAsBoolean()) {
                engine.time.parkUntil(waiter.deadline);
            } else {
                withdraw(waiter);
                if (waiter.slot == null) {
                    throw new Refusal(FailureReason.INTERRUPTED, "The borrower has left the queue", null);
                }
            }
        }
        return collect(waiter, flight);
    }

    /** Gives a way to leave the queue. A borrower who uses it too late is still given a slot. */
    Runnable awaitAsync(@Nullable Object key, long timeout, AsyncBorrower<T> borrower) {
        Object flight = beginFlightEvent();
        Waiter<T> waiter = join(key, timeout, answered -> {
            engine.threads.complete(() -> deliver(answered, flight, borrower));
            engine.keeper.wakeBy(engine.time.now() + Threads.COMPLETER_PATIENCE);
        });
        if (waiter.ticket == Waiter.TURNED_AWAY) {
            // Here and now, or a flood of refusals would pile up where maxWaiters cannot limit it.
            deliver(waiter, flight, borrower);
        }
        return () -> withdraw(waiter);
    }

    /** Times out asynchronous waiters, and says when to look again. Needs the engine's lock. */
    long expire(long now) {
        while (!inventory.timed.isEmpty()) {
            Waiter<T> soonest = inventory.timed.first();
            if (now < soonest.deadline) {
                return soonest.deadline;
            }
            timeOut(soonest, now);
        }
        return PoolTime.NEVER;
    }

    private void deliver(Waiter<T> waiter, @Nullable Object flight, AsyncBorrower<T> borrower) {
        try {
            Slot<T> slot = collect(waiter, flight);
            slot.heldBy(Thread.currentThread());
            borrower.lent(slot);
        } catch (Refusal refusal) {
            borrower.refused(refusal);
        }
    }

    private static @Nullable Object beginFlightEvent() {
        return Flight.isOn() ? FlightEvents.waitBegan() : null;
    }

    private Slot<T> collect(Waiter<T> waiter, @Nullable Object flight) throws Refusal {
        if (flight != null) {
            FlightEvents.waitEnded(flight, engine.name, waiter);
        }
        Slot<T> slot = waiter.slot;
        if (slot == null) {
            Refusal refusal = diagnosis.explain(waiter, Objects.requireNonNull(waiter.reason));
            engine.events.borrowFailed(refusal, engine.time.exact() - waiter.since);
            throw refusal;
        }
        slot.group.hint(slot);
        engine.watch.began(slot, waiter);
        return slot;
    }

    private void withdraw(Waiter<T> waiter) {
        if (waiter.isAnswered()) {
            return;
        }
        long now = engine.dispatcher.lock();
        try {
            if (!waiter.isAnswered()) {
                inventory.dequeue(waiter);
                waiter.reason = FailureReason.INTERRUPTED;
            }
        } finally {
            engine.dispatcher.settle(now);
        }
    }

    private Waiter<T> join(@Nullable Object key, long timeout, @Nullable Consumer<Waiter<T>> whenAnswered) {
        long now = engine.dispatcher.lock();
        try {
            Limits limits = engine.limits;
            long allowed = timeout == Engine.DEFAULT_TIMEOUT ? limits.acquireTimeout() : timeout;
            boolean impatient = allowed == 0;
            long deadline = now + (impatient ? limits.connectTimeout() : allowed);
            Waiter<T> waiter = new Waiter<>(inventory.group(key), now, deadline, impatient, whenAnswered);
            FailureReason reason = reasonToTurnAway(impatient, limits);
            if (reason != null) {
                inventory.timeouts += reason == FailureReason.EXHAUSTED ? 1 : 0;
                waiter.reason = reason;
                return waiter;
            }
            waiter.foundRoom = engine.watch.isTiming() && inventory.waiting() + inventory.inUse() < limits.maxSize();
            inventory.enqueue(waiter);
            engine.keeper.sweepBy(now + Keeper.HURRIED_SWEEP);
            engine.keeper.wakeBy(whenAnswered != null ? deadline : PoolTime.NEVER);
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
            if (Thread.currentThread().isInterrupted()) {
                engine.dispatcher.fail(waiter, FailureReason.INTERRUPTED, null);
            } else if (now >= waiter.deadline) {
                timeOut(waiter, now);
            }
        } finally {
            engine.dispatcher.settle(now);
        }
    }

    private void timeOut(Waiter<T> waiter, long now) {
        inventory.timeouts++;
        engine.dispatcher.fail(waiter, diagnosis.reasonForTimeout(waiter, now), null);
    }
}

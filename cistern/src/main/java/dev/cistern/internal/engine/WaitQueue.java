package dev.cistern.internal.engine;

import dev.cistern.pool.FailureReason;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes a borrower through the queue, from joining it to leaving with a slot or a refusal (I5). The rules for how long
 * it waits are in {@link WaitPolicy}.
 */
final class WaitQueue<T> {
    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Diagnosis<T> diagnosis;

    WaitQueue(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.diagnosis = new Diagnosis<>(engine, inventory);
    }

    Slot<T> await(@Nullable Object key, long timeout, BooleanSupplier stays) throws Refusal {
        List<StackTraceElement> frames = engine.reserve.readSite();
        Waiter<T> waiter = newWaiter(timeout, null);
        try {
            join(waiter, key, frames);
            Object flight = beginFlightEvent();
            awaitAnswer(waiter, stays);
            return collect(waiter, flight);
        } catch (RuntimeException | Error e) {
            // The fields are set first, as the stack may have no room for a call (I7).
            waiter.gone = true;
            engine.dispatcher.damaged = true;
            engine.keeper.wake();
            throw e;
        }
    }

    /** Joins the queue, and returns a task that leaves it. A borrower that leaves too late is still given a slot. */
    Runnable awaitAsync(@Nullable Object key, long timeout, AsyncBorrower<T> borrower) {
        List<StackTraceElement> frames = engine.reserve.readSite();
        Object flight = beginFlightEvent();
        Waiter<T> waiter = newWaiter(timeout, answered -> {
            engine.threads.complete(answered.slot != null, () -> deliver(answered, flight, borrower));
            engine.keeper.wakeBy(engine.time.now() + AsyncExecutor.PATIENCE);
        });
        Runnable leave = () -> withdraw(waiter);
        try {
            join(waiter, key, frames);
        } catch (RuntimeException | Error e) {
            waiter.gone = true;
            engine.dispatcher.damaged = true;
            engine.keeper.wake();
            throw e;
        }
        if (waiter.ticket == Waiter.TURNED_AWAY) {
            // The caller's thread delivers this refusal, or a flood of them would pile up where maxWaiters cannot limit
            // it.
            borrower.refused(refuse(waiter, flight));
        }
        return leave;
    }

    /** Fails the waiters that may not go on waiting now that the pool has been paused or closed. */
    void refuseForMode() {
        engine.assertLocked();
        for (Waiter<T> waiter : inventory.queue.toList()) {
            FailureReason reason = waiter.policy.reasonToRefuse(inventory.mode, engine.limits);
            if (reason != null) {
                engine.dispatcher.fail(waiter, reason, null);
            }
        }
    }

    /** Times out asynchronous waiters, and says when to look again. */
    long expire(long now) {
        engine.assertLocked();
        while (!inventory.asyncWaiters.isEmpty()) {
            Waiter<T> soonest = inventory.asyncWaiters.first();
            if (!soonest.policy.isLate(now)) {
                return soonest.policy.deadline();
            }
            timeOut(soonest, now);
        }
        return PoolTime.NEVER;
    }

    /** Clears the queue of waiters that have gone or been answered, which only an Error leaves there. */
    void dropLeftovers(long now) {
        engine.assertLocked();
        for (Waiter<T> waiter : inventory.queue.toList()) {
            if (waiter.isAnswered()) {
                engine.deferred.add(waiter);
                inventory.dequeue(waiter);
            } else if (waiter.gone) {
                inventory.dequeue(waiter);
            }
        }
        reclaimUncollected(now);
    }

    /**
     * Takes back the slots that were granted to waiters that have gone, even if those waiters could not set their flag.
     */
    void reclaimUncollected(long now) {
        engine.assertLocked();
        for (Waiter<T> oldest; (oldest = inventory.oldest) != null && oldest.seemsGone(now); ) {
            timeOut(oldest, now);
        }
        for (Slot<T> slot : inventory.slots()) {
            Waiter<T> waiter = slot.grantedTo;
            if (waiter != null && waiter.seemsGone(now) && waiter.forfeit()) {
                // No borrower has touched the resource, so it need not be closed.
                boolean held = slot.tryHoldUncollected();
                slot.grantedTo = null;
                if (held) {
                    engine.dispatcher.offerReturned(slot, now);
                }
            }
        }
    }

    private void awaitAnswer(Waiter<T> waiter, BooleanSupplier stays) throws Refusal {
        while (!waiter.isAnswered()) {
            if (waiter.woken || Thread.currentThread().isInterrupted() || waiter.policy.isLate(engine.time.exact())) {
                lookAgain(waiter);
            } else if (stays.getAsBoolean()) {
                engine.time.parkUntil(waiter.policy.deadline());
            } else {
                withdraw(waiter);
                if (waiter.slot == null) {
                    throw new Refusal(FailureReason.INTERRUPTED, "The borrower has left the queue", null);
                }
            }
        }
    }

    /** Tells an asynchronous borrower its outcome. If an {@link Error} prevents that, the keeper has this run again. */
    private void deliver(Waiter<T> waiter, @Nullable Object flight, AsyncBorrower<T> borrower) {
        if (!waiter.beginDelivery()) {
            return;
        }
        Slot<T> slot = null;
        try {
            try {
                slot = collect(waiter, flight);
                slot.heldBy(Thread.currentThread());
                borrower.lent(slot);
            } catch (Refusal refusal) {
                borrower.refused(refusal);
            }
            waiter.delivered();
        } catch (VirtualMachineError e) {
            if (slot != null) {
                slot.hitByError = true;
            }
            waiter.delivering = false;
            waiter.performed = false;
            engine.dispatcher.damaged = true;
            engine.keeper.wakeBy(engine.time.exact() + Keeper.HURRIED_SWEEP);
        }
    }

    private static @Nullable Object beginFlightEvent() {
        try {
            return FlightSupport.isOn() ? FlightEvents.waitBegan() : null;
        } catch (NoClassDefFoundError e) {
            // An earlier Error has failed the event class's initialiser. That loses the events, but must not fail
            // borrows.
            return null;
        }
    }

    private Slot<T> collect(Waiter<T> waiter, @Nullable Object flight) throws Refusal {
        Slot<T> slot = waiter.slot;
        if (slot == null || !waiter.claim()) {
            throw refuse(waiter, flight);
        }
        try {
            slot.grantedTo = null;
            if (flight != null) {
                FlightEvents.waitEnded(flight, engine.name, waiter);
            }
            slot.group.hint(slot);
            engine.loanObserver.began(slot, waiter);
            return slot;
        } catch (RuntimeException | Error e) {
            slot.hitByError = true;
            throw e;
        }
    }

    private Refusal refuse(Waiter<T> waiter, @Nullable Object flight) {
        if (flight != null) {
            FlightEvents.waitEnded(flight, engine.name, waiter);
        }
        // A waiter has no reason if it was given a slot and the pool has taken that back.
        Refusal refusal = diagnosis.explain(waiter, Objects.requireNonNullElse(waiter.reason, FailureReason.EXHAUSTED));
        engine.events.borrowFailed(refusal, engine.time.exact() - waiter.since);
        return refusal;
    }

    private void withdraw(Waiter<T> waiter) {
        if (waiter.isAnswered()) {
            return;
        }
        engine.dispatcher.change(now -> {
            if (!waiter.isAnswered()) {
                inventory.dequeue(waiter);
                waiter.reason = FailureReason.INTERRUPTED;
            }
        });
    }

    private Waiter<T> newWaiter(long timeout, @Nullable Consumer<Waiter<T>> whenAnswered) {
        long now = engine.time.exact();
        return new Waiter<>(inventory.main, now, WaitPolicy.of(timeout, engine.limits, now), whenAnswered);
    }

    private void join(Waiter<T> waiter, @Nullable Object key, @Nullable List<StackTraceElement> frames) {
        engine.dispatcher.change(now -> {
            Limits limits = engine.limits;
            waiter.group = inventory.group(key);
            Lanes<T> lanes = engine.reserve.lanes();
            CallSite site = lanes == null ? null : lanes.siteAt(frames);
            FailureReason reason = reasonToTurnAway(waiter.policy, limits, 0);
            if (reason != null && lanes != null && site != null && lanes.goesAhead(site, now)) {
                reason = makeRoomAhead(waiter.policy, limits, lanes);
            }
            if (reason != null) {
                inventory.timeouts += reason == FailureReason.EXHAUSTED ? 1 : 0;
                waiter.reason = reason;
                return;
            }
            waiter.foundRoom =
                    engine.loanObserver.isTiming() && inventory.waiting() + inventory.inUse() < limits.maxSize();
            inventory.enqueue(waiter);
            if (lanes != null && site != null) {
                lanes.enter(waiter, site, Thread.currentThread(), now);
            }
            engine.time.jvmPauses.ensureBeating(now);
            engine.keeper.sweepBy(now + Keeper.HURRIED_SWEEP);
            engine.keeper.wakeBy(waiter.thread == null ? waiter.policy.deadline() : PoolTime.NEVER);
        });
    }

    /**
     * Thinks again about turning away a borrower that would go ahead of those held back. If it would have to wait in a
     * full queue, it takes the place of the youngest of them.
     */
    private @Nullable FailureReason makeRoomAhead(WaitPolicy policy, Limits limits, Lanes<T> lanes) {
        FailureReason reason = reasonToTurnAway(policy, limits, lanes.countHeldBack());
        boolean mustWait = inventory.waiting() - lanes.countHeldBack() + inventory.inUse() >= limits.maxSize();
        Waiter<T> youngest = lanes.youngestHeldBack();
        if (reason == null && mustWait && youngest != null) {
            engine.dispatcher.fail(youngest, FailureReason.QUEUE_FULL, "a quick borrower has taken its place");
        }
        return reason;
    }

    /** @param passed how many of the waiters the newcomer would go ahead of */
    private @Nullable FailureReason reasonToTurnAway(WaitPolicy policy, Limits limits, int passed) {
        FailureReason refused = policy.reasonToRefuse(inventory.mode, limits);
        if (refused != null) {
            return refused;
        }
        if (!policy.impatient() && !WaitPolicy.isQueueFull(inventory.waiting(), limits)) {
            return null;
        }
        // Waiting for a resource to be opened or checked is not waiting behind other borrowers.
        int behindOthers = inventory.waiting() - passed + inventory.inUse() - limits.maxSize();
        if (policy.impatient() && behindOthers >= 0) {
            return FailureReason.EXHAUSTED;
        }
        return WaitPolicy.isQueueFull(behindOthers, limits) ? FailureReason.QUEUE_FULL : null;
    }

    private void lookAgain(Waiter<T> waiter) {
        // The flag is cleared before settling looks for idle slots, so that a later return wakes the waiter again (I3).
        waiter.woken = false;
        engine.dispatcher.change(now -> {
            if (waiter.isAnswered()) {
                return;
            }
            FailureReason aborted = WaitPolicy.reasonToAbort(inventory.mode);
            if (aborted != null) {
                engine.dispatcher.fail(waiter, aborted, null);
            } else if (waiter.policy.isLate(now)) {
                timeOut(waiter, now);
            }
        });
    }

    private void timeOut(Waiter<T> waiter, long now) {
        String cycle = engine.deadlockDetector.around(waiter, now);
        FailureReason reason = cycle != null ? FailureReason.DEADLOCK : diagnosis.reasonForTimeout(waiter, now);
        inventory.timeouts++;
        engine.dispatcher.fail(waiter, reason, cycle);
    }
}

package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;

import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Owns the engine's lock, and matches waiters with slots. Every change is made between {@link #lock} and
 * {@link #settle}, so every change is followed by a look at what can now be done (I3).
 */
final class Dispatcher<T> {
    /** While opening is known to fail, how long a waiter may still hope for a resource that is already open. */
    private static final long HOPE = 500 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private List<Runnable> afterUnlock = new ArrayList<>();

    Dispatcher(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    /** Locks, and gives the time. */
    long lock() {
        lock.lock();
        return engine.time.exact();
    }

    /** Unlocks after only reading. */
    void unlock() {
        lock.unlock();
    }

    /** Does what the changes allow, unlocks, and then wakes and starts the threads concerned. */
    void settle(long now) {
        List<Runnable> actions = List.of();
        try {
            Waiter<T> oldest;
            do {
                // A returner may have roused a waiter who has just left, so look again after any has (I3).
                oldest = inventory.oldest;
                dispatch(now);
            } while (inventory.oldest != oldest && inventory.oldest != null);
            changed.signalAll();
        } finally {
            if (!afterUnlock.isEmpty()) {
                actions = afterUnlock;
                afterUnlock = new ArrayList<>();
            }
            lock.unlock();
            for (Runnable action : actions) {
                action.run();
            }
        }
    }

    void afterUnlock(Runnable action) {
        afterUnlock.add(action);
    }

    /** Gives up the lock until the next change, for real nanoseconds at most, and says how many are left. */
    @SuppressWarnings("WaitNotInLoop") // The caller loops.
    long awaitChange(long nanos) throws InterruptedException {
        return changed.awaitNanos(nanos);
    }

    /** Places a held slot that has come back from a loan. */
    void offerReturned(Slot<T> slot, long now) {
        Group<T> heir = slot.isDoomed() ? null : engine.sharing.heirOf(slot.group);
        if (heir != null) {
            engine.closer.displace(slot, heir, now);
        } else if (!slot.isDoomed()
                && inventory.mode == Inventory.Mode.OPEN
                && !slot.group.waiters.isEmpty()
                && slot.provenAt < engine.time.trustedSince(now)) {
            engine.checker.start(slot, CheckOccasion.BORROW, now);
        } else {
            offerProven(slot, now);
        }
    }

    /** Places a held slot that may be lent as it is. */
    void offerProven(Slot<T> slot, long now) {
        Waiter<T> waiter = slot.group.oldestWaiter();
        if (slot.isDoomed()) {
            engine.closer.retire(slot, Objects.requireNonNull(slot.cause), now);
        } else if (waiter != null && inventory.mode == Inventory.Mode.OPEN) {
            grant(waiter, slot, now);
        } else {
            slot.idleFromHeld();
        }
    }

    void fail(Waiter<T> waiter, FailureReason reason, @Nullable String explanation) {
        inventory.dequeue(waiter);
        waiter.explanation = explanation;
        waiter.reason = reason;
        afterUnlock(waiter::signal);
    }

    /** Retires a slot now if it is idle, and otherwise when its owner lets go of it. */
    void doom(Slot<T> slot, CloseCause cause, long now) {
        if (slot.isRetired()) {
            return;
        }
        if (slot.cause == null) {
            slot.cause = cause;
        }
        slot.group.renewing.remove(slot);
        if (slot.holdOrDoom()) {
            engine.closer.retire(slot, cause, now);
        }
    }

    private void grant(Waiter<T> waiter, Slot<T> slot, long now) {
        inventory.dequeue(waiter);
        slot.startTurn(now);
        slot.lendFromHeld(now, waiter.thread);
        waiter.slot = slot;
        afterUnlock(waiter::signal);
    }

    private void dispatch(long now) {
        if (inventory.mode != Inventory.Mode.OPEN) {
            return;
        }
        if (inventory.keyed.isEmpty()) {
            lendIdle(inventory.main, now);
            provide(inventory.main, now);
            return;
        }
        engine.sharing.beginRound();
        List<Group<T>> groups = new ArrayList<>(inventory.needy);
        if (!inventory.needy.contains(inventory.main)) {
            groups.add(inventory.main);
        }
        // Lend first in every group, so that no slot is displaced from under a waiter of its own.
        for (Group<T> group : groups) {
            lendIdle(group, now);
        }
        for (Group<T> group : groups) {
            provide(group, now);
        }
    }

    private void lendIdle(Group<T> group, long now) {
        Waiter<T> waiter;
        Slot<T> slot;
        while ((waiter = group.oldestWaiter()) != null
                && (slot = group.holdIdle(engine.time.trustedSince(now))) != null) {
            grant(waiter, slot, now);
        }
    }

    private void provide(Group<T> group, long now) {
        if (!group.waiters.isEmpty()) {
            group.pacer.wanted(now);
            failHopeless(group, now);
        }
        int unserved = engine.checker.checkFor(group, group.waiters.size(), now);
        engine.opener.openFor(group, unserved, now);
    }

    private void failHopeless(Group<T> group, long now) {
        OpenPacer.Failure failure = group.pacer.currentFailure();
        Limits limits = engine.limits;
        if (failure == null || group.slots().length >= limits.maxSize()) {
            return;
        }
        if (!group.pacer.isRefusing(now)
                && !(limits.failFast() && failure.reason().isRetryable())) {
            return;
        }
        Waiter<T> waiter;
        while ((waiter = group.oldestWaiter()) != null) {
            if (group.slots().length > 0 && now - waiter.since < HOPE) {
                engine.keeper.wakeBy(waiter.since + HOPE);
                return;
            }
            fail(waiter, failure.reason(), null);
        }
    }
}

package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;

import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/**
 * Owns the engine's lock, and matches waiters with slots. A {@link #change} ends by settling: it lends, checks and
 * opens whatever the waiters now need (I3).
 *
 * <p>The lock is this object's monitor, because only the JVM can release a lock whatever happens: {@code unlock()} may
 * overflow the stack, and with a full heap compiled code may skip its {@code finally} blocks (I7). Nothing parks under
 * the lock, so it pins a virtual thread to its carrier only for a moment.
 */
final class Dispatcher<T> {
    /** With {@code failFast}, how long a waiter may still wait for the return of a resource that is already open. */
    private static final long FAIL_FAST_GRACE = 500 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Repair<T> repair;
    private final LoginPoller loginPoller;
    private final Turnstile turnstile;

    /** Threads that wait for the next change. */
    private final LinkedQueue<DeferredAction> sleepers = new LinkedQueue<>();

    /**
     * Set before each change and cleared after it, so a change that is cut short is noticed without an exception
     * handler.
     */
    private boolean unfinished;

    /**
     * Asks for a {@link Repair}. It is set without the lock, by a thread that an {@link Error} has kept from making its
     * change.
     */
    volatile boolean damaged;

    Dispatcher(Engine<T> engine, Inventory<T> inventory, Clock clock) {
        this.engine = engine;
        this.inventory = inventory;
        this.repair = new Repair<>(engine, inventory);
        this.turnstile = new Turnstile(clock);
        this.loginPoller = new LoginPoller(engine, inventory.main.pacer);
    }

    /**
     * Runs a change under the lock, giving it the time, and settles. Then it releases the lock and performs the
     * deferred actions.
     */
    void change(LongConsumer change) {
        run(change, false);
    }

    /**
     * As {@link #change}, for one that only places a returned slot. If the oldest waiter simply gets that slot, no waiter
     * needs anything that it did not need before, so settling is skipped. It would read every slot, which is slow while
     * other processors write to them.
     */
    void handOver(LongConsumer placing) {
        run(placing, true);
    }

    private void run(LongConsumer change, boolean handsOver) {
        if (Thread.holdsLock(this)) {
            // The source has called back from its sweep. The enclosing change will settle for both.
            change.accept(engine.time.exact());
            return;
        }
        DeferredAction actions;
        turnstile.enter();
        synchronized (this) {
            long now = engine.time.exact();
            engine.time.jvmPauses.notice(now);
            boolean broken = unfinished || damaged;
            unfinished = true;
            if (broken) {
                damaged = false;
                repair.run(now);
            }
            Waiter<T> oldest = inventory.oldest;
            change.accept(now);
            if (broken || !handsOver || !wasSimplyServed(oldest)) {
                settle(now);
            }
            actions = engine.deferred.takeNew();
            unfinished = false;
        }
        turnstile.leave();
        engine.deferred.performFrom(actions);
    }

    /**
     * A waiter that has been woken owes the others a look for idle slots (I3). The flag is read after the waiter has left
     * the queue, so a thread that sets it later sees that, and looks itself.
     */
    private boolean wasSimplyServed(@Nullable Waiter<T> waiter) {
        return waiter != null
                && waiter.slot != null
                && !waiter.woken
                && inventory.keyed.isEmpty()
                && !engine.reserve.isOn()
                && sleepers.isEmpty();
    }

    /** Settles without changing anything first. */
    void look() {
        change(now -> {});
    }

    /** Runs a reading under the lock, giving it the time. If a repair is due, that comes first. */
    <R extends @Nullable Object> R read(LongFunction<R> reading) {
        synchronized (this) {
            if (!unfinished && !damaged) {
                return reading.apply(engine.time.exact());
            }
        }
        look();
        synchronized (this) {
            return reading.apply(engine.time.exact());
        }
    }

    /**
     * Returns the reading if it is not null. Otherwise it waits for the next change, for at most this many nanoseconds
     * of real time, and returns null. The wait may end early, and does if the thread is interrupted.
     */
    <R> @Nullable R readOrAwaitChange(LongFunction<@Nullable R> reading, long nanos) {
        R result = this.<@Nullable R>read(now -> {
            R found = reading.apply(now);
            if (found == null) {
                sleepers.add(new LinkedQueue.Node<>(new Sleeper()));
            }
            return found;
        });
        if (result == null) {
            LockSupport.parkNanos(this, nanos);
        }
        return result;
    }

    /**
     * Decides what becomes of a held slot that has come back from a loan: it makes room for another key, is checked, or
     * is offered as it is.
     */
    void offerReturned(Slot<T> slot, long now) {
        engine.assertLocked();
        KeyGroup<T> heir = slot.isMarkedForClose() ? null : engine.keyBalancer.heirOf(slot.group);
        if (heir != null) {
            engine.closer.displace(slot, heir, now);
        } else if (!slot.isMarkedForClose()
                && inventory.mode == PoolMode.OPEN
                && !slot.group.waiters.isEmpty()
                && slot.provenAt < engine.time.trustedSince(now)) {
            engine.checker.start(slot, CheckOccasion.BORROW, now);
        } else {
            offerProven(slot, now);
        }
    }

    /**
     * Gives a held slot that needs no check to the oldest waiter, or lets it go idle. A slot marked for close is
     * retired.
     */
    void offerProven(Slot<T> slot, long now) {
        engine.assertLocked();
        Waiter<T> waiter = slot.group.oldestWaiter();
        if (slot.isMarkedForClose()) {
            engine.closer.retire(slot, Objects.requireNonNull(slot.cause), now);
        } else if (waiter != null && inventory.mode == PoolMode.OPEN) {
            grant(waiter, slot, now);
        } else {
            slot.idleFromHeld();
        }
    }

    void fail(Waiter<T> waiter, FailureReason reason, @Nullable String explanation) {
        engine.assertLocked();
        waiter.explanation = explanation;
        waiter.reason = reason;
        dismiss(waiter);
    }

    /** Retires a slot now if it is idle, and otherwise when its owner lets go of it. */
    void closeWhenFree(Slot<T> slot, CloseCause cause, long now) {
        engine.assertLocked();
        if (slot.isRetired()) {
            return;
        }
        if (slot.cause == null) {
            slot.cause = cause;
        }
        slot.group.renewing.remove(slot);
        if (slot.holdOrMarkForClose()) {
            engine.closer.retire(slot, cause, now);
        }
    }

    private void grant(Waiter<T> waiter, Slot<T> slot, long now) {
        slot.startTurn(now);
        slot.lendFromHeld(now, waiter.thread);
        slot.grantedTo = waiter;
        if (waiter.place != null) {
            waiter.place.granted(slot, now);
        }
        waiter.slot = slot;
        dismiss(waiter);
    }

    /**
     * Has an answered waiter woken. The waiter leaves the queue last, so that a repair finds one that was answered but
     * not yet told.
     */
    private void dismiss(Waiter<T> waiter) {
        engine.deferred.add(waiter);
        inventory.dequeue(waiter);
    }

    private void settle(long now) {
        Waiter<T> oldest;
        do {
            // A returning thread may have woken a waiter that has just left, so dispatch again whenever the oldest has
            // changed (I3).
            oldest = inventory.oldest;
            dispatch(now);
        } while (engine.reserve.admit(now) || (inventory.oldest != oldest && inventory.oldest != null));
        if (inventory.mode == PoolMode.OPEN) {
            loginPoller.askIfDue(now);
        }
        for (DeferredAction sleeper; (sleeper = sleepers.first()) != null; sleepers.poll()) {
            engine.deferred.add(sleeper);
        }
    }

    private void dispatch(long now) {
        if (inventory.mode != PoolMode.OPEN) {
            return;
        }
        if (inventory.keyed.isEmpty()) {
            lendIdle(inventory.main, now);
            provide(inventory.main, now);
            return;
        }
        engine.keyBalancer.beginRound();
        List<KeyGroup<T>> groups = new ArrayList<>(inventory.groupsWithWaiters);
        if (!inventory.groupsWithWaiters.contains(inventory.main)) {
            groups.add(inventory.main);
        }
        // Lend first in every group, so that no slot is displaced from under a waiter of its own.
        for (KeyGroup<T> group : groups) {
            lendIdle(group, now);
        }
        for (KeyGroup<T> group : groups) {
            provide(group, now);
        }
    }

    private void lendIdle(KeyGroup<T> group, long now) {
        Waiter<T> waiter;
        Slot<T> slot;
        while ((waiter = group.oldestWaiter()) != null
                && (slot = group.holdIdle(engine.time.trustedSince(now))) != null) {
            grant(waiter, slot, now);
        }
    }

    private void provide(KeyGroup<T> group, long now) {
        if (!group.waiters.isEmpty()) {
            group.pacer.wanted(now);
            failHopeless(group, now);
        }
        int unserved = engine.checker.checkFor(group, group.waiters.size(), now);
        engine.opener.openFor(group, unserved, now);
    }

    private void failHopeless(KeyGroup<T> group, long now) {
        OpenPacer.Failure failure = group.pacer.currentFailure();
        Limits limits = engine.limits;
        if (failure == null || group.slots().length >= limits.maxSize()) {
            return;
        }
        boolean refusing = group.pacer.isRefusing(now);
        if (!refusing && !(limits.failFast() && failure.reason().isRetryable())) {
            return;
        }
        if (group.slots().length > 0 && !limits.failFast()) {
            // The resources that are open go on working under the old password, and will serve the queue.
            return;
        }
        Waiter<T> waiter;
        while ((waiter = group.oldestWaiter()) != null) {
            if (group.slots().length > 0 && now - waiter.since < FAIL_FAST_GRACE) {
                engine.keeper.wakeBy(waiter.since + FAIL_FAST_GRACE);
                return;
            }
            fail(waiter, group.reasonToGive(failure.reason()), null);
        }
    }

    private static final class Sleeper extends DeferredAction {
        private final Thread thread = Thread.currentThread();

        @Override
        void perform() {
            LockSupport.unpark(thread);
            performed = true;
        }
    }
}

package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Finds loans that will not end by themselves: dropped, overdue, stuck or deadlocked. Guarded by the engine's lock. */
final class Loans<T> {
    /** Holding a resource proves nothing about a thread, so a deadlock is declared only after this much stillness. */
    private static final long STILLNESS = SECOND;

    final ReferenceQueue<Object> dropped = new ReferenceQueue<>();

    private final Engine<T> engine;
    private final Inventory<T> inventory;

    // A long queue is searched again only once a thread has joined it, or a holder's resource has gone.
    private long searchedTickets;
    private int searchedLive;

    Loans(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    void reclaimDropped(long now) {
        for (Reference<?> reference; (reference = dropped.poll()) != null; ) {
            @SuppressWarnings("unchecked") // Only this engine's slots use the queue.
            Slot<T> slot = ((Slot.Watch<T>) reference).slot;
            if (slot.isLent()) {
                inventory.leaks++;
                boolean reclaimed = engine.source.isConfined(slot.item())
                        && engine.closer.revoke(slot, slot.stamp(), CloseCause.LEAKED, now);
                engine.events.leaked(slot, now - slot.changedAt, reclaimed);
            }
        }
    }

    /** Takes back the slots that an {@link Error} has passed through, or has left with a borrower who cannot return them. */
    void reclaimWrecked(long now) {
        for (Slot<T> slot : inventory.slots()) {
            long stamp = slot.stamp();
            if (slot.isWrecked(stamp) && !engine.closer.revoke(slot, stamp, CloseCause.ERROR, now) && slot.hitByError) {
                engine.dispatcher.doom(slot, CloseCause.ERROR, now);
            }
        }
    }

    void inspect(Slot<T> slot, long now) {
        Limits limits = engine.limits;
        // Read before the times, so that a later loan cannot be taken back for an earlier one's age.
        long stamp = slot.stamp();
        if (slot.isReturning()) {
            if (now - slot.changedAt >= limits.validationTimeout()) {
                engine.closer.revokeReturn(slot, stamp, CloseCause.NOT_RESET, now);
            }
            return;
        }
        if (!slot.isLentAs(stamp)) {
            return;
        }
        long unused = slot.isInCall() ? 0 : now - slot.lastUsedAt();
        long held = limits.activityResetsHold() ? unused : now - slot.changedAt;
        if (unused >= limits.idleInTransactionTimeout() && engine.source.inTransaction(slot.item())) {
            takeBack(slot, stamp, CloseCause.IDLE_IN_TRANSACTION, unused, now);
        } else if (held >= limits.abandonTimeout() && isFullEnough(limits)) {
            takeBack(slot, stamp, CloseCause.ABANDONED, held, now);
        } else if (held >= limits.suspectTimeout() && slot.reportedStamp != stamp && slot.soil(stamp)) {
            slot.reportedStamp = stamp;
            engine.events.suspected(slot, held);
        }
    }

    /** Fails the youngest waiter of a set of threads that hold everything and each wait for more. */
    void breakDeadlock(long now) {
        if (inventory.waiting() < 2
                || inventory.mode != Inventory.Mode.OPEN
                || inventory.live < engine.limits.maxSize()) {
            return;
        }
        Map<Thread, List<Slot<T>>> holdings = new LinkedHashMap<>();
        for (Slot<T> slot : inventory.slots()) {
            Thread holder = slot.holder;
            if (!slot.isLent() || holder == null || slot.isInCall() || now - slot.lastUsedAt() < STILLNESS) {
                return;
            }
            if (!engine.source.isConfined(slot.item())) {
                // Another thread may be working with it where we cannot see.
                return;
            }
            holdings.computeIfAbsent(holder, unused -> new ArrayList<>()).add(slot);
        }
        if (holdings.size() < 2 || (inventory.tickets == searchedTickets && inventory.live == searchedLive)) {
            return;
        }
        searchedTickets = inventory.tickets;
        searchedLive = inventory.live;
        List<Waiter<T>> stuck = inventory.queue.toList();
        stuck.removeIf(waiter -> !holdings.containsKey(waiter.thread));
        if (stuck.size() == holdings.size()) {
            engine.dispatcher.fail(stuck.get(stuck.size() - 1), FailureReason.DEADLOCK, Holders.cycle(holdings));
        }
    }

    private boolean isFullEnough(Limits limits) {
        return limits.abandonWhenPercentFull() == 0
                || inventory.inUse() * 100L >= (long) limits.abandonWhenPercentFull() * limits.maxSize();
    }

    private void takeBack(Slot<T> slot, long stamp, CloseCause cause, long after, long now) {
        if (engine.closer.revoke(slot, stamp, cause, now)) {
            engine.events.takenBack(slot, cause, after);
        }
    }
}

package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.FailureReason;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds threads that hold every resource and all wait for another. Guarded by the engine's lock.
 *
 * <p>That alone proves nothing: an asynchronous program looks the same while its resources wait for a callback on some
 * other thread. So such a cycle is broken only if each resource belongs to a transaction that its holder has suspended,
 * or after {@code deadlockTimeout}. Otherwise it is logged, and named if its waiters time out.
 */
final class DeadlockDetector<T> {
    private static final long STILLNESS = SECOND;
    private static final long LOG_EVERY = 60 * SECOND;

    private record Cycle<T>(Map<Thread, List<Slot<T>>> holdings, Waiter<T> youngest, long stillSince) {
        /**
         * Whether this looks like a deadlock. It does not if one thread holds everything, which that thread is told at
         * its timeout, or if a resource may be in use where the pool cannot see it.
         */
        boolean isSuspect(Source<T> source) {
            return holdings.size() > 1
                    && holdings.values().stream()
                            .flatMap(List::stream)
                            .allMatch(slot -> source.isConfined(slot.item()));
        }
    }

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private final Capacity<T> capacity;
    private long loggedAt = -PoolTime.NEVER;

    /**
     * The ticket of the youngest waiter in the last cycle whose stacks were read. Those stacks cannot change while the
     * cycle lasts, so they are read only once.
     */
    private long judgedTicket = Waiter.TURNED_AWAY;

    /**
     * This field and the next record the pool's state at the last search that found no cycle. The queue, which may be
     * long, is not searched again until a thread joins it or the number of resources changes.
     */
    private long searchedTickets;

    private int searchedLive;

    DeadlockDetector(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
        this.capacity = engine.capacity;
    }

    void sweep(long now) {
        engine.assertLocked();
        long patience = engine.limits.deadlockTimeout();
        Cycle<T> cycle = find(null, now);
        if (cycle == null) {
            return;
        }
        boolean suspect = cycle.isSuspect(engine.source);
        if ((suspect && now - cycle.stillSince >= patience) || isCertain(cycle)) {
            engine.dispatcher.fail(cycle.youngest, FailureReason.DEADLOCK, HolderReports.cycle(cycle.holdings));
        } else if (suspect && now - loggedAt >= LOG_EVERY) {
            loggedAt = now;
            engine.events.warn(
                    "suspected deadlock: " + HolderReports.cycle(cycle.holdings)
                            + ". That is harmless if other threads are to return them. If not, raise maxSize, or set"
                            + " deadlockTimeout to fail one borrower early",
                    null);
        }
    }

    /** Describes the suspected cycle that the waiter is in, if there is one. */
    @Nullable
    String around(Waiter<T> waiter, long now) {
        engine.assertLocked();
        Cycle<T> cycle = waiter.thread == null ? null : find(waiter.thread, now);
        return cycle != null && cycle.isSuspect(engine.source) ? HolderReports.cycle(cycle.holdings) : null;
    }

    private boolean isCertain(Cycle<T> cycle) {
        if (judgedTicket == cycle.youngest.ticket) {
            return false;
        }
        judgedTicket = cycle.youngest.ticket;
        return cycle.holdings.entrySet().stream()
                .allMatch(holding -> holding.getValue().stream()
                        .allMatch(slot -> slot.isInTransactionOfHolder()
                                || engine.source.isSuspendedBy(slot.item(), holding.getKey())));
    }

    private @Nullable Cycle<T> find(@Nullable Thread member, long now) {
        if (inventory.oldest == null
                || inventory.mode != PoolMode.OPEN
                || capacity.live() < engine.limits.maxSize()
                || (member != null && engine.loansOf(member) == 0)) {
            return null;
        }
        long stillness = Math.min(STILLNESS, engine.limits.deadlockTimeout());
        long stillSince = 0;
        Map<Thread, List<Slot<T>>> holdings = new LinkedHashMap<>();
        for (Slot<T> slot : inventory.slots()) {
            Thread holder = slot.holder;
            stillSince = Math.max(stillSince, slot.lastUsedAt());
            if (!slot.isLent() || holder == null || slot.isInCall() || now - stillSince < stillness) {
                return null;
            }
            holdings.computeIfAbsent(holder, unused -> new ArrayList<>()).add(slot);
        }
        if (inventory.tickets == searchedTickets && capacity.live() == searchedLive) {
            return null;
        }
        List<Waiter<T>> stuck = inventory.queue.toList();
        stuck.removeIf(waiter -> !holdings.containsKey(waiter.thread));
        if (stuck.size() == holdings.size()) {
            return new Cycle<>(holdings, stuck.get(stuck.size() - 1), stillSince);
        }
        searchedTickets = inventory.tickets;
        searchedLive = capacity.live();
        return null;
    }
}

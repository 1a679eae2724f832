package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;

import org.jspecify.annotations.Nullable;

/** Moves capacity between keys when the pool is full, closing before opening. Guarded by the engine's lock. */
final class KeyBalancer<T> {
    /**
     * Reconnecting is expensive, so a key that has resources of its own waits this long before it displaces one that
     * another key has used lately.
     */
    private static final long PATIENCE = 50 * MILLI;

    /**
     * Whatever the keys' shares, a waiter displaces another key's slot if that key's oldest waiter arrived this much
     * later.
     */
    private static final long OVERTAKEN = 500 * MILLI;

    private final Engine<T> engine;
    private final Inventory<T> inventory;
    private boolean noneIdle;

    KeyBalancer(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    /** Starts a round of {@link #makeRoom} calls, so that a busy pool is searched once and not once per group. */
    void beginRound() {
        noneIdle = false;
    }

    /**
     * Closes the longest idle slot of another group to make room for this one. If there is none, it notes that this
     * group needs room.
     */
    boolean makeRoom(KeyGroup<T> group, long now) {
        engine.assertLocked();
        Waiter<T> waiter = group.oldestWaiter();
        if (waiter == null || engine.capacity.live() == group.slots().length) {
            return false;
        }
        boolean pressing = group.share() == 0 || now - waiter.since >= PATIENCE;
        Slot<T> victim;
        while (!noneIdle && (victim = longestIdle(group)) != null && (pressing || now - victim.changedAt >= PATIENCE)) {
            if (victim.tryHoldIdle(0)) {
                engine.closer.displace(victim, group, now);
                return true;
            }
        }
        group.needsRoom = pressing;
        if (!pressing) {
            engine.keeper.wakeBy(waiter.since + PATIENCE);
        }
        return false;
    }

    /** The group, if any, that has a better claim to the place of a slot just returned to {@code owner}. */
    @Nullable
    KeyGroup<T> heirOf(KeyGroup<T> owner) {
        engine.assertLocked();
        if (inventory.keyed.isEmpty() || inventory.mode != PoolMode.OPEN) {
            return null;
        }
        KeyGroup<T> heir = null;
        long heirSince = PoolTime.NEVER;
        for (KeyGroup<T> group : inventory.groupsWithWaiters) {
            Waiter<T> waiter = group.oldestWaiter();
            if (group != owner
                    && group.needsRoom
                    && waiter != null
                    && waiter.since < heirSince
                    && outranks(waiter, owner)) {
                heir = group;
                heirSince = waiter.since;
            }
        }
        return heir;
    }

    private boolean outranks(Waiter<T> waiter, KeyGroup<T> owner) {
        Waiter<T> rival = owner.oldestWaiter();
        int share = waiter.group.share();
        return rival == null || share + 1 < owner.share() || rival.since - waiter.since >= (share == 0 ? 0 : OVERTAKEN);
    }

    private @Nullable Slot<T> longestIdle(KeyGroup<T> except) {
        Slot<T> found = null;
        noneIdle = true;
        for (Slot<T> slot : inventory.slots()) {
            if (slot.isIdle()) {
                noneIdle = false;
                found = slot.group != except && (found == null || slot.changedAt < found.changedAt) ? slot : found;
            }
        }
        return found;
    }
}

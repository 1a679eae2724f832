package dev.cistern.internal.engine;

/**
 * Decides, without the lock, whether a returned slot may go idle although borrowers are waiting. Running threads may
 * take a slot again and again, which saves a context switch each time, but only for one turn of {@code turnLength}.
 * After that the slot goes to the oldest waiter.
 */
final class TurnPolicy<T> {
    private final Engine<T> engine;
    private final Inventory<T> inventory;

    /** When a thread was last seen to have taken again, ahead of the queue, the slot that it had just returned. */
    private volatile long retakenAt = -PoolTime.NEVER;

    TurnPolicy(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    /**
     * Lets a returned slot go idle, if its turn allows. False means that the slot is still the caller's, who must hand
     * it on under the lock.
     */
    boolean tryLeaveIdle(Slot<T> slot) {
        Waiter<T> oldest = inventory.oldest;
        if (oldest == null) {
            return idleAndWake(slot);
        }
        long now = engine.time.exact();
        long turn = engine.limits.turnLength();
        if (now - Math.max(slot.turnStartedAt, oldest.since) >= turn) {
            return false;
        }
        if (slot.isRetakenBy(Thread.currentThread())) {
            retakenAt = now;
        } else if (now - retakenAt > 2 * turn) {
            return idleAndWake(slot);
        }
        // Borrowers are coming straight back, so a waiter woken now would most likely find nothing. In case this one
        // does not come back, the keeper looks within a turn (I3).
        boolean idle = slot.tryIdleAfterReturn();
        engine.keeper.wakeBy(now + turn);
        return idle;
    }

    /** Has the oldest waiter try for a slot that has gone idle. */
    void wakeOldest() {
        Waiter<T> oldest = inventory.oldest;
        if (oldest != null && !oldest.wake()) {
            engine.dispatcher.look();
        }
    }

    private boolean idleAndWake(Slot<T> slot) {
        boolean idle = slot.tryIdleAfterReturn();
        if (idle) {
            wakeOldest();
        }
        return idle;
    }
}

package dev.cistern.internal.engine;

/**
 * Decides, without the lock, whether a returned slot may go idle although borrowers are waiting. Running threads may
 * take a slot again and again, which saves a context switch each time, but only for one turn of {@code turnLength}.
 * After that the slot goes to the oldest waiter.
 *
 * <p>Leaving a slot idle is wasted if no running thread wants it, since the waiter must then fetch it under the lock. So
 * while the queue is long and nobody overtakes it, only a few slots are left idle, to find out when that changes.
 */
final class TurnPolicy<T> {
    private static final int OFFERS_PER_TURN = 16;

    private final Engine<T> engine;
    private final Inventory<T> inventory;

    /** When a thread was last seen to have taken again, ahead of the queue, the slot that it had just returned. */
    private volatile long retakenAt = -PoolTime.NEVER;

    /** When any thread was last seen to have taken a slot ahead of the queue. */
    private volatile long overtakenAt = -PoolTime.NEVER;

    /** When a slot was last left idle although nobody was overtaking. */
    private volatile long offeredAt = -PoolTime.NEVER;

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
        if (slot.wasTakenInPassing()) {
            overtakenAt = now;
        } else if (now - oldest.since >= turn && now - overtakenAt > 2 * turn) {
            if (now - offeredAt < turn / OFFERS_PER_TURN) {
                return false;
            }
            offeredAt = now;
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

    /**
     * Has the oldest waiter try for a slot that has gone idle. If that waiter has meanwhile been handed another slot, it
     * will not, so this thread looks instead (I3).
     */
    void wakeOldest() {
        Waiter<T> oldest = inventory.oldest;
        if (oldest != null && (!oldest.wake() || inventory.oldest != oldest)) {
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

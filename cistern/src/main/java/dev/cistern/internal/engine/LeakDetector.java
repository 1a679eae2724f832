package dev.cistern.internal.engine;

import dev.cistern.pool.CloseCause;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import org.jspecify.annotations.Nullable;

/**
 * Finds loans that will not end by themselves, and reports them or takes them back: those dropped by the borrower, held
 * too long, stuck in their clean-up, or wrecked by an {@link Error}. Guarded by the engine's lock.
 */
final class LeakDetector<T> {
    final ReferenceQueue<Object> dropped = new ReferenceQueue<>();

    private final Engine<T> engine;
    private final Inventory<T> inventory;

    /**
     * The garbage collector reports a dropped token only once, so the reference is kept here until it has been dealt
     * with (I7).
     */
    private @Nullable Reference<?> inHand;

    LeakDetector(Engine<T> engine, Inventory<T> inventory) {
        this.engine = engine;
        this.inventory = inventory;
    }

    void reclaimDropped(long now) {
        engine.assertLocked();
        for (; inHand != null || (inHand = dropped.poll()) != null; inHand = null) {
            @SuppressWarnings("unchecked") // Only this engine's slots use the queue.
            Slot<T> slot = ((Slot.TokenReference<T>) inHand).slot;
            if (slot.isWrecked(slot.stamp())) {
                // An Error lost the handle and the borrower is not to blame, so this is not reported as a leak.
                reclaimWrecked(now);
            } else if (slot.isLent()) {
                inventory.leaks++;
                boolean reclaimed = engine.source.isConfined(slot.item())
                        && engine.closer.revoke(slot, slot.stamp(), CloseCause.LEAKED, now);
                engine.events.leaked(slot, now - slot.changedAt, reclaimed);
            }
        }
    }

    /** Takes back the slots that an {@link Error} has passed through, or has left with a borrower who cannot return them. */
    void reclaimWrecked(long now) {
        engine.assertLocked();
        for (Slot<T> slot : inventory.slots()) {
            long stamp = slot.stamp();
            if (slot.isWrecked(stamp) && !engine.closer.revoke(slot, stamp, CloseCause.ERROR, now) && slot.hitByError) {
                engine.dispatcher.closeWhenFree(slot, CloseCause.ERROR, now);
            }
        }
    }

    void inspect(Slot<T> slot, long now) {
        engine.assertLocked();
        Limits limits = engine.limits;
        // The stamp is read before the times, so that a later loan cannot be taken back for an earlier one's age.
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
        } else if (held >= limits.suspectTimeout() && slot.reportedStamp != stamp && slot.markDirty(stamp)) {
            slot.reportedStamp = stamp;
            engine.events.suspected(slot, held);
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

package dev.cistern.internal.engine;

import dev.cistern.pool.LoanListener;
import dev.cistern.pool.PoolListener;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Does what options and listeners need at the start and the end of every loan. It runs on borrowers' threads, without
 * the lock.
 */
final class LoanObserver {
    private final Engine<?> engine;
    private volatile LoanListener[] listeners = {};

    LoanObserver(Engine<?> engine) {
        this.engine = engine;
    }

    void listen(List<PoolListener> all) {
        List<LoanListener> interested = new ArrayList<>();
        for (PoolListener listener : all) {
            if (listener instanceof LoanListener loanListener) {
                interested.add(loanListener);
            }
        }
        listeners = interested.toArray(new LoanListener[0]);
    }

    boolean isTiming() {
        return listeners.length > 0;
    }

    boolean isOn() {
        Limits limits = engine.limits;
        return isTiming() || limits.traceBorrows() || limits.inspectsReturns();
    }

    /** Notes the start of a loan. The waiter is null if the borrower did not have to queue. */
    void began(Slot<?> slot, @Nullable Waiter<?> waiter) {
        if (!engine.isObserved()) {
            return;
        }
        long stamp = slot.stamp();
        slot.markDirty(stamp);
        if (engine.limits.traceBorrows()) {
            slot.trace = new Slot.Trace(stamp, new Throwable("borrowed here"));
        }
        LoanListener[] told = listeners;
        if (told.length == 0) {
            return;
        }
        long now = engine.time.exact();
        slot.timedStamp = stamp;
        slot.timedFrom = now;
        long open = waiter == null ? 0 : waiter.openNanos;
        long check = waiter == null ? 0 : waiter.checkNanos;
        long queue = waiter == null ? 0 : Math.max(0, now - waiter.since - open - check);
        for (LoanListener listener : told) {
            try {
                listener.borrowed(slot.id, queue, open, check);
            } catch (RuntimeException | Error e) {
                engine.events.listenerFailed(e);
            }
        }
    }

    void ended(Slot<?> slot, long stamp) {
        if (slot.reportedStamp == stamp) {
            engine.events.suspectReturned(slot);
        }
        if (slot.timedStamp != stamp) {
            return;
        }
        long held = engine.time.exact() - slot.timedFrom;
        for (LoanListener listener : listeners) {
            try {
                listener.returned(slot.id, held);
            } catch (RuntimeException | Error e) {
                engine.events.listenerFailed(e);
            }
        }
    }
}

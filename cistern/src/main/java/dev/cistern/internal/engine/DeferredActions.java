package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What changes leave to be done outside the lock (I4). The thread that made a change sends its deferred. Each also stays
 * on a list until it is done, so the keeper can perform what that thread could not. Guarded by the engine's lock.
 */
final class DeferredActions {
    private final Engine<?> engine;
    private final LinkedQueue<DeferredAction> pending = new LinkedQueue<>();
    private @Nullable DeferredAction first;
    private @Nullable DeferredAction last;

    /** Some action is known to need sending again. */
    volatile boolean overdue;

    DeferredActions(Engine<?> engine) {
        this.engine = engine;
    }

    /** Allocates nothing, and ignores an action that it has had before. */
    void add(DeferredAction action) {
        engine.assertLocked();
        if (action.enqueued) {
            return;
        }
        pending.add(action.pending);
        action.enqueued = true;
        if (last == null) {
            first = action;
        } else {
            last.next = action;
        }
        last = action;
    }

    /** The first of those enqueued since the last call, for {@link #performFrom}. */
    @Nullable
    DeferredAction takeNew() {
        engine.assertLocked();
        for (DeferredAction oldest; (oldest = pending.first()) != null && oldest.isDone(); ) {
            pending.remove(oldest.pending);
        }
        DeferredAction taken = first;
        first = null;
        last = null;
        return taken;
    }

    /** Finishes what can be finished under the lock, and gives the deferred that are still to be performed. */
    List<DeferredAction> review(long now) {
        engine.assertLocked();
        overdue = false;
        List<DeferredAction> unperformed = new ArrayList<>();
        for (DeferredAction action : pending.toList()) {
            action.catchUp(now);
            if (action.isDone()) {
                pending.remove(action.pending);
            } else if (!action.performed) {
                unperformed.add(action);
            }
        }
        return unperformed;
    }

    /** Runs unlocked. */
    void performFrom(@Nullable DeferredAction from) {
        DeferredAction action = from;
        while (action != null) {
            DeferredAction following = action.next;
            action.next = null;
            perform(action);
            action = following;
        }
    }

    /** Runs unlocked. A failure is not the caller's: its own change has been made. */
    void perform(DeferredAction action) {
        try {
            action.perform();
        } catch (RuntimeException | Error noThreadOrNoMemory) {
            action.performed = false;
            overdue = true;
            engine.keeper.wakeBy(engine.time.exact() + Keeper.HURRIED_SWEEP);
        }
    }
}

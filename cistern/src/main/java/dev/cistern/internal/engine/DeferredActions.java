package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The actions that changes leave to be performed outside the lock (I4). The thread that made a change performs its
 * actions. Each also stays on a list until it is done, so that the keeper can perform what that thread could not (I7).
 * Guarded by the engine's lock.
 */
final class DeferredActions {
    private final Engine<?> engine;
    private final LinkedQueue<DeferredAction> pending = new LinkedQueue<>();
    private @Nullable DeferredAction first;
    private @Nullable DeferredAction last;

    /** Whether some action is known to have failed, so that the keeper must perform it again. */
    volatile boolean overdue;

    DeferredActions(Engine<?> engine) {
        this.engine = engine;
    }

    /** Adds an action, unless it has been added before. This allocates nothing. */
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

    /** Takes the chain of actions added since the last call, for {@link #performFrom}. */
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

    /** Catches up on what can be finished under the lock, and returns the actions that are still to be performed. */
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

    /** Performs a chain of actions. It runs without the lock. */
    void performFrom(@Nullable DeferredAction from) {
        DeferredAction action = from;
        while (action != null) {
            DeferredAction following = action.next;
            action.next = null;
            perform(action);
            action = following;
        }
    }

    /**
     * Performs one action, without the lock. A failure is left to the keeper, since the caller's own change has
     * succeeded.
     */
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

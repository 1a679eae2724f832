package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What changes leave to be done outside the lock (I4). The thread that made a change sends its errands. Each also stays
 * on a list until it is done, so the keeper can send what that thread could not. Guarded by the engine's lock.
 */
final class Errands {
    private final Engine<?> engine;
    private final Line<Errand> owed = new Line<>();
    private @Nullable Errand first;
    private @Nullable Errand last;

    /** Some errand is known to need sending again. */
    volatile boolean overdue;

    Errands(Engine<?> engine) {
        this.engine = engine;
    }

    /** Allocates nothing, and ignores an errand that it has had before. */
    void order(Errand errand) {
        engine.assertLocked();
        if (errand.ordered) {
            return;
        }
        owed.add(errand.owed);
        errand.ordered = true;
        if (last == null) {
            first = errand;
        } else {
            last.next = errand;
        }
        last = errand;
    }

    /** The first of those ordered since the last call, for {@link #sendFrom}. */
    @Nullable
    Errand takeOrdered() {
        engine.assertLocked();
        for (Errand oldest; (oldest = owed.first()) != null && oldest.isDone(); ) {
            owed.remove(oldest.owed);
        }
        Errand taken = first;
        first = null;
        last = null;
        return taken;
    }

    /** Finishes what can be finished under the lock, and gives the errands that are still to be sent. */
    List<Errand> review(long now) {
        engine.assertLocked();
        overdue = false;
        List<Errand> unsent = new ArrayList<>();
        for (Errand errand : owed.toList()) {
            errand.catchUp(now);
            if (errand.isDone()) {
                owed.remove(errand.owed);
            } else if (!errand.sent) {
                unsent.add(errand);
            }
        }
        return unsent;
    }

    /** Runs unlocked. */
    void sendFrom(@Nullable Errand from) {
        Errand errand = from;
        while (errand != null) {
            Errand following = errand.next;
            errand.next = null;
            send(errand);
            errand = following;
        }
    }

    /** Runs unlocked. A failure is not the caller's: its own change has been made. */
    void send(Errand errand) {
        try {
            errand.send();
        } catch (RuntimeException | Error noThreadOrNoMemory) {
            errand.sent = false;
            overdue = true;
            engine.keeper.wakeBy(engine.time.exact() + Keeper.HURRIED_SWEEP);
        }
    }
}

package dev.cistern.internal.session;

import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.text.Text;
import dev.cistern.pool.CloseCause;
import java.sql.SQLException;
import java.sql.SQLTransientException;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/**
 * The connections that are kept for a thread because it has left a lock there for its later borrows. To the engine each
 * is still on loan, so it counts as in use, shows among the holders and obeys the limits on long loans.
 */
public final class KeptSessions {
    /**
     * @param waiting what carries the loan between two borrows; whoever takes it out owns the loan
     * @param end resets the session and returns it to the pool
     */
    private record Kept(
            Thread thread, Slot<Session> slot, AtomicReference<@Nullable CurrentLoan> waiting, Runnable end) {}

    private final SessionContext context;

    /** Replaced under this object's monitor, inside which nothing takes the engine's lock. */
    private volatile List<Kept> all = List.of();

    public KeptSessions(SessionContext context) {
        this.context = context;
    }

    /** Takes out the loan that is kept for the calling thread and this user: the one that it returned last. */
    public @Nullable CurrentLoan take(@Nullable Object user) {
        List<Kept> current = all;
        for (int i = current.size() - 1; i >= 0; i--) {
            Kept kept = current.get(i);
            boolean fits = kept.thread == Thread.currentThread() && Objects.equals(user, kept.slot.key());
            CurrentLoan waiting = fits ? kept.waiting.getAndSet(null) : null;
            if (waiting != null) {
                return waiting;
            }
        }
        return null;
    }

    public boolean hasOneForThisThread() {
        for (Kept kept : all) {
            if (kept.thread == Thread.currentThread() && kept.waiting.get() != null) {
                return true;
            }
        }
        return false;
    }

    /** Takes over a loan whose borrower can no longer reach it. */
    public void keep(Thread thread, CurrentLoan fenced, Runnable end) {
        fenced.slot().heldBy(thread);
        change(kept -> kept.slot == fenced.slot(), new Kept(thread, fenced.slot(), new AtomicReference<>(fenced), end));
        if (context.isClosed()) {
            close();
        }
    }

    public void forget(Slot<Session> slot) {
        change(kept -> kept.slot == slot, null);
    }

    /** Refuses to let another lock be taken once half of the pool is kept. */
    void requireRoom() throws SQLException {
        if (all.isEmpty()) {
            return;
        }
        List<Kept> keepers =
                all.stream().filter(kept -> isOn(kept) && kept.thread.isAlive()).toList();
        int maxSize = context.engine.limits().maxSize();
        if (keepers.size() >= Math.max(1, maxSize / 2)) {
            throw new SQLTransientException(
                    "Pool '" + context.engine.name() + "' refuses SQL that takes a session lock: " + keepers.size()
                            + " of its " + maxSize + " connections are kept for threads that hold one ("
                            + keepers.stream()
                                    .map(kept -> "#" + kept.slot.id() + " for " + Text.thread(kept.thread))
                                    .collect(Collectors.joining(", "))
                            + "). Release those locks, or raise maxSize",
                    "53000");
        }
    }

    /** Has the connections of threads that have ended reset, and says whether any are still kept. It does not block. */
    boolean sweep() {
        for (Kept kept : all) {
            CurrentLoan orphan = kept.thread.isAlive() ? null : kept.waiting.getAndSet(null);
            if (orphan != null || !isOn(kept)) {
                change(kept::equals, null);
            }
            if (orphan != null) {
                context.engine
                        .events()
                        .warn(
                                Text.thread(kept.thread) + " has ended while it held a session lock on connection #"
                                        + kept.slot.id() + ". The lock is released",
                                null);
                context.engine.work(kept.end);
            }
        }
        return !all.isEmpty();
    }

    /** Closes the kept connections, since their threads would not return them to a pool that is closing. */
    public void close() {
        for (Kept kept : all) {
            CurrentLoan waiting = kept.waiting.getAndSet(null);
            if (waiting != null) {
                context.engine.revoke(kept.slot, waiting.stamp(), CloseCause.SHUTDOWN);
            }
        }
    }

    /** An entry is removed before its slot is returned, so a slot that is not on loan has been taken back. */
    private static boolean isOn(Kept kept) {
        return kept.slot.isLentAs(kept.slot.stamp());
    }

    private synchronized void change(Predicate<Kept> remove, @Nullable Kept add) {
        List<Kept> changed = new ArrayList<>(all);
        changed.removeIf(remove);
        if (add != null) {
            changed.add(add);
        }
        all = changed;
        context.lendsPlainly = context.hook == null && changed.isEmpty();
    }
}

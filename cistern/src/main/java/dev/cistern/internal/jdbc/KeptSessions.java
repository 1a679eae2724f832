package dev.cistern.internal.jdbc;

import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.engine.Text;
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
final class KeptSessions {
    /** @param waiting the handle that carries the loan between two borrows; whoever takes it out owns the loan */
    private record Kept(Thread thread, Slot<Session> slot, AtomicReference<@Nullable ConnectionHandle> waiting) {}

    private final JdbcPool pool;

    /** Replaced under this object's monitor, inside which nothing takes the engine's lock. */
    private volatile List<Kept> all = List.of();

    KeptSessions(JdbcPool pool) {
        this.pool = pool;
    }

    /** Lends the calling thread a connection that is kept for it and this user: the one that it returned last. */
    @Nullable
    ConnectionHandle lend(@Nullable Object user) {
        List<Kept> current = all;
        for (int i = current.size() - 1; i >= 0; i--) {
            Kept kept = current.get(i);
            boolean fits = kept.thread == Thread.currentThread() && Objects.equals(user, kept.slot.key());
            ConnectionHandle waiting = fits ? kept.waiting.getAndSet(null) : null;
            try {
                if (waiting != null && pool.engine.relend(kept.slot, waiting.stamp)) {
                    return waiting.nextLoan();
                }
            } catch (Error e) {
                kept.slot.hitByError = true;
                throw e;
            }
        }
        return null;
    }

    boolean hasOneForThisThread() {
        for (Kept kept : all) {
            if (kept.thread == Thread.currentThread() && kept.waiting.get() != null) {
                return true;
            }
        }
        return false;
    }

    /** Takes over a loan whose borrower can no longer reach it. */
    void keep(Thread thread, ConnectionHandle fenced) {
        fenced.slot.heldBy(thread);
        change(kept -> kept.slot == fenced.slot, new Kept(thread, fenced.slot, new AtomicReference<>(fenced)));
        if (pool.isClosed()) {
            close();
        }
    }

    void forget(Slot<Session> slot) {
        change(kept -> kept.slot == slot, null);
    }

    /** Refuses to let another lock be taken once half of the pool is kept. */
    void requireRoom() throws SQLException {
        if (all.isEmpty()) {
            return;
        }
        List<Kept> keepers =
                all.stream().filter(kept -> isOn(kept) && kept.thread.isAlive()).toList();
        int maxSize = pool.engine.limits().maxSize();
        if (keepers.size() >= Math.max(1, maxSize / 2)) {
            throw new SQLTransientException(
                    "Pool '" + pool.engine.name() + "' refuses SQL that takes a session lock: " + keepers.size()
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
            ConnectionHandle orphan = kept.thread.isAlive() ? null : kept.waiting.getAndSet(null);
            if (orphan != null || !isOn(kept)) {
                change(kept::equals, null);
            }
            if (orphan != null) {
                pool.engine
                        .events()
                        .warn(
                                Text.thread(kept.thread) + " has ended while it held a session lock on connection #"
                                        + kept.slot.id() + ". The lock is released",
                                null);
                pool.engine.work(() -> SlowReturn.runForGood(orphan));
            }
        }
        return !all.isEmpty();
    }

    /** Nobody would return these to a pool that is closing. */
    void close() {
        for (Kept kept : all) {
            ConnectionHandle waiting = kept.waiting.getAndSet(null);
            if (waiting != null) {
                pool.engine.revoke(kept.slot, waiting.stamp, CloseCause.SHUTDOWN);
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
        pool.keepsAny(!changed.isEmpty());
    }
}

package dev.cistern.internal.session;

import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Where each of a pool's threads last drew a generated key. It is a table by thread id and has no lock: a thread reads
 * only what it wrote itself, and if another has overwritten that, it is refused a key and never given a wrong one.
 */
public final class ThreadKeys {
    /** One thread's run of inserts on one connection. The connection refers to it for as long as that run is its last. */
    static final class Draw {
        private final long threadId = Thread.currentThread().getId();

        boolean isOfThisThread() {
            return threadId == Thread.currentThread().getId();
        }
    }

    private static final int THREADS = 4096;

    /** Whether the application has been seen to ask in one loan for the key of an earlier one. */
    volatile boolean askedAcrossLoans;

    /** Whether it has been seen to ask after an insert that may add no row, such as an {@code INSERT IGNORE}. */
    volatile boolean askedAfterUncertainInsert;

    /** The hash codes of the gists of inserts that {@link InheritedKey} has found to generate their keys. */
    final Set<Integer> generatingInserts = ConcurrentHashMap.newKeySet();

    private final @Nullable Draw[] latest = new Draw[THREADS];

    @Nullable
    Draw latestOfThisThread() {
        Draw draw = latest[index()];
        return draw != null && draw.isOfThisThread() ? draw : null;
    }

    void remember(Draw draw) {
        int index = index();
        if (latest[index] != draw) {
            latest[index] = draw;
        }
    }

    private static int index() {
        return (int) Thread.currentThread().getId() & (THREADS - 1);
    }
}

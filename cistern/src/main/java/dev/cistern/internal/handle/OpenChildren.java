package dev.cistern.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The driver's statements and results that a handle has open, when it has several at once. It does not hold their
 * wrappers, so a borrower who never closes its statements retains only what the driver does.
 *
 * <p>Each object has a place, which its wrapper remembers. Places are used again, so memory follows the most that were
 * open at once.
 */
final class OpenChildren {
    private static final int FIRST_SIZE = 8;

    private @Nullable Wrapper[] targets = new Wrapper[FIRST_SIZE];

    /** The number of places that have ever been used. */
    private int used;

    private int[] freePlaces = new int[FIRST_SIZE];
    private int free;

    /** Gives the target's place. */
    synchronized int add(Wrapper target) {
        if (free == 0 && used == targets.length) {
            targets = Arrays.copyOf(targets, 2 * used);
        }
        int place = free > 0 ? freePlaces[--free] : used++;
        targets[place] = target;
        return place;
    }

    /** Does nothing if the place has gone to another target, as it may when two threads close one child. */
    @SuppressWarnings("ReferenceEquality")
    synchronized void remove(int place, Wrapper target) {
        if (place < used && targets[place] == target) {
            if (free == freePlaces.length) {
                freePlaces = Arrays.copyOf(freePlaces, 2 * free);
            }
            targets[place] = null;
            freePlaces[free++] = place;
        }
    }

    synchronized boolean anyOpen() {
        return free < used;
    }

    /** The driver is called without the lock, since it may block. */
    void closeAll() throws SQLException {
        for (Wrapper target : copy()) {
            if (target instanceof Statement statement) {
                statement.close();
            } else if (target != null) {
                ((ResultSet) target).close();
            }
        }
    }

    private synchronized @Nullable Wrapper[] copy() {
        return Arrays.copyOf(targets, used);
    }
}

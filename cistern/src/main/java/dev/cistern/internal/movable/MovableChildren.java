package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import org.jspecify.annotations.Nullable;

/**
 * A handle's open statements and results, in two rings, so that a call costs the same however many are open. The
 * {@link ConnectionBinding} lets one thread at a time in.
 */
final class MovableChildren {
    /**
     * The ring of children that have a physical statement or result. The first is the likeliest to need the
     * connection.
     */
    private @Nullable MovableChild bound;

    /** The ring of statements that have no physical statement just now. */
    private @Nullable MovableChild loose;

    void addBound(MovableChild child) {
        if (bound != child) {
            remove(child);
            bound = insert(child, bound);
        }
    }

    void addLoose(StatementBinding statement) {
        remove(statement);
        loose = insert(statement, loose);
    }

    void remove(MovableChild child) {
        MovableChild next = child.next;
        if (bound == child) {
            bound = next == child ? null : next;
        } else if (loose == child) {
            loose = next == child ? null : next;
        }
        if (next != child) {
            next.previous = child.previous;
            child.previous.next = next;
            child.previous = child;
            child.next = child;
        }
    }

    /**
     * Whether any child needs the connection. The ring is turned to that child, so that it is asked first next time.
     */
    boolean needConnection() {
        MovableChild first = bound;
        for (MovableChild each = first; each != null; each = each.next == first ? null : each.next) {
            if (each.needsConnection()) {
                bound = each;
                return true;
            }
        }
        return false;
    }

    void detachAll() {
        for (MovableChild first = bound; first != null; first = bound) {
            if (first instanceof StatementBinding statement && !statement.closed) {
                addLoose(statement);
            } else {
                remove(first);
            }
            first.detach();
        }
    }

    /** Has the driver make the statements that it has not seen yet. */
    void bindLoose(BorrowedSession borrowed) {
        for (MovableChild first = loose; first != null; first = loose) {
            ((StatementBinding) first).bindEarly(borrowed);
            // The statement leaves the loose ring even if binding failed, or this loop would never end.
            addBound(first);
        }
    }

    private static MovableChild insert(MovableChild added, @Nullable MovableChild first) {
        if (first != null) {
            added.next = first;
            added.previous = first.previous;
            first.previous.next = added;
            first.previous = added;
        }
        return added;
    }
}

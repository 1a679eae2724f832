package dev.cistern.internal.movable;

import dev.cistern.internal.handle.BorrowedSession;
import org.jspecify.annotations.Nullable;

/**
 * A handle's open statements and results, in two rings, so that a call costs the same however many are open. The
 * {@link ConnectionBinding} lets one thread at a time in.
 */
final class Dependents {
    /** Those that have a physical object. The first is the likeliest to need it. */
    private @Nullable Dependent bound;

    /** Statements that have none just now. */
    private @Nullable Dependent loose;

    void addBound(Dependent dependent) {
        if (bound != dependent) {
            remove(dependent);
            bound = insert(dependent, bound);
        }
    }

    void addLoose(StatementBinding statement) {
        remove(statement);
        loose = insert(statement, loose);
    }

    void remove(Dependent dependent) {
        Dependent next = dependent.next;
        if (bound == dependent) {
            bound = next == dependent ? null : next;
        } else if (loose == dependent) {
            loose = next == dependent ? null : next;
        }
        if (next != dependent) {
            next.previous = dependent.previous;
            dependent.previous.next = next;
            dependent.previous = dependent;
            dependent.next = dependent;
        }
    }

    /** Turns the ring to the one that it finds, so that those passed over are not asked again next time. */
    boolean needConnection() {
        Dependent first = bound;
        for (Dependent each = first; each != null; each = each.next == first ? null : each.next) {
            if (each.needsConnection()) {
                bound = each;
                return true;
            }
        }
        return false;
    }

    void detachAll() {
        for (Dependent first = bound; first != null; first = bound) {
            if (first instanceof StatementBinding statement && !statement.closed) {
                addLoose(statement);
            } else {
                remove(first);
            }
            first.detach();
        }
    }

    /** Has the driver make the statements that it has not seen yet. */
    void bindLoose(BorrowedSession physical) {
        for (Dependent first = loose; first != null; first = loose) {
            ((StatementBinding) first).bindEarly(physical);
            // Also if that failed, or this would not end.
            addBound(first);
        }
    }

    private static Dependent insert(Dependent added, @Nullable Dependent first) {
        if (first != null) {
            added.next = first;
            added.previous = first.previous;
            first.previous.next = added;
            first.previous = added;
        }
        return added;
    }
}

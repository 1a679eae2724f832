package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A first-in, first-out queue from which any member can be removed in one step. A linked hash set would hash each
 * newcomer, under the lock. Adding and removing neither allocate nor call, so no {@link Error} can leave either half
 * done (I7).
 */
final class LinkedQueue<E> {
    /** A member's links. The member makes its node beforehand, and keeps it in order to be removed. */
    static final class Node<E> {
        private final E member;
        private @Nullable Node<E> ahead;
        private @Nullable Node<E> behind;
        private boolean linked;

        Node(E member) {
            this.member = member;
        }

        boolean isLinked() {
            return linked;
        }
    }

    private @Nullable Node<E> first;
    private @Nullable Node<E> last;
    private int size;

    /** Appends the node, unless it is in a queue already. */
    void add(Node<E> node) {
        if (node.linked) {
            return;
        }
        node.linked = true;
        node.ahead = last;
        if (last == null) {
            first = node;
        } else {
            last.behind = node;
        }
        last = node;
        size++;
    }

    /** Puts the node ahead of all others, unless it is in a queue already. */
    void addFirst(Node<E> node) {
        if (node.linked) {
            return;
        }
        node.linked = true;
        node.behind = first;
        if (first == null) {
            last = node;
        } else {
            first.ahead = node;
        }
        first = node;
        size++;
    }

    /** Removes the node, which must be in this queue or in none. */
    void remove(Node<E> node) {
        if (!node.linked) {
            return;
        }
        node.linked = false;
        if (node.ahead == null) {
            first = node.behind;
        } else {
            node.ahead.behind = node.behind;
        }
        if (node.behind == null) {
            last = node.ahead;
        } else {
            node.behind.ahead = node.ahead;
        }
        // A dead node in the old generation would otherwise keep all later ones from being collected.
        node.ahead = null;
        node.behind = null;
        size--;
    }

    @Nullable
    E first() {
        return first == null ? null : first.member;
    }

    @Nullable
    E last() {
        return last == null ? null : last.member;
    }

    /** Removes the first member, and gives it. */
    @Nullable
    E poll() {
        Node<E> node = first;
        if (node == null) {
            return null;
        }
        remove(node);
        return node.member;
    }

    /** Copies the first members, up to this many. */
    List<E> first(int most) {
        List<E> members = new ArrayList<>(Math.min(most, size));
        for (Node<E> node = first; node != null && members.size() < most; node = node.behind) {
            members.add(node.member);
        }
        return members;
    }

    List<E> toList() {
        return first(size);
    }

    @Nullable
    E firstThat(Predicate<E> wanted) {
        for (Node<E> node = first; node != null; node = node.behind) {
            if (wanted.test(node.member)) {
                return node.member;
            }
        }
        return null;
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }
}

package dev.cistern.internal.handle;

import java.util.ArrayList;
import java.util.List;

/**
 * The open children of a handle that has several at once. Closed ones are swept out as it grows, so closing a child costs
 * nothing here and memory follows the open ones.
 */
final class OpenChildren {
    private static final int FIRST_SWEEP = 8;

    private final List<Child> children = new ArrayList<>();
    private int sweepAt = FIRST_SWEEP;

    synchronized void add(Child child) {
        if (children.size() >= sweepAt) {
            sweep();
        }
        children.add(child);
    }

    synchronized boolean anyOpen() {
        while (!children.isEmpty() && children.get(children.size() - 1).closed) {
            children.remove(children.size() - 1);
        }
        return !children.isEmpty();
    }

    synchronized List<Child> open() {
        sweep();
        return List.copyOf(children);
    }

    private void sweep() {
        children.removeIf(child -> child.closed);
        sweepAt = Math.max(FIRST_SWEEP, 2 * children.size());
    }
}

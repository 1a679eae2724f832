package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A first-come queue that anyone can leave in one step. A linked hash set would hash each newcomer, under the lock.
 * Adding and removing neither allocate nor call, so no {@link Error} can leave either half done (I7).
 */
final class Line<E> {
    /** What a member needs in order to leave. */
    static final class Place<E> {
        private final E member;
        private @Nullable Place<E> ahead;
        private @Nullable Place<E> behind;
        private boolean taken;

        Place(E member) {
            this.member = member;
        }

        boolean isInLine() {
            return taken;
        }
    }

    private @Nullable Place<E> first;
    private @Nullable Place<E> last;
    private int size;

    /** Does nothing if it is in line already. */
    void add(Place<E> place) {
        if (place.taken) {
            return;
        }
        place.taken = true;
        place.ahead = last;
        if (last == null) {
            first = place;
        } else {
            last.behind = place;
        }
        last = place;
        size++;
    }

    /** The place must be in this line or in none. */
    void remove(Place<E> place) {
        if (!place.taken) {
            return;
        }
        place.taken = false;
        if (place.ahead == null) {
            first = place.behind;
        } else {
            place.ahead.behind = place.behind;
        }
        if (place.behind == null) {
            last = place.ahead;
        } else {
            place.behind.ahead = place.ahead;
        }
        // A dead place in the old generation would otherwise keep all later ones from being collected.
        place.ahead = null;
        place.behind = null;
        size--;
    }

    @Nullable
    E first() {
        return first == null ? null : first.member;
    }

    /** Removes the first member, and gives it. */
    @Nullable
    E poll() {
        Place<E> place = first;
        if (place == null) {
            return null;
        }
        remove(place);
        return place.member;
    }

    /** A copy of its front. */
    List<E> first(int most) {
        List<E> members = new ArrayList<>(Math.min(most, size));
        for (Place<E> place = first; place != null && members.size() < most; place = place.behind) {
            members.add(place.member);
        }
        return members;
    }

    List<E> toList() {
        return first(size);
    }

    int size() {
        return size;
    }

    boolean isEmpty() {
        return size == 0;
    }
}

package dev.cistern.internal.engine;

import java.util.ArrayList;
import java.util.List;

/**
 * Everything that counts against {@code maxSize}, and the calls that have been written off as hung (I2). Each count is
 * the size of a list that changes in one step, so no {@link Error} can leave a count wrong (I7). Guarded by the engine's
 * lock, except that {@link #slots} may be read without it.
 */
final class Capacity<T> {
    private final Engine<T> engine;
    private volatile List<Slot<T>> slots = List.of();
    private final LinkedQueue<Opener<T>.Attempt> attempts = new LinkedQueue<>();
    private final LinkedQueue<Closer<T>.Disposal> disposals = new LinkedQueue<>();
    private final LinkedQueue<Object> hungCalls = new LinkedQueue<>();

    Capacity(Engine<T> engine) {
        this.engine = engine;
    }

    int live() {
        return slots.size();
    }

    int opening() {
        return attempts.size();
    }

    int closing() {
        return disposals.size();
    }

    int hung() {
        return hungCalls.size();
    }

    /** The number of places under the cap that are taken. */
    int used() {
        return live() + opening() + closing();
    }

    boolean hasRoom() {
        return used() < engine.limits.maxSize();
    }

    /** The live slots, oldest first, as a snapshot that the caller must not change. */
    List<Slot<T>> slots() {
        return slots;
    }

    /** A copy of the attempts to open that count against the cap, oldest first. */
    List<Opener<T>.Attempt> attempts() {
        return attempts.toList();
    }

    /** A copy of the disposals that count against the cap, oldest first. */
    List<Closer<T>.Disposal> disposals() {
        return disposals.toList();
    }

    void addOpening(LinkedQueue.Node<Opener<T>.Attempt> attempt) {
        assertRoom();
        attempts.add(attempt);
    }

    void removeOpening(LinkedQueue.Node<Opener<T>.Attempt> attempt) {
        engine.assertLocked();
        attempts.remove(attempt);
    }

    void addLive(Slot<T> slot) {
        assertRoom();
        List<Slot<T>> grown = new ArrayList<>(slots);
        grown.add(slot);
        slots = grown;
    }

    void removeLive(Slot<T> slot) {
        engine.assertLocked();
        List<Slot<T>> shrunk = new ArrayList<>(slots);
        shrunk.remove(slot);
        slots = shrunk;
    }

    /** Needs no room, because the resource is open already and has to be closed in any case. */
    void addClosing(LinkedQueue.Node<Closer<T>.Disposal> disposal) {
        engine.assertLocked();
        disposals.add(disposal);
    }

    void removeClosing(LinkedQueue.Node<Closer<T>.Disposal> disposal) {
        engine.assertLocked();
        disposals.remove(disposal);
    }

    /** Counts a call as hung, unless too many are. If it succeeds, the caller frees the call's place under the cap. */
    boolean tryAddHung(LinkedQueue.Node<Object> call) {
        engine.assertLocked();
        if (hung() >= engine.limits.hungLimit()) {
            return false;
        }
        hungCalls.add(call);
        return true;
    }

    /** Does nothing if the call was never written off. */
    void removeHung(LinkedQueue.Node<Object> call) {
        engine.assertLocked();
        hungCalls.remove(call);
    }

    private void assertRoom() {
        engine.assertLocked();
        assert hasRoom() : "I2: every place under maxSize is taken";
    }
}

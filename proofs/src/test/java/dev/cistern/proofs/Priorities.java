package dev.cistern.proofs;

import java.util.BitSet;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;

/**
 * One schedule, by probabilistic concurrency testing (Burckhardt and others, ASPLOS 2010). Threads have random
 * priorities, the highest that can run does, and at a few random steps the running one drops below all others.
 */
final class Priorities {
    /** The last is for faults that need many switches, each in a wide window. */
    private static final int[] DROPS = {1, 2, 2, 3, 3, 5, 8, 20};

    private final Random random;
    private final Map<Integer, Double> byThread = new HashMap<>();
    private final BitSet dropAt = new BitSet();
    private int steps;

    Priorities(long seed, int expectedSteps) {
        random = new Random(seed);
        for (int drops = DROPS[random.nextInt(DROPS.length)]; drops > 0; drops--) {
            dropAt.set(random.nextInt(expectedSteps + 1));
        }
    }

    void step(int thread) {
        if (dropAt.get(steps++)) {
            drop(thread);
        }
    }

    void drop(int thread) {
        byThread.put(thread, byThread.values().stream().reduce(0.0, Math::min) - 1);
    }

    int steps() {
        return steps;
    }

    int highest(List<Integer> threads) {
        return threads.stream().max(Comparator.comparingDouble(this::of)).orElseThrow();
    }

    boolean outranks(int one, int other) {
        return of(one) > of(other);
    }

    private double of(int thread) {
        return byThread.computeIfAbsent(thread, unused -> random.nextDouble());
    }
}

package dev.cistern.bench.soak;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.stream.Stream;

/**
 * One fault under one load. The soak's seed fixes both, but not the order in which threads meet the fault.
 *
 * @param strikesIdle whether the fault finds the pool idle, and the clients come only afterwards
 * @param seed for the choices that the fault itself makes
 */
record Round(Fault fault, long millis, int clients, boolean strikesIdle, long seed) {
    /** Returns an endless series of rounds. Every fault has its turn before any comes again. */
    static Iterator<Round> shuffled(List<Fault> faults, long seed) {
        var random = new Random(seed);
        Deque<Fault> deck = new ArrayDeque<>();
        return Stream.generate(() -> {
                    if (deck.isEmpty()) {
                        List<Fault> shuffled = new ArrayList<>(faults);
                        Collections.shuffle(shuffled, random);
                        deck.addAll(shuffled);
                    }
                    // One fault in five may last longer than connectTimeout.
                    long millis = random.nextLong(500, random.nextInt(5) == 0 ? 15_000 : 5_000);
                    return new Round(
                            deck.remove(), millis, random.nextInt(1, 40), random.nextInt(3) == 0, random.nextLong());
                })
                .iterator();
    }

    @Override
    public String toString() {
        return String.format(
                Locale.ROOT,
                "%-22s %4.1f s, %s %2d clients",
                fault.name(),
                millis / 1e3,
                strikesIdle ? " then" : "under",
                clients);
    }
}

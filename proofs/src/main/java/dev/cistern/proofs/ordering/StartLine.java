package dev.cistern.proofs.ordering;

import java.util.concurrent.ThreadLocalRandom;

/** Holds a quick actor back for a slow one. Left to jcstress, the quick one would be many samples ahead. */
final class StartLine {
    /** Delays one actor or the other, which moves the quick one's step across all of the slow one's. */
    private final int offset = ThreadLocalRandom.current().nextInt(-12, 12);

    private volatile boolean open;

    void open() {
        open = true;
        spin(-offset);
    }

    @SuppressWarnings("ThreadPriorityCheck") // On a busy machine the other actor may need this processor.
    void await() {
        for (int spins = 0; !open; spins++) {
            if (spins > 10_000) {
                Thread.yield();
            }
        }
        spin(offset);
    }

    private static void spin(int times) {
        for (int i = 0; i < times; i++) {
            Thread.onSpinWait();
        }
    }
}

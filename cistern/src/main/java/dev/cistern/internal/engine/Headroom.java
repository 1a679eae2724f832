package dev.cistern.internal.engine;

/**
 * Overflows the stack now rather than in the next few calls. An overflow inside {@code java.util.concurrent} can leave
 * one of its locks held for good, so this comes before each use of an executor or such a lock from a borrower's thread.
 */
public final class Headroom {
    /** Each frame takes at least 80 bytes, and an executor needs about 2 kB. */
    private static final int FRAMES = 64;

    private Headroom() {}

    /** Throws {@link StackOverflowError} unless some kilobytes of stack are left. */
    public static void require() {
        long unused = descend(FRAMES, 1, 2, 3, 4, 5, 6, 7, 8);
    }

    /** Each value is combined with the result of the call, so a compiled frame has to keep them all. */
    private static long descend(int frames, long a, long b, long c, long d, long e, long f, long g, long h) {
        if (frames == 0) {
            return a;
        }
        long below = descend(frames - 1, b + 1, c + 1, d + 1, e + 1, f + 1, g + 1, h + 1, a + 1);
        long first = ((below ^ a) + (below ^ b)) + ((below ^ c) + (below ^ d));
        long second = ((below ^ e) + (below ^ f)) + ((below ^ g) + (below ^ h));
        return first + second;
    }
}

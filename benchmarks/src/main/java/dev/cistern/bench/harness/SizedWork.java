package dev.cistern.bench.harness;

import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.OpenPool;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/** Work that a {@link GrowthTrial} times and weighs at several sizes. */
public interface SizedWork extends Serializable {
    /** The unit of work for which the time is given, such as "row". */
    String unit();

    /** The sizes to measure, smallest first. The last two must differ tenfold. */
    List<Integer> sizes();

    /**
     * Does the work once, which is one lap, and returns how many units it did. It must start the stopwatch, and weigh
     * the heap when it holds the most.
     */
    int run(OpenPool pool, int size, Stopwatch stopwatch) throws Exception;

    /** The size for the warm-up. It allows many laps, so that the JIT compiler compiles the work as a whole. */
    default int warmUpSize() {
        return 1000;
    }

    /** How long the warm-up and each size are repeated for. */
    default Duration window() {
        return Duration.ofMillis(400);
    }
}

package dev.cistern.bench.harness;

import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;

/** Work that a {@link GrowthTrial} times and weighs at several sizes. */
public interface SizedWork extends Serializable {
    /** What the time is given per. */
    String unit();

    /** Smallest first. The last two differ tenfold. */
    List<Integer> sizes();

    /** One lap, which starts the clock and marks the peak. Returns how many units it did. */
    int run(OpenPool pool, int size, Stopwatch stopwatch) throws Exception;

    /** Small enough for many laps, so that the work is compiled as a whole. */
    default int warmUpSize() {
        return 1000;
    }

    default Database database() {
        return Database.noOp();
    }

    /** How long the warm-up and each size are repeated for. */
    default Duration window() {
        return Duration.ofMillis(400);
    }
}

package dev.cistern.bench.scenario;

import java.time.Duration;
import java.util.Arrays;
import java.util.stream.DoubleStream;

/**
 * Two tasks timed in short alternating rounds, so that both meet the same noise, compiler state and heap.
 *
 * @param ours nanoseconds a run, in each round
 * @param theirs the same, in the round next to it
 */
@SuppressWarnings("ArrayRecordComponent")
record Duel(double[] ours, double[] theirs) {
    private static final long ROUND_NANOS = 20_000_000;

    static Duel run(Runnable ours, Runnable theirs, Duration length, int fewestRounds) {
        DoubleStream.Builder ourTimes = DoubleStream.builder();
        DoubleStream.Builder theirTimes = DoubleStream.builder();
        long end = System.nanoTime() + length.toNanos();
        for (int round = 0; round < fewestRounds || System.nanoTime() - end < 0; round++) {
            if (round % 2 == 0) {
                ourTimes.add(time(ours));
                theirTimes.add(time(theirs));
            } else {
                theirTimes.add(time(theirs));
                ourTimes.add(time(ours));
            }
        }
        return new Duel(ourTimes.build().toArray(), theirTimes.build().toArray());
    }

    /** How many times faster ours was, in each pair of rounds. */
    double[] leads() {
        double[] leads = new double[ours.length];
        Arrays.setAll(leads, round -> theirs[round] / ours[round]);
        return leads;
    }

    private static double time(Runnable task) {
        long start = System.nanoTime();
        long runs = 0;
        long elapsed;
        do {
            task.run();
            runs++;
            elapsed = System.nanoTime() - start;
        } while (elapsed < ROUND_NANOS);
        return (double) elapsed / runs;
    }
}

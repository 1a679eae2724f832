package dev.cistern.bench.measure;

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
public record Duel(double[] ours, double[] theirs) {
    private static final Duration ROUND = Duration.ofMillis(20);

    public static Duel run(Runnable ours, Runnable theirs, Duration length, int fewestRounds) {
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
    public double[] leads() {
        double[] leads = new double[ours.length];
        Arrays.setAll(leads, round -> theirs[round] / ours[round]);
        return leads;
    }

    private static double time(Runnable task) {
        return Repetition.of(earlier -> task.run(), ROUND).nanosEach();
    }
}

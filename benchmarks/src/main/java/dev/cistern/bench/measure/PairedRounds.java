package dev.cistern.bench.measure;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;
import java.util.stream.DoubleStream;

/** Measures two things in short alternating rounds, so that both meet the same noise, compiler state and heap. */
public record PairedRounds(Round first, Round second) {
    /** Runs one round, and returns its figure. */
    public interface Round {
        double run() throws InterruptedException;
    }

    /** The figures of the rounds. Those at the same index were measured next to each other. */
    @SuppressWarnings("ArrayRecordComponent")
    public record Figures(double[] first, double[] second) {
        /** Makes one figure of each pair, such as their ratio. */
        public double[] combine(DoubleBinaryOperator operator) {
            double[] combined = new double[first.length];
            Arrays.setAll(combined, pair -> operator.applyAsDouble(first[pair], second[pair]));
            return combined;
        }
    }

    /** Runs until both the number of pairs and the time are reached. */
    public Figures run(int fewestPairs, Duration length) throws InterruptedException {
        DoubleStream.Builder ofFirst = DoubleStream.builder();
        DoubleStream.Builder ofSecond = DoubleStream.builder();
        long end = System.nanoTime() + length.toNanos();
        for (int pair = 0; pair < fewestPairs || System.nanoTime() - end < 0; pair++) {
            // The order alternates, so that a drift in the machine's speed favours neither.
            if (pair % 2 == 0) {
                ofFirst.add(first.run());
                ofSecond.add(second.run());
            } else {
                ofSecond.add(second.run());
                ofFirst.add(first.run());
            }
        }
        return new Figures(ofFirst.build().toArray(), ofSecond.build().toArray());
    }
}

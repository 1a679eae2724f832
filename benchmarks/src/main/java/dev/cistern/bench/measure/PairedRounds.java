package dev.cistern.bench.measure;

import java.time.Duration;
import java.util.Arrays;
import java.util.function.DoubleBinaryOperator;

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
        double[][] figures = RotatingRounds.run(2, fewestPairs, length, thing -> (thing == 0 ? first : second).run());
        return new Figures(figures[0], figures[1]);
    }
}

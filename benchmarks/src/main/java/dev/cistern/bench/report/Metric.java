package dev.cistern.bench.report;

import java.io.Serializable;
import java.util.Locale;

/**
 * One kind of figure, and how it is printed.
 *
 * @param target the most that the figure may be, or NaN if it has no target
 */
public record Metric(String heading, int decimals, Better better, double target) implements Serializable {
    /** The figure of a measurement that was stopped at its time limit. */
    public static final double OVER_THE_LIMIT = Double.POSITIVE_INFINITY;

    /** The direction in which a figure improves. */
    public enum Better {
        HIGHER,
        LOWER
    }

    public static Metric higherIsBetter(String heading, int decimals) {
        return new Metric(heading, decimals, Better.HIGHER, Double.NaN);
    }

    public static Metric lowerIsBetter(String heading, int decimals) {
        return new Metric(heading, decimals, Better.LOWER, Double.NaN);
    }

    public static Metric atMost(double target, String heading, int decimals) {
        return new Metric(heading, decimals, Better.LOWER, target);
    }

    boolean hasTarget() {
        return !Double.isNaN(target);
    }

    public String format(double value) {
        if (value == OVER_THE_LIMIT) {
            return "over the time limit";
        }
        return Double.isNaN(value) ? "-" : String.format(Locale.ROOT, "%,." + decimals + "f", value);
    }

    /** How many times better {@code ours} is than {@code theirs}; not finite when the divisor is zero. */
    double advantage(double ours, double theirs) {
        return better == Better.HIGHER ? ours / theirs : theirs / ours;
    }
}

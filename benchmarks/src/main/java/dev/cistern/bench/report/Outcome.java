package dev.cistern.bench.report;

import java.io.Serializable;
import java.util.Map;

/** The result of one trial. */
public sealed interface Outcome extends Serializable {
    /** A run that finished. */
    record Measured(Map<Metric, Double> figures) implements Outcome {
        public double get(Metric metric) {
            return figures.getOrDefault(metric, Double.NaN);
        }

        public String format(Metric metric) {
            return metric.format(get(metric));
        }
    }

    /** A run that threw, died or ran out of time. */
    record Failed(String reason) implements Outcome {}
}

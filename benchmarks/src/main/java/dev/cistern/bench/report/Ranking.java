package dev.cistern.bench.report;

import dev.cistern.bench.report.Outcome.Measured;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalDouble;

/** Orders the pools by one metric, and relates one of them, the subject, to its peers. */
public final class Ranking {
    private final String subject;
    private final Metric rankedBy;
    private final Map<String, Outcome> outcomes;

    public Ranking(String subject, Metric rankedBy, Map<String, Outcome> outcomes) {
        this.subject = subject;
        this.rankedBy = rankedBy;
        this.outcomes = new LinkedHashMap<>(outcomes);
    }

    String subject() {
        return subject;
    }

    /** The pools and their outcomes, with the best first and those that failed last. */
    List<Map.Entry<String, Outcome>> rows() {
        return outcomes.entrySet().stream()
                .sorted(Comparator.comparingDouble(row -> sortKey(row.getKey())))
                .toList();
    }

    Optional<String> bestPeer() {
        return rows().stream()
                .filter(row -> !row.getKey().equals(subject) && row.getValue() instanceof Measured)
                .map(Map.Entry::getKey)
                .findFirst();
    }

    /** How many times better the subject is. Empty when either has no figure, or a figure is zero. */
    OptionalDouble advantageOver(String peer, Metric metric) {
        double ratio = metric.advantage(figure(subject, metric), figure(peer, metric));
        return Double.isFinite(ratio) && ratio > 0 ? OptionalDouble.of(ratio) : OptionalDouble.empty();
    }

    /** The pool's figure, or NaN if the pool failed or did not run. */
    double figure(String pool, Metric metric) {
        return outcomes.get(pool) instanceof Measured measured ? measured.get(metric) : Double.NaN;
    }

    // NaN sorts after every number.
    private double sortKey(String pool) {
        double figure = figure(pool, rankedBy);
        return rankedBy.better() == Metric.Better.HIGHER ? -figure : figure;
    }
}

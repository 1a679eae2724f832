package dev.cistern.bench.report;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;

/** A table that sets Cistern's figures beside their targets, with a row for each metric and a column for each run. */
public final class TargetTable {
    private TargetTable() {}

    /** The reason for each run that failed follows the table. */
    public static String render(List<Metric> metrics, Map<String, Outcome> runs) {
        List<String> headings = new ArrayList<>(List.of("Figure", "Target"));
        headings.addAll(runs.keySet());
        List<List<String>> rows =
                metrics.stream().map(metric -> row(metric, runs.values())).toList();
        var text = new StringBuilder(Markdown.table(headings, 1, rows));
        runs.forEach((name, outcome) -> {
            if (outcome instanceof Outcome.Failed failed) {
                text.append("\n%s: %s\n".formatted(name, failed.reason()));
            }
        });
        return text.toString();
    }

    private static List<String> row(Metric metric, Collection<Outcome> outcomes) {
        List<String> cells = new ArrayList<>();
        cells.add(metric.heading());
        cells.add(metric.hasTarget() ? "<= " + metric.format(metric.target()) : "");
        for (Outcome outcome : outcomes) {
            double figure = outcome instanceof Outcome.Measured measured ? measured.get(metric) : Double.NaN;
            // An absent figure is NaN, and so meets no target.
            boolean met = !metric.hasTarget() || figure <= metric.target();
            cells.add(metric.format(figure) + (met ? "" : " **missed**"));
        }
        return cells;
    }
}

package dev.cistern.bench.report;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.OptionalDouble;
import java.util.stream.Stream;

/**
 * The layout of one Markdown table.
 *
 * @param compared the columns that get a ratio; the first also ranks the pools
 * @param details further columns
 */
public record Table(String title, String method, List<Metric> compared, List<Metric> details) {
    public Metric rankedBy() {
        return compared.get(0);
    }

    public String render(Ranking ranking, String machine) {
        List<String> headings = headings(ranking.subject());
        List<List<String>> rows = new ArrayList<>();
        for (Map.Entry<String, Outcome> row : ranking.rows()) {
            List<String> cells = new ArrayList<>(List.of(row.getKey()));
            if (row.getValue() instanceof Outcome.Failed failed) {
                cells.add(failed.reason().replace('|', '/'));
                cells.addAll(Collections.nCopies(headings.size() - 2, ""));
            } else {
                cells.addAll(figures(ranking, row.getKey()));
            }
            rows.add(cells);
        }
        String verdict = ranking.bestPeer().map(peer -> verdict(ranking, peer)).orElse("");
        return Markdown.heading(title, method, machine) + Markdown.table(headings, 1, rows) + verdict;
    }

    private List<String> headings(String subject) {
        List<String> headings = new ArrayList<>(List.of("Pool"));
        columns().forEach(metric -> headings.add(metric.heading()));
        compared.forEach(metric -> headings.add(subject + "'s lead: " + metric.heading()));
        return headings;
    }

    private List<String> figures(Ranking ranking, String pool) {
        Stream<String> figures = columns().map(metric -> metric.format(ranking.figure(pool, metric)));
        Stream<String> ratios = compared.stream()
                .map(metric -> pool.equals(ranking.subject()) ? "" : ratio(ranking.advantageOver(pool, metric)));
        return Stream.concat(figures, ratios).toList();
    }

    private String verdict(Ranking ranking, String peer) {
        if (Double.isNaN(ranking.figure(ranking.subject(), rankedBy()))) {
            return "";
        }
        return compared.stream()
                .map(metric -> comparison(ranking, peer, metric))
                .collect(joining("; ", "\n%s beside the best peer, %s: ".formatted(ranking.subject(), peer), ".\n"));
    }

    private static String comparison(Ranking ranking, String peer, Metric metric) {
        OptionalDouble advantage = ranking.advantageOver(peer, metric);
        return "%s against %s %s%s"
                .formatted(
                        metric.format(ranking.figure(ranking.subject(), metric)),
                        metric.format(ranking.figure(peer, metric)),
                        metric.heading(),
                        advantage.isPresent() ? " (**" + ratio(advantage) + "**)" : "");
    }

    private Stream<Metric> columns() {
        return Stream.concat(compared.stream(), details.stream());
    }

    private static String ratio(OptionalDouble advantage) {
        if (advantage.isEmpty()) {
            return "-";
        }
        double times = advantage.getAsDouble();
        return times < 0.01
                ? String.format(Locale.ROOT, "1/%,.0f", 1 / times)
                : String.format(Locale.ROOT, "%.2fx", times);
    }
}

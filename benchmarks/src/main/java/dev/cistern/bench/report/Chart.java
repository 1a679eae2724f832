package dev.cistern.bench.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Draws the README's chart from the benchmarks page's table of scenarios with a column for Cistern: a group of bars
 * for each row. It needs only the JDK, so that {@code scripts/chart} can run it without a build.
 */
final class Chart {
    static final String PAGE = "docs/benchmarks.md";
    static final String IMAGE = "docs/images/speed.svg";

    private static final String SUBJECT = "Cistern";
    private static final String TITLE = "Operations per microsecond on a do-nothing driver; longer is faster";
    private static final Pattern FIGURE = Pattern.compile("\\d[\\d,]*(\\.\\d+)?");

    private static final int WIDTH = 640;
    private static final int BAR_START = 90;
    private static final int LONGEST_BAR = 490;
    private static final int LINE = 19;

    // Each colour has a contrast above 4 both on white and on near-black.
    private static final String GREY = "#787878";
    private static final String BLUE = "#2479d6";

    private record Bar(String pool, String figure) {
        double value() {
            return Double.parseDouble(figure.replace(",", ""));
        }
    }

    private record Group(String title, List<Bar> bars) {}

    private Chart() {}

    /** Takes the root of the checkout. */
    public static void main(String[] args) throws IOException {
        Files.writeString(Path.of(args[0], IMAGE), of(Files.readString(Path.of(args[0], PAGE))));
    }

    static String of(String page) {
        List<Group> groups = groups(page);
        double most = groups.stream()
                .flatMap(group -> group.bars().stream())
                .mapToDouble(Bar::value)
                .max()
                .orElseThrow();
        int y = LINE;
        var body = new StringBuilder("<text y=\"%s\">%s</text>\n".formatted(y, TITLE));
        for (Group group : groups) {
            y += LINE * 3 / 2;
            body.append("<text y=\"%s\" font-weight=\"bold\">%s</text>\n".formatted(y, escaped(group.title())));
            for (Bar bar : group.bars()) {
                y += LINE;
                body.append(draw(bar, y, Math.max(1, Math.round(LONGEST_BAR * bar.value() / most))));
            }
        }
        return """
                <svg xmlns="http://www.w3.org/2000/svg" width="%1$s" height="%2$s" viewBox="0 0 %1$s %2$s" role="img"
                 font-family="system-ui, sans-serif" font-size="14" fill="%3$s">
                <title>%4$s</title>
                %5$s</svg>
                """.formatted(WIDTH, y + LINE / 2, GREY, TITLE, body);
    }

    private static String draw(Bar bar, int baseline, long length) {
        return """
                <g%s><text y="%2$s">%3$s</text><rect x="%4$s" y="%5$s" width="%6$s" height="13"/><text x="%7$s" y="%2$s">%8$s</text></g>
                """.formatted(
                        bar.pool().equals(SUBJECT) ? " fill=\"" + BLUE + "\" font-weight=\"bold\"" : "",
                        baseline,
                        escaped(bar.pool()),
                        BAR_START,
                        baseline - 11,
                        length,
                        BAR_START + length + 6,
                        bar.figure());
    }

    /** The columns before Cistern's name a row, and an empty cell there repeats the one above. */
    private static List<Group> groups(String page) {
        List<List<String>> table = page.lines()
                .dropWhile(
                        line -> !(line.startsWith("| Scenario") && cells(line).contains(SUBJECT)))
                .takeWhile(line -> line.startsWith("|"))
                .map(Chart::cells)
                .toList();
        if (table.size() < 3) {
            throw new IllegalArgumentException(PAGE + " has no table with a column for " + SUBJECT);
        }
        List<String> headings = table.get(0);
        String[] labels = new String[headings.indexOf(SUBJECT)];
        List<Group> groups = new ArrayList<>();
        for (List<String> row : table.subList(2, table.size())) {
            Arrays.setAll(labels, i -> row.get(i).isEmpty() ? labels[i] : label(headings.get(i), row.get(i)));
            groups.add(new Group(String.join(", ", labels), bars(headings, row)));
        }
        return groups;
    }

    private static String label(String heading, String cell) {
        if (heading.equals("Threads")) {
            return cell + (cell.equals("1") ? " thread" : " threads");
        }
        if (heading.equals("Scenario")) {
            String words = cell.replaceFirst("^`\\w+`: ", "").replace("`", "");
            return words.substring(0, 1).toUpperCase(Locale.ROOT) + words.substring(1);
        }
        return heading + " " + cell;
    }

    private static List<Bar> bars(List<String> headings, List<String> row) {
        List<Bar> bars = new ArrayList<>();
        for (int i = headings.indexOf(SUBJECT);
                i < headings.size() && !headings.get(i).startsWith("Lead");
                i++) {
            Matcher figure = FIGURE.matcher(row.get(i));
            if (!figure.lookingAt()) {
                throw new IllegalArgumentException(PAGE + " has no figure for " + headings.get(i) + " in " + row);
            }
            bars.add(new Bar(headings.get(i), figure.group()));
        }
        bars.sort(Comparator.comparingDouble(Bar::value).reversed());
        return bars;
    }

    private static List<String> cells(String line) {
        String inner = line.replaceAll("^\\||\\|\\s*$", "");
        return Arrays.stream(inner.split("\\|", -1)).map(String::strip).toList();
    }

    private static String escaped(String text) {
        return text.replace("&", "&amp;").replace("<", "&lt;");
    }
}

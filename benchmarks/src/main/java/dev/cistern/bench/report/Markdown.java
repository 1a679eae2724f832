package dev.cistern.bench.report;

import java.util.List;

/** The pieces of Markdown that every table is made of. */
public final class Markdown {
    private Markdown() {}

    public static String heading(String title, String method, String machine) {
        return "### %s\n\n%s\n%s.\n\n".formatted(title, method, machine);
    }

    /** The first {@code textColumns} columns are aligned left. The others hold figures, and are aligned right. */
    public static String table(List<String> headings, int textColumns, List<List<String>> rows) {
        var text = new StringBuilder(line(headings));
        text.append("|---".repeat(textColumns))
                .append("|--:".repeat(headings.size() - textColumns))
                .append("|\n");
        rows.forEach(row -> text.append(line(row)));
        return text.toString();
    }

    private static String line(List<String> cells) {
        return "| " + String.join(" | ", cells) + " |\n";
    }
}

package dev.cistern.build;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** One row of the table of settings, src/build/settings.txt, whose header explains the columns. */
public record SettingRow(
        String section,
        String name,
        String group,
        String type,
        String defaultValue,
        List<String> flags,
        String meaning,
        String note) {
    static final List<String> GROUPS = List.of("Pool", "Jdbc", "Host");

    public static List<SettingRow> readAll(Path table) throws IOException {
        List<SettingRow> rows = new ArrayList<>();
        String section = "";
        for (String line : Files.readAllLines(table)) {
            if (line.startsWith("[")) {
                section = line.substring(1, line.indexOf(']'));
            } else if (!line.isBlank() && !line.startsWith("#")) {
                rows.add(parse(section, line));
            }
        }
        return rows;
    }

    private static SettingRow parse(String section, String line) {
        String[] cells = line.strip().split("\\s*\\|\\s*", -1);
        if (cells.length < 6 || cells.length > 7 || !GROUPS.contains(cells[1])) {
            throw new IllegalArgumentException(
                    "A setting needs six or seven columns, the second one of " + GROUPS + ": " + line);
        }
        List<String> flags = cells[4].isEmpty() ? List.of() : List.of(cells[4].split(" +"));
        return new SettingRow(
                section, cells[0], cells[1], cells[2], cells[3], flags, cells[5], cells.length > 6 ? cells[6] : "");
    }

    /** Returns the line that docs/settings.md must have for this setting. */
    public String manualRow() {
        return "| `%s` | %s | %s | %s |"
                .formatted(
                        name,
                        hasDefault() ? "`" + defaultValue + "`" : "unset",
                        flags.contains("live") ? "yes" : "no",
                        (meaning + " " + note).strip());
    }

    boolean hasDefault() {
        return !defaultValue.isEmpty();
    }

    boolean isForGenericPool() {
        return group.equals("Pool") && !flags.contains("jdbcOnly");
    }
}

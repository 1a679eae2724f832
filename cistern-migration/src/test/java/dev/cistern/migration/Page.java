package dev.cistern.migration;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;

/** A peer's page in the manual. */
final class Page {
    private Page() {}

    /** The rows of the table under a heading, without its header. */
    static List<String> rows(Peer peer, String heading) {
        Path page = Path.of(
                "../docs/migration", peer.name().toLowerCase(Locale.ROOT).replace('_', '-') + ".md");
        try {
            return Files.readAllLines(page).stream()
                    .dropWhile(line -> !line.equals("## " + heading))
                    .dropWhile(line -> !line.startsWith("|"))
                    .takeWhile(line -> line.startsWith("|"))
                    .skip(2)
                    .toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    static String row(String... cells) {
        return "| " + String.join(" | ", cells) + " |";
    }
}

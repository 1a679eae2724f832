package dev.cistern.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/**
 * A line of examples.txt, in one syntax.
 *
 * @param pliable whether its spaces outside quotes may be replaced
 */
record Example(Syntax syntax, Effect effect, String sql, boolean pliable) {
    static final List<Example> ALL = load();

    private static List<Example> load() {
        List<Example> examples = new ArrayList<>();
        List<String> heading = List.of();
        for (String line : lines()) {
            if (line.startsWith("== ")) {
                heading = List.of(line.substring(3).split(" ", -1));
            } else if (!line.isEmpty() && !line.startsWith("#")) {
                boolean pliable = !line.startsWith("!");
                String sql =
                        pliable ? line : line.substring(1).replace("\\n", "\n").replace("\\r", "\r");
                for (Syntax syntax : syntaxes(heading)) {
                    examples.add(new Example(syntax, Effect.valueOf(heading.get(0)), sql, pliable));
                }
            }
        }
        return List.copyOf(examples);
    }

    private static Set<Syntax> syntaxes(List<String> heading) {
        Set<Syntax> syntaxes = EnumSet.allOf(Syntax.class);
        syntaxes.removeIf(syntax -> heading.contains(syntax.name()) == heading.contains("all"));
        return syntaxes;
    }

    private static List<String> lines() {
        try (InputStream in = Example.class.getResourceAsStream("examples.txt")) {
            return new String(in.readAllBytes(), UTF_8).lines().toList();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}

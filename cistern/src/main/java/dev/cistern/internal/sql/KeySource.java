package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Where a text may draw a key from. Sequences are named in lower case, and no name has its qualifier.
 *
 * @param table the table of its last insert, as it is spelt
 * @param sequences the sequences that it draws from by name
 */
public record KeySource(@Nullable String table, Set<String> sequences) {
    public static KeySource of(String sql, Syntax syntax) {
        String table = null;
        SqlScanner scanner = new SqlScanner(sql, syntax, syntax == Syntax.MYSQL);
        while (!scanner.isOver()) {
            if (scanner.skip(Keyword.INTO)) {
                table = lastPart(scanner);
            } else {
                scanner.next();
            }
        }
        return new KeySource(table, sequences(sql, syntax, Set.of(Keyword.NEXTVAL, Keyword.SETVAL, Keyword.NEXT)));
    }

    /** The sequences whose last value a text asks for. An empty name stands for the session's last key. */
    public static Set<String> sequencesAskedBy(String sql, Syntax syntax) {
        Set<String> named = sequences(
                sql,
                syntax,
                Set.of(Keyword.CURRVAL, Keyword.LASTVAL, Keyword.PREVVAL, Keyword.CURRENT, Keyword.PREVIOUS));
        return named.isEmpty() ? Set.of("") : named;
    }

    /** Whether the text itself draws from a sequence that {@link #sequencesAskedBy} has given. */
    public boolean drawsFrom(String sequence) {
        return sequence.isEmpty() ? !sequences.isEmpty() : sequences.contains(sequence);
    }

    /** Finds the name in {@code s.word}, {@code word('s')}, {@code word(s)} and {@code word VALUE FOR s}. */
    private static Set<String> sequences(String sql, Syntax syntax, Set<Keyword> words) {
        Set<String> found = new HashSet<>();
        SqlScanner scanner = new SqlScanner(sql, syntax, syntax == Syntax.MYSQL);
        String qualifier = "";
        String before = "";
        for (scanner.next(); !scanner.isOver(); scanner.next()) {
            if (words.contains(scanner.keyword())) {
                SqlScanner ahead = scanner.ahead();
                ahead.skip(Keyword.VALUE);
                String name = ahead.skip('(') || ahead.skip(Keyword.FOR) ? argument(ahead) : qualifier;
                if (!name.isEmpty()) {
                    found.add(name.toLowerCase(Locale.ROOT));
                }
            }
            qualifier = scanner.isSymbol('.') ? before : "";
            before = scanner.name();
        }
        return found;
    }

    private static String argument(SqlScanner scanner) {
        if (scanner.isSymbol(')')) {
            return "";
        }
        String name = scanner.token() == Token.STRING ? "" : lastPart(scanner);
        // The name may be the first argument of a function that finds a table's sequence.
        if (scanner.token() == Token.STRING || scanner.skip('(')) {
            name = scanner.content();
            return name.substring(name.lastIndexOf('.') + 1).replace("\"", "");
        }
        return name;
    }

    /** Moves past a name, and gives its last part. */
    private static String lastPart(SqlScanner scanner) {
        String part;
        do {
            part = scanner.content();
            scanner.next();
        } while (scanner.skip('.'));
        return part;
    }
}

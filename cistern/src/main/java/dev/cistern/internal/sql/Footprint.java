package dev.cistern.internal.sql;

import java.util.EnumSet;
import java.util.Locale;
import java.util.Set;

/**
 * What ties a SQL text to the statements that ran before and after it on the same connection.
 *
 * @param writes whether it may be more than a query
 * @param generates whether it may generate a key or draw from a sequence
 * @param asksKey whether it asks for a key that an earlier statement generated
 * @param asksPrevious whether it asks about the statement just before it: its row count or its warnings
 * @param several whether it may have more than one result
 */
public record Footprint(boolean writes, boolean generates, boolean asksKey, boolean asksPrevious, boolean several) {
    private static final Set<Keyword> QUERY_VERBS = EnumSet.of(
            Keyword.SELECT,
            Keyword.WITH,
            Keyword.VALUES,
            Keyword.TABLE,
            Keyword.SHOW,
            Keyword.EXPLAIN,
            Keyword.DESCRIBE,
            Keyword.DESC);
    private static final Set<Keyword> GENERATING_VERBS =
            EnumSet.of(Keyword.INSERT, Keyword.MERGE, Keyword.UPSERT, Keyword.CALL, Keyword.EXEC, Keyword.EXECUTE);
    private static final Set<String> KEY_FUNCTIONS = Set.of(
            "last_insert_id", "lastval", "currval", "identity", "scope_identity", "last_insert_rowid", "insert_id");
    private static final Set<String> PREVIOUS_FUNCTIONS =
            Set.of("found_rows", "row_count", "rowcount", "changes", "warning_count", "error_count");
    private static final int LONGEST_NAME = 20;

    /** Reads it both ways where a backslash may or may not escape a quote. */
    static Footprint of(String sql, Syntax syntax) {
        Footprint plain = new Reader(sql, syntax, false).read();
        if (!syntax.mayEscapeWithBackslash() || sql.indexOf('\\') < 0) {
            return plain;
        }
        Footprint other = new Reader(sql, syntax, true).read();
        return new Footprint(
                plain.writes || other.writes,
                plain.generates && other.generates,
                plain.asksKey || other.asksKey,
                plain.asksPrevious || other.asksPrevious,
                plain.several || other.several);
    }

    private static final class Reader {
        private final String sql;
        private final SqlScanner scanner;
        private boolean writes;
        private boolean generates;
        private boolean asksKey;
        private boolean asksPrevious;
        private boolean several;

        /** Whether this text has itself generated a key by the point that has been read to. */
        private boolean generatedEarlier;

        Reader(String sql, Syntax syntax, boolean backslashEscapes) {
            this.sql = sql;
            this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
        }

        Footprint read() {
            for (int statements = 0; !scanner.isOver(); ) {
                do {
                    scanner.next();
                } while (scanner.token() == SqlScanner.Token.SYMBOL);
                if (!scanner.isOver()) {
                    readStatement(statements++ > 0);
                    generatedEarlier = generates;
                }
            }
            return new Footprint(writes, generates, asksKey, asksPrevious, several);
        }

        private void readStatement(boolean followsAnother) {
            Keyword verb = scanner.keyword();
            boolean defines = verb == Keyword.CREATE || verb == Keyword.ALTER;
            writes |= !QUERY_VERBS.contains(verb);
            generates |= verb == Keyword.REPLACE;
            several |= followsAnother || verb == Keyword.CALL || verb == Keyword.EXEC || verb == Keyword.EXECUTE;
            String previous = "";
            for (; !scanner.atStatementEnd(); scanner.next()) {
                String word = word();
                if (!word.isEmpty() && !defines) {
                    generates |= GENERATING_VERBS.contains(scanner.keyword());
                    writes |= generates
                            || scanner.is(Keyword.DELETE)
                            || (scanner.is(Keyword.UPDATE) && !previous.equals("for") && !previous.equals("key"));
                    readName(word, previous, verb == Keyword.SHOW, followsAnother);
                }
                previous = word;
            }
        }

        private void readName(String word, String previous, boolean shows, boolean followsAnother) {
            int after = scanner.position();
            boolean variable = scanner.peek(-1) == '@' && scanner.peek(-2) == '@';
            boolean dotted = scanner.peek(-1) == '.';
            boolean called = scanner.peekNext() == '(';
            boolean ofSequence = word.equals("for") && previous.equals("value");
            boolean setsKey = word.equals("last_insert_id") && called && !isEmptyCall(after);
            if (word.equals("nextval")
                    || word.equals("setval")
                    || setsKey
                    || (word.equals("value") && previous.equals("next"))) {
                writes = true;
                generates = true;
                generatedEarlier = true;
            } else if (ofSequence
                    || (KEY_FUNCTIONS.contains(word) && (called || variable || (dotted && word.equals("currval"))))) {
                asksKey |= !generatedEarlier;
            } else if ((PREVIOUS_FUNCTIONS.contains(word) && (called || variable))
                    || (shows && (word.equals("warnings") || word.equals("errors")))) {
                asksPrevious |= !followsAnother;
            }
            // The count that it leaves is there to be asked for, as a generated key is.
            writes |= word.equals("sql_calc_found_rows");
        }

        private boolean isEmptyCall(int from) {
            int index = sql.indexOf('(', from) + 1;
            while (index < sql.length() && sql.charAt(index) <= ' ') {
                index++;
            }
            return sql.startsWith(")", index);
        }

        private String word() {
            boolean quoted = scanner.token() == SqlScanner.Token.QUOTED_NAME;
            int end = scanner.position() - (quoted ? 1 : 0);
            boolean isWord =
                    (quoted || scanner.token() == SqlScanner.Token.WORD) && end - scanner.start() <= LONGEST_NAME;
            return isWord ? sql.substring(scanner.start(), end).toLowerCase(Locale.ROOT) : "";
        }
    }
}

package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.List;
import java.util.function.Predicate;

/**
 * The scanner's tokens as strings, with the word before and the word after in view.
 * A keyword or a plain name is itself in lower case, and a symbol is itself. Anything else is one of the constants here,
 * so that no quoted or qualified name passes for a keyword.
 */
final class Words {
    /** Before the first word and after the last. */
    static final String NOTHING = "";

    static final String STRING = "''";
    static final String NUMBER = "0";
    static final String NAME = "\"\"";

    /** How many strings deep {@link #anyMatch} follows code. It takes anything deeper for a match. */
    private static final int DEEPEST = 8;

    private static final String[] SYMBOLS = new String[128];

    static {
        for (char c = 0; c < SYMBOLS.length; c++) {
            SYMBOLS[c] = String.valueOf(c);
        }
    }

    final Syntax syntax;
    private final String sql;
    private final SqlScanner scanner;

    String before = NOTHING;
    String word = NOTHING;
    String after = NOTHING;

    /** The last part of the name that the word is, or nothing. */
    String name = NOTHING;

    /** The part before that, or nothing. */
    String qualifier = NOTHING;

    private String nextName = NOTHING;
    private String nextQualifier = NOTHING;
    private int start;
    private int end;
    private int nameStart;
    private int nextNameStart;
    private int nextStart;
    private int nextEnd;

    Words(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.syntax = syntax;
        this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
        scanner.next();
        lookAhead();
    }

    /** The text as the server may read it: in two ways, if a backslash may or may not escape a quote. */
    static List<Words> readings(String sql, Syntax syntax) {
        Words plain = new Words(sql, syntax, false);
        return syntax.hasTwoReadings(sql) ? List.of(plain, new Words(sql, syntax, true)) : List.of(plain);
    }

    /**
     * Whether the test holds at some word of the text, or of the code in its strings. A text that cannot be read counts
     * as a match. The test may move past the words that it has judged.
     */
    static boolean anyMatch(String sql, Syntax syntax, Predicate<Words> test) {
        return anyMatch(sql, syntax, test, 0);
    }

    private static boolean anyMatch(String sql, Syntax syntax, Predicate<Words> test, int depth) {
        boolean understood = false;
        for (Words words : readings(sql, syntax)) {
            if (depth > DEEPEST || words.restMatches(test, depth)) {
                return true;
            }
            understood |= words.wasUnderstood();
        }
        // A string that does not read as SQL is only data.
        return !understood && depth == 0;
    }

    /** MySQL can prepare any string, in either kind of quotes. PostgreSQL has code only after {@code DO} or {@code AS}. */
    private boolean restMatches(Predicate<Words> test, int depth) {
        boolean stringsAreCode = depth > 0 || syntax == Syntax.MYSQL;
        while (next()) {
            stringsAreCode |= is("do") && opensStatement();
            String code = is(STRING) && (stringsAreCode || follows("as"))
                    ? text()
                    : is(NAME) && syntax == Syntax.MYSQL ? name : NOTHING;
            if (test.test(this) || (!code.isEmpty() && anyMatch(code, syntax, test, depth + 1))) {
                return true;
            }
        }
        return false;
    }

    /** Moves to the next word, and says whether there was one. */
    boolean next() {
        before = word;
        word = after;
        name = nextName;
        qualifier = nextQualifier;
        nameStart = nextNameStart;
        start = nextStart;
        end = nextEnd;
        lookAhead();
        return !word.isEmpty();
    }

    boolean is(String wanted) {
        return word.equals(wanted);
    }

    boolean follows(String wanted) {
        return before.equals(wanted);
    }

    boolean precedes(String wanted) {
        return after.equals(wanted);
    }

    boolean opensStatement() {
        return before.isEmpty() || follows(";");
    }

    /** The name in view with all of its parts, joined by dots. */
    String fullName() {
        boolean quoted = start > 0 && sql.charAt(start - 1) == '"' && sql.charAt(end - 1) == '"';
        SqlScanner parts = scanner.startingAt(quoted ? start - 1 : start);
        parts.next();
        StringBuilder joined = new StringBuilder(parts.name());
        for (parts.next(); parts.skip('.'); parts.next()) {
            joined.append('.').append(parts.name());
        }
        return joined.toString();
    }

    /** Whether the name in view may be called. Only for a name that we know is it worth telling a call from a table. */
    boolean isCall() {
        return precedes("(")
                && (!Keyword.FUNCTION_WORDS.contains(Keyword.of(name, 0, name.length()))
                        || scanner.calls().isFunction(nameStart));
    }

    boolean precedesName() {
        return !nextName.isEmpty();
    }

    boolean precedesStatementEnd() {
        return after.isEmpty() || precedes(";");
    }

    /** Whether the whole text has been cut up as the server would. */
    boolean wasUnderstood() {
        return scanner.token() == Token.END && !scanner.isDoubtful();
    }

    /** What the string in view holds. */
    String text() {
        if (sql.charAt(end - 1) == '$') {
            int tag = sql.indexOf('$', start + 1) + 1 - start;
            return sql.substring(start + tag, end - tag);
        }
        String text = sql.substring(start, Math.max(start, sql.lastIndexOf('\'', end - 1)));
        boolean escapes = start > 1 && (sql.charAt(start - 2) | 0x20) == 'e';
        return (escapes ? text.replaceAll("\\\\[nrt]", " ").replace("\\'", "'") : text).replace("''", "'");
    }

    private void lookAhead() {
        nextName = NOTHING;
        nextQualifier = NOTHING;
        nextStart = scanner.start();
        nextEnd = scanner.position();
        if (scanner.isOver()) {
            after = NOTHING;
        } else if (isAtName()) {
            readName();
        } else {
            after = switch (scanner.token()) {
                case STRING -> STRING;
                case SYMBOL -> SYMBOLS[scanner.peek(0) % SYMBOLS.length];
                default -> NUMBER;
            };
            scanner.next();
        }
    }

    private void readName() {
        nextName = scanner.name();
        nextNameStart = scanner.start();
        after = scanner.token() == Token.WORD ? nextName : NAME;
        scanner.next();
        while (scanner.isSymbol('.')) {
            after = NAME;
            scanner.next();
            if (isAtName()) {
                nextQualifier = nextName;
                nextName = scanner.name();
                nextNameStart = scanner.start();
                scanner.next();
            }
        }
    }

    /** In MySQL a name may begin with a digit. */
    private boolean isAtName() {
        if (scanner.token() != Token.WORD) {
            return scanner.token() == Token.QUOTED_NAME;
        }
        int length = syntax == Syntax.MYSQL ? scanner.position() - scanner.start() : 1;
        for (int i = 0; i < length; i++) {
            if (!Character.isDigit(scanner.peek(i))) {
                return true;
            }
        }
        return false;
    }
}

package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.BitSet;

/** Finds the literals of a SQL text that could be secrets: strings, long numbers and what follows IDENTIFIED BY. */
public final class SqlLiterals {
    /** A smaller number is a flag or a size, and no secret. */
    private static final int SHORTEST_NUMBER = 4;

    private final String sql;
    private final Syntax syntax;
    private final BitSet found = new BitSet();

    private SqlLiterals(String sql, Syntax syntax) {
        this.sql = sql;
        this.syntax = syntax;
    }

    /** The positions of the literals' characters, without their quotes. */
    public static BitSet in(String sql, Syntax syntax) {
        SqlLiterals literals = new SqlLiterals(sql, syntax);
        literals.read(false);
        // Where a literal ends may depend on a server setting.
        if (sql.contains("\\'") || sql.contains("\\\"")) {
            literals.read(true);
        }
        if (syntax == Syntax.GENERIC) {
            literals.found.or(in(sql, Syntax.POSTGRESQL));
        }
        return literals.found;
    }

    private void read(boolean backslashEscapes) {
        SqlScanner scanner = new SqlScanner(sql, syntax, backslashEscapes);
        int lastStringEnd = -1;
        int sinceIdentified = Integer.MAX_VALUE / 2;
        while (scanner.peekNext() != 0 || scanner.position() < sql.length()) {
            int tokenStart = scanner.position();
            Token token = scanner.next();
            int start = scanner.start();
            int end = scanner.position();
            boolean strayQuote = token == Token.WORD && start == lastStringEnd;
            if (token == Token.MALFORMED || strayQuote) {
                addWordsFromFirstQuote(tokenStart);
                return;
            }
            boolean password = ++sinceIdentified == 2;
            if (token == Token.STRING) {
                lastStringEnd = addString(tokenStart, end);
            } else if (token == Token.QUOTED_NAME && (password || scanner.mayBeDoubleQuotedString())) {
                found.set(start, end - 1);
            } else if (token == Token.WORD && (password || isLongNumber(scanner))) {
                found.set(start, scanner.wordEnd(start));
            } else if (scanner.isIdentified()) {
                sinceIdentified = 0;
            }
        }
    }

    /** Takes a whole token, in plain quotes, dollar quotes or Oracle's {@code q'[...]'}, and says where its quotes end. */
    private int addString(int start, int end) {
        if (sql.charAt(start) == '$') {
            int tag = sql.indexOf('$', start + 1) + 1 - start;
            String body = sql.substring(start + tag, end - tag);
            if (isCode(body)) {
                in(body, syntax).stream().forEach(i -> found.set(start + tag + i));
            } else {
                found.set(start + tag, end - tag);
            }
            return end;
        }
        int bracket = syntax == Syntax.ORACLE && sql.charAt(start) != '\'' ? 1 : 0;
        int from = sql.indexOf('\'', start) + 1 + bracket;
        // After PostgreSQL's E'...' the scanner has moved on, to look for a continuation.
        int close = sql.lastIndexOf('\'', end - 1);
        found.set(from, Math.max(from, close - bracket));
        return close + 1;
    }

    /** With a quote too many or too few, data cannot be told from SQL. */
    private void addWordsFromFirstQuote(int atLatest) {
        int from = found.isEmpty() ? atLatest : Math.min(atLatest, found.nextSetBit(0));
        for (int i = from; i < sql.length(); i++) {
            if (" \t\n\013\f\r'\"".indexOf(sql.charAt(i)) < 0) {
                found.set(i);
            }
        }
    }

    /** A routine's body in dollar quotes is SQL, with literals of its own. */
    private boolean isCode(String body) {
        SqlScanner first = new SqlScanner(body, syntax, false);
        first.next();
        return (first.is(Keyword.BEGIN) || first.is(Keyword.DECLARE) || first.is(Keyword.SELECT))
                && Character.isWhitespace(first.peek(first.position() - first.start()));
    }

    /** The scanner ends a number at its last digit, which is too early for {@code 0xCAFE}. */
    private static boolean isLongNumber(SqlScanner scanner) {
        return Character.isDigit(scanner.peek(0))
                && scanner.wordEnd(scanner.position()) - scanner.start() >= SHORTEST_NUMBER;
    }
}

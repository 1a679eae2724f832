package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.SqlScanner.isDigit;

import dev.cistern.internal.sql.SqlScanner.Token;
import org.jspecify.annotations.Nullable;

/** Takes out of a SQL text whatever may be data: literals and comments. In doubt it shows less. */
public final class SqlMask {
    private static final int LONGEST = 2000;

    private final String sql;
    private final Syntax syntax;
    private final SqlScanner scanner;
    private final StringBuilder masked = new StringBuilder();

    /** The kind of the last token, if that was masked. */
    private @Nullable Token lastValue;

    private boolean inPasswordClause;

    private SqlMask(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.syntax = syntax;
        this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
    }

    /** Lists of literals or parameters become one, so that texts which differ only in their length are equal. */
    public static String mask(String sql, Syntax syntax) {
        SqlMask plain = new SqlMask(sql, syntax, false);
        String masked = plain.read();
        // Where a literal ends may depend on a server setting.
        boolean ambiguous = syntax.mayEscapeWithBackslash()
                && (sql.contains("\\'") || sql.contains("\\\""))
                && !masked.equals(new SqlMask(sql, syntax, true).read());
        return ambiguous ? plain.upToFirstValue() : masked;
    }

    private String read() {
        while (masked.length() <= LONGEST) {
            int from = scanner.position();
            Token token = scanner.next();
            if (token == Token.END) {
                return masked.toString();
            }
            int start = scanner.start() - (token == Token.QUOTED_NAME ? 1 : 0);
            boolean touches = token == Token.STRING ? sql.charAt(from) == '\'' : start == from;
            boolean strayQuote = token == Token.WORD && touches && lastValue == Token.STRING;
            boolean unknownQuote = !syntax.hasDollarQuotes()
                    && token == Token.WORD
                    && scanner.peek(0) == '$'
                    && !isDigit(scanner.peek(1));
            if (token == Token.MALFORMED || strayQuote || unknownQuote || inPasswordClause) {
                // From here on, and perhaps from the first literal on, data cannot be told from SQL.
                masked.append(" ?");
                return upToFirstValue();
            }
            // The rest of 0xFF or 1_000, where the scanner ends a number at its last digit.
            if (!(token == Token.WORD && touches && lastValue == Token.WORD)) {
                append(start, !touches && !masked.isEmpty());
            }
        }
        return masked.substring(0, LONGEST) + "...";
    }

    private void append(int start, boolean spaced) {
        boolean value = isValue();
        int length = masked.length();
        lastValue = value ? scanner.token() : null;
        inPasswordClause = scanner.isIdentified();
        if (value && (masked.indexOf("?,", length - 2) >= 0 || masked.indexOf("?.", length - 2) >= 0)) {
            masked.setLength(length - 1);
            return;
        }
        masked.append(spaced ? " " : "").append(value ? "?" : "");
        for (int i = start; !value && i < Math.min(scanner.position(), start + LONGEST); i++) {
            masked.append(sql.charAt(i) < ' ' ? ' ' : sql.charAt(i));
        }
    }

    private boolean isValue() {
        return switch (scanner.token()) {
            case STRING -> true;
            case WORD -> isDigit(scanner.peek(0)) || (scanner.peek(0) == '$' && isDigit(scanner.peek(1)));
            case QUOTED_NAME -> scanner.mayBeDoubleQuotedString();
            default -> scanner.isSymbol('?');
        };
    }

    private String upToFirstValue() {
        return masked.substring(0, masked.indexOf("?") + 1) + " ...";
    }
}

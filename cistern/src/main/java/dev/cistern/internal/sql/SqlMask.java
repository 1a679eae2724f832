package dev.cistern.internal.sql;

/** Takes out of a SQL text whatever may be data: literals and comments. */
public final class SqlMask {
    private static final int LONGEST = 2000;

    private SqlMask() {}

    /** Lists of literals or parameters become one, so that texts which differ only in their length are equal. */
    public static String mask(String sql, Syntax syntax) {
        if (syntax.mayEscapeWithBackslash() && (sql.contains("\\'") || sql.contains("\\\""))) {
            // Where the literal ends depends on a server setting, so show only what comes before it.
            String plain = mask(sql, syntax, false);
            return plain.equals(mask(sql, syntax, true)) ? plain : plain.substring(0, plain.indexOf('?') + 1) + " ...";
        }
        return mask(sql, syntax, false);
    }

    private static String mask(String sql, Syntax syntax, boolean backslashEscapes) {
        StringBuilder masked = new StringBuilder();
        SqlScanner scanner = new SqlScanner(sql, syntax, backslashEscapes);
        while (masked.length() <= LONGEST) {
            int from = scanner.position();
            SqlScanner.Token token = scanner.next();
            if (token == SqlScanner.Token.END) {
                return masked.toString();
            }
            if (token == SqlScanner.Token.MALFORMED) {
                return masked.append(" ?").toString();
            }
            boolean quoted = token == SqlScanner.Token.QUOTED_NAME;
            boolean spaced = !masked.isEmpty()
                    && (token == SqlScanner.Token.STRING
                            ? sql.charAt(from) != '\''
                            : scanner.start() - (quoted ? 1 : 0) > from);
            if (isValue(scanner, syntax)) {
                appendValue(masked, spaced);
            } else {
                int start = scanner.start() - (quoted ? 1 : 0);
                masked.append(spaced ? " " : "");
                for (int i = start; i < Math.min(scanner.position(), start + LONGEST); i++) {
                    masked.append(sql.charAt(i) < ' ' ? ' ' : sql.charAt(i));
                }
            }
        }
        return masked.substring(0, LONGEST) + "...";
    }

    private static boolean isValue(SqlScanner scanner, Syntax syntax) {
        return switch (scanner.token()) {
            case STRING -> true;
            case WORD -> scanner.peek(0) >= '0' && scanner.peek(0) <= '9';
            // These take text in double quotes as a string.
            case QUOTED_NAME ->
                scanner.peek(-1) == '"'
                        && (syntax == Syntax.MYSQL || syntax == Syntax.SQLITE || syntax == Syntax.GENERIC);
            default -> scanner.isSymbol('?');
        };
    }

    private static void appendValue(StringBuilder masked, boolean spaced) {
        int length = masked.length();
        boolean continues = length >= 2
                && masked.charAt(length - 2) == '?'
                && (masked.charAt(length - 1) == ',' || masked.charAt(length - 1) == '.');
        if (continues) {
            masked.setLength(length - 1);
        } else {
            masked.append(spaced ? " ?" : "?");
        }
    }
}

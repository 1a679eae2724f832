package dev.cistern.internal.sql;

/**
 * Passes over the items of a list that cannot bear on what a text does, without cutting them into tokens. Each method
 * starts with the scanner at a comma or an opening parenthesis, and says whether it passed over anything. The scanner's
 * next token is then the comma or the closing parenthesis after the last such item.
 */
final class Lists {
    /** Blanks, digits and the mark of a parameter. */
    private static final boolean[] VALUE_PARTS = new boolean[128];

    static {
        for (char c = 0; c < VALUE_PARTS.length; c++) {
            VALUE_PARTS[c] = c <= ' ' || SqlScanner.isDigit(c) || c == '?';
        }
    }

    private final String sql;
    private final SqlScanner scanner;

    Lists(String sql, SqlScanner scanner) {
        this.sql = sql;
        this.scanner = scanner;
    }

    /** Passes over values. If they fill the parentheses, it passes over further such rows too. */
    boolean skipValues() {
        int from = scanner.position();
        int reached = from;
        boolean inFirstRow = true;
        boolean betweenRows = false;
        char first = scanner.peekNext();
        for (int i = first == ',' || first == ')' ? sql.length() : scanner.position(); i < sql.length(); i++) {
            char c = sql.charAt(i);
            if (c < VALUE_PARTS.length && VALUE_PARTS[c]) {
                continue;
            }
            if (c == ',') {
                reached = inFirstRow ? i : reached;
            } else if (c == ')' && !betweenRows) {
                reached = i;
                inFirstRow = false;
                betweenRows = true;
                if (!scanner.isSymbol('(')) {
                    break;
                }
            } else if (c == '(' && betweenRows) {
                betweenRows = false;
            } else {
                int after = pastValue(c, i);
                if (after == i) {
                    break;
                }
                i = after - 1;
            }
        }
        scanner.moveTo(reached);
        return reached > from;
    }

    /** Passes over columns of the user's own, such as {@code t.a AS b}, that have a comma after them. */
    boolean skipColumns() {
        int from = scanner.position();
        int reached = from;
        for (int end = pastColumn(from); end > 0 && scanner.at(end) == ','; end = pastColumn(end + 1)) {
            reached = end;
        }
        scanner.moveTo(reached);
        return reached > from;
    }

    /** Stays put unless a plain string, a number's sign or point, a comment or a word such as NULL starts here. */
    private int pastValue(char first, int from) {
        if (first == '\'') {
            return scanner.pastQuotes(from);
        } else if (first == '.' || first == '-') {
            if (SqlScanner.isDigit(scanner.at(first == '.' ? from - 1 : from + 1))) {
                return from + 1;
            }
        } else if (SqlScanner.isWordPart(first)) {
            int after = scanner.wordEnd(from);
            char following = scanner.at(after);
            boolean alone = (following == ',' || following == ')') && !SqlScanner.isWordPart(scanner.at(from - 1));
            return alone && Keyword.VALUE_WORDS.contains(Keyword.of(sql, from, after)) ? after : from;
        }
        return scanner.pastBlanks(from);
    }

    /** The index after the column and its alias, or -1. */
    private int pastColumn(int from) {
        int end = pastName(scanner.pastBlanks(from));
        while (scanner.at(end) == '.') {
            end = pastName(end + 1);
        }
        boolean aliased = end > 0 && scanner.at(end) == ' ' && sql.regionMatches(true, end, " as ", 0, 4);
        return aliased ? pastName(end + 4) : end;
    }

    /** The index after a name of the user's own, or -1. */
    private int pastName(int from) {
        char first = scanner.at(from);
        if (first == '"' || first == '`') {
            int after = scanner.pastQuotes(from);
            return after > from && scanner.isUsersOwn(from + 1, after - 1) ? after : -1;
        }
        int after = scanner.pastPlainWord(first, from);
        return after > from ? after : -1;
    }
}

package dev.cistern.internal.sql;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Cuts SQL into tokens in one pass, skipping comments. Moving on allocates only at dollar quotes and Oracle's q quotes. */
final class SqlScanner {
    enum Token {
        /** A keyword, a name or a number. */
        WORD,
        /** A name in quotes; its bounds leave the quotes out. */
        QUOTED_NAME,
        STRING,
        /** Any other single character. */
        SYMBOL,
        END,
        /** A quote or a comment that is never closed. */
        MALFORMED
    }

    private static final boolean[] ASCII_WORD_PARTS = new boolean[128];

    /** Blanks, and the symbols that start no quote, comment, variable, list or statement in any syntax. */
    private static final boolean[] ASCII_FILLERS = new boolean[128];

    static {
        for (char c = 0; c < ASCII_WORD_PARTS.length; c++) {
            ASCII_WORD_PARTS[c] = Character.isLetterOrDigit(c) || c == '_' || c == '$';
            ASCII_FILLERS[c] = isBlank(c) || ".)=<>?+:".indexOf(c) >= 0;
        }
    }

    private final String sql;
    private final Syntax syntax;
    private final boolean backslashEscapes;
    private int position;
    private int start;
    private int end;
    private boolean inExecutableComment;
    private boolean metExecutableComment;
    private boolean doubtful;
    private boolean inBlock;
    private Token token = Token.SYMBOL;
    private Keyword keyword = Keyword.NONE;
    private @Nullable Calls calls;

    SqlScanner(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.syntax = syntax;
        this.backslashEscapes = backslashEscapes;
    }

    /** A second scanner of the same text, at the token after this scanner's. This scanner does not move. */
    SqlScanner ahead() {
        SqlScanner ahead = startingAt(position);
        ahead.inExecutableComment = inExecutableComment;
        ahead.next();
        return ahead;
    }

    /** A second scanner of the same text, whose first token will be the one at this index. */
    SqlScanner startingAt(int index) {
        SqlScanner other = new SqlScanner(sql, syntax, backslashEscapes);
        other.position = index;
        return other;
    }

    /** Moves to the next token. Once the text has ended or proved malformed, the scanner stays where it is. */
    Token next() {
        if (!isOver()) {
            keyword = Keyword.NONE;
            token = skipBlanks() ? scan() : Token.MALFORMED;
        }
        return token;
    }

    /** As {@link #next}, after {@link #skipPlainWords}. */
    void nextOfNote() {
        skipPlainWords();
        next();
    }

    /** Passes over operators and the user's own names, so that the next token is none of those. */
    void skipPlainWords() {
        int from = position;
        while (from < sql.length()) {
            char c = sql.charAt(from);
            int after = c < ASCII_FILLERS.length && ASCII_FILLERS[c] ? from + 1 : pastPlainWord(c, from);
            if (after == from) {
                break;
            }
            from = after;
        }
        position = from;
    }

    /** Makes the next token the first one at or after this index, which must not be inside a token or a comment. */
    void moveTo(int index) {
        position = index;
    }

    /** Moves past the blanks and comments at this index, and gives the index after them. */
    int pastBlanks(int from) {
        position = from;
        skipBlanks();
        return position;
    }

    /** The index after the plain string or the quoted name that starts here. Stays put if none does, or it has no end. */
    int pastQuotes(int from) {
        char quote = at(from);
        boolean quotes = quote == '\'' || quote == '"' || (quote == '`' && syntax.quotesWithBackticks());
        int close = quotes ? closingQuote(quote, escapesIn(quote), from + 1) : -1;
        return close < 0 ? from : close + 1;
    }

    boolean metExecutableComment() {
        return metExecutableComment;
    }

    /** Whether the token is a whole number. */
    boolean isDigits() {
        int after = start;
        while (after < end && isDigit(sql.charAt(after))) {
            after++;
        }
        return token == Token.WORD && after == end;
    }

    Calls calls() {
        if (calls == null) {
            calls = new Calls(startingAt(0), syntax);
        }
        return calls;
    }

    Token token() {
        return token;
    }

    /** Whether the server may cut the text up differently, depending on its make or version. */
    boolean isDoubtful() {
        return doubtful;
    }

    /** Where the token ends, quotes included. */
    int position() {
        return position;
    }

    int start() {
        return start;
    }

    /** The character at an offset from the token's start, or 0 outside the text. */
    char peek(int offset) {
        return at(start + offset);
    }

    /** The first character of the next token, or 0 at the end. */
    char peekNext() {
        return skipBlanks() ? at(position) : 0;
    }

    boolean isSymbol(char symbol) {
        return token == Token.SYMBOL && sql.charAt(start) == symbol;
    }

    /** The keyword that the token is. In quotes, only one of {@link Keyword#NAMES} counts. */
    Keyword keyword() {
        return keyword;
    }

    /** As {@link #keyword}, but any keyword counts in a quoted name or a variable's name too. */
    Keyword spelling() {
        boolean hidden = token == Token.QUOTED_NAME || (token == Token.WORD && peek(-1) == '@');
        return hidden ? Keyword.of(sql, start, end) : keyword;
    }

    /** The token as it is written, without its plain quotes. */
    String content() {
        return sql.substring(start, end);
    }

    boolean is(Keyword wanted) {
        return keyword == wanted;
    }

    /** The word or the quoted name in lower case, and nothing for any other token. */
    String name() {
        boolean named = token == Token.WORD || token == Token.QUOTED_NAME;
        return named ? sql.substring(start, end).toLowerCase(Locale.ROOT) : "";
    }

    boolean nameStartsWith(String prefix) {
        return (token == Token.WORD || token == Token.QUOTED_NAME)
                && end - start >= prefix.length()
                && (sql.charAt(start) | 0x20) == prefix.charAt(0)
                && sql.regionMatches(true, start, prefix, 0, prefix.length());
    }

    /** Whether the token is the word after which a password may stand without quotes. */
    boolean isIdentified() {
        return token == Token.WORD && spells("identified");
    }

    /** Whether the token is in double quotes, in a database that may take such text for a string. */
    boolean mayBeDoubleQuotedString() {
        return token == Token.QUOTED_NAME
                && peek(-1) == '"'
                && (syntax == Syntax.MYSQL || syntax == Syntax.SQLITE || syntax == Syntax.GENERIC);
    }

    /** Moves past the token if it is this keyword. */
    boolean skip(Keyword wanted) {
        return skipIf(is(wanted));
    }

    boolean skip(char symbol) {
        return skipIf(isSymbol(symbol));
    }

    boolean isOver() {
        return token == Token.END || token == Token.MALFORMED;
    }

    boolean atStatementEnd() {
        return isOver() || (isSymbol(';') && !inBlock);
    }

    /** The rest of the text is a PL/SQL block, whose semicolons separate no SQL statements. */
    void enterBlock() {
        inBlock = true;
    }

    boolean isInBlock() {
        return inBlock;
    }

    static boolean isWordPart(char c) {
        return c < ASCII_WORD_PARTS.length ? ASCII_WORD_PARTS[c] : !isBlank(c);
    }

    static boolean isDigit(char c) {
        return c >= '0' && c <= '9';
    }

    private static boolean isBlank(char c) {
        return c <= ' ' || (c > 127 && (Character.isSpaceChar(c) || c == '\u0085' || c == '\uFEFF'));
    }

    private boolean skipIf(boolean found) {
        if (found) {
            next();
        }
        return found;
    }

    private boolean spells(String word) {
        return end - start == word.length() && sql.regionMatches(true, start, word, 0, word.length());
    }

    char at(int index) {
        return index >= 0 && index < sql.length() ? sql.charAt(index) : 0;
    }

    private Token scan() {
        start = position;
        end = position;
        if (position >= sql.length()) {
            return inExecutableComment ? Token.MALFORMED : Token.END;
        }
        char c = sql.charAt(position);
        if (c == '\'' || c == '"' || (c == '`' && syntax.quotesWithBackticks())) {
            return quoted(c, escapesIn(c), c == '\'' ? Token.STRING : Token.QUOTED_NAME);
        } else if (c == '[' && syntax.quotesWithBrackets()) {
            return quoted(']', false, Token.QUOTED_NAME);
        } else if (c == '$' && syntax.hasDollarQuotes()) {
            return dollarQuoted();
        } else if (isDigit(c) && syntax != Syntax.MYSQL) {
            return number();
        } else if (isWordPart(c)) {
            return word();
        }
        return symbol();
    }

    private boolean escapesIn(char quote) {
        return backslashEscapes && (quote == '\'' || (quote == '"' && syntax != Syntax.POSTGRESQL));
    }

    private Token symbol() {
        end = ++position;
        return Token.SYMBOL;
    }

    /** A number ends before a letter, since "1into" is two tokens except in MySQL. */
    private Token number() {
        do {
            position++;
        } while (isDigit(at(position)) || ((at(position) | 0x20) == 'e' && isDigit(at(position + 1))));
        end = position;
        return Token.WORD;
    }

    /** Stays put unless a name starts here that is no keyword, no prefix of a quote, and no pg_ name. */
    int pastPlainWord(char first, int from) {
        if (first == '$' || isDigit(first) || !isWordPart(first)) {
            return from;
        }
        int after = wordEnd(from + 1);
        char following = at(after);
        return following != '\'' && following != '&' && isUsersOwn(from, after) ? after : from;
    }

    /** Whether this part of the text spells neither a keyword nor a name that PostgreSQL keeps for itself. */
    boolean isUsersOwn(int from, int to) {
        return ((at(from) | 0x20) != 'p' || at(from + 2) != '_') && Keyword.of(sql, from, to) == Keyword.NONE;
    }

    int wordEnd(int from) {
        int after = from;
        while (after < sql.length() && isWordPart(sql.charAt(after))) {
            after++;
        }
        return after;
    }

    private Token word() {
        position = wordEnd(position + 1);
        end = position;
        if (at(position) == '\'') {
            if (syntax == Syntax.POSTGRESQL && spells("e")) {
                return escapeString();
            }
            if (syntax == Syntax.ORACLE && (spells("q") || spells("nq"))) {
                char open = at(position + 1);
                int pair = "([{<".indexOf(open);
                return through((pair < 0 ? open : ")]}>".charAt(pair)) + "'", position + 2);
            }
        }
        // A name spelled in Unicode escapes could be any name.
        doubtful |= at(position) == '&' && at(position + 1) == '"' && spells("u");
        // A variable may be named after a keyword.
        keyword = syntax == Syntax.SQL_SERVER && peek(-1) == '@' ? Keyword.NONE : Keyword.of(sql, start, end);
        return Token.WORD;
    }

    /** PostgreSQL continues such a string, escapes and all, with one that follows it on a later line. */
    private Token escapeString() {
        Token result;
        do {
            result = quoted('\'', true, Token.STRING);
        } while (result == Token.STRING && skipBlanks() && at(position) == '\'');
        return result;
    }

    private Token quoted(char close, boolean escapes, Token kind) {
        start = position + 1;
        int found = closingQuote(close, escapes, start);
        if (found < 0) {
            position = sql.length();
            return Token.MALFORMED;
        }
        end = found;
        position = found + 1;
        Keyword spelled = kind == Token.QUOTED_NAME ? Keyword.of(sql, start, end) : Keyword.NONE;
        keyword = Keyword.NAMES.contains(spelled) ? spelled : Keyword.NONE;
        return kind;
    }

    /** The index of the quote that ends a quotation whose content starts here, or -1. */
    private int closingQuote(char close, boolean escapes, int from) {
        for (int i = from; i < sql.length(); i++) {
            i = escapes ? i : sql.indexOf(close, i);
            if (i < 0) {
                break;
            }
            char c = sql.charAt(i);
            if (c == close && (at(i + 1) != close || (close == ']' && syntax == Syntax.SQLITE))) {
                return i;
            }
            i += c == close || c == '\\' ? 1 : 0;
        }
        return -1;
    }

    private Token dollarQuoted() {
        int tagEnd = position + 1;
        while (syntax == Syntax.POSTGRESQL
                && !isDigit(at(position + 1))
                && at(tagEnd) != '$'
                && isWordPart(at(tagEnd))) {
            tagEnd++;
        }
        return at(tagEnd) == '$' ? through(sql.substring(position, tagEnd + 1), tagEnd + 1) : symbol();
    }

    /** The search is linear even for a long tag: a tag has no dollar sign inside it, so partial matches cannot overlap. */
    private Token through(String terminator, int from) {
        int found = sql.indexOf(terminator, from);
        if (found < 0) {
            return Token.MALFORMED;
        }
        position = found + terminator.length();
        end = position;
        return Token.STRING;
    }

    /** Moves past blanks and comments. Gives false if a comment is never closed. */
    private boolean skipBlanks() {
        while (position < sql.length()) {
            char c = sql.charAt(position);
            if (isBlank(c)) {
                position++;
            } else if (c > '/') {
                return true;
            } else if (startsLineComment(c)) {
                skipLine();
            } else if (c == '/' && at(position + 1) == '*') {
                if (!skipBlockComment()) {
                    position = sql.length();
                    doubtful = true;
                    return false;
                }
            } else if (inExecutableComment && c == '*' && at(position + 1) == '/') {
                inExecutableComment = false;
                position += 2;
            } else {
                return true;
            }
        }
        return true;
    }

    private boolean startsLineComment(char c) {
        char next = at(position + 1);
        if (syntax == Syntax.MYSQL) {
            return c == '#' || (c == '-' && next == '-' && (at(position + 2) <= ' ' || at(position + 2) == 127));
        }
        return (c == '-' && next == '-') || (syntax == Syntax.H2 && c == '/' && next == '/');
    }

    private void skipLine() {
        boolean returnEndsLine = syntax == Syntax.POSTGRESQL || syntax == Syntax.H2;
        boolean known = returnEndsLine || syntax == Syntax.MYSQL || syntax == Syntax.SQLITE;
        for (; position < sql.length(); position++) {
            char c = sql.charAt(position);
            if (c == '\n' || (c == '\r' && returnEndsLine)) {
                return;
            }
            doubtful |= c == '\r' && !known && position + 1 < sql.length() && at(position + 1) != '\n';
        }
    }

    private boolean skipBlockComment() {
        position += 2;
        if (syntax == Syntax.MYSQL && (at(position) == '!' || (at(position) == 'M' && at(position + 1) == '!'))) {
            enterExecutableComment();
            return true;
        }
        for (int depth = 1; position < sql.length(); position++) {
            char c = sql.charAt(position);
            if (c == '*' && at(position + 1) == '/') {
                position++;
                if (--depth == 0) {
                    position++;
                    return true;
                }
            } else if (c == '/' && at(position + 1) == '*') {
                doubtful |= syntax == Syntax.GENERIC;
                if (syntax.nestsComments()) {
                    depth++;
                    position++;
                }
            }
        }
        return false;
    }

    /**
     * MySQL runs what stands in such a comment, or skips it, by version. Read as SQL it is safe for both, unless it holds
     * something that hides or moves the start of a statement.
     */
    private void enterExecutableComment() {
        doubtful |= inExecutableComment || end == 0 || isSymbol(';');
        inExecutableComment = true;
        metExecutableComment = true;
        position += at(position) == 'M' ? 2 : 1;
        while (isDigit(at(position))) {
            position++;
        }
        for (int i = position; !doubtful && i < sql.length() && !sql.startsWith("*/", i); i++) {
            doubtful = "'\"`#-/;".indexOf(sql.charAt(i)) >= 0;
        }
    }
}

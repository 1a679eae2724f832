package dev.cistern.internal.sql;

/** Cuts SQL into tokens in one pass, skipping comments and allocating nothing. */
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

    private final String sql;
    private final Syntax syntax;
    private final boolean backslashEscapes;
    private int position;
    private int start;
    private int end;
    private boolean inExecutableComment;
    private boolean doubtful;
    private Token token = Token.SYMBOL;

    SqlScanner(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.syntax = syntax;
        this.backslashEscapes = backslashEscapes;
    }

    /** Moves on. After the end, or something malformed, it stays there. */
    Token next() {
        if (token != Token.END && token != Token.MALFORMED) {
            token = skipBlanks() ? scan() : Token.MALFORMED;
        }
        return token;
    }

    Token token() {
        return token;
    }

    /** Whether the server may cut the text up differently, depending on its make or version. */
    boolean isDoubtful() {
        return doubtful;
    }

    int start() {
        return start;
    }

    int length() {
        return end - start;
    }

    /** The character at an offset from the token's start, or 0 outside the text. */
    char peek(int offset) {
        return at(start + offset);
    }

    boolean isSymbol(char symbol) {
        return token == Token.SYMBOL && sql.charAt(start) == symbol;
    }

    /** Whether the token is this keyword. */
    boolean is(String keyword) {
        return token == Token.WORD && spells(keyword);
    }

    /** Whether the token is this name, in quotes or not. */
    boolean names(String name) {
        return (token == Token.WORD || token == Token.QUOTED_NAME) && spells(name);
    }

    boolean isAny(String[] keywords) {
        for (String keyword : keywords) {
            if (is(keyword)) {
                return true;
            }
        }
        return false;
    }

    static boolean isWordPart(char c) {
        return (c >= 'a' && c <= 'z')
                || (c >= 'A' && c <= 'Z')
                || (c >= '0' && c <= '9')
                || c == '_'
                || c == '$'
                || (c > 127 && !isBlank(c));
    }

    private static boolean isBlank(char c) {
        return c <= ' ' || (c > 127 && (Character.isSpaceChar(c) || c == '\u0085' || c == '\uFEFF'));
    }

    private boolean spells(String word) {
        return end - start == word.length() && sql.regionMatches(true, start, word, 0, word.length());
    }

    private char at(int index) {
        return index >= 0 && index < sql.length() ? sql.charAt(index) : 0;
    }

    private Token scan() {
        start = position;
        end = position;
        if (position >= sql.length()) {
            return inExecutableComment ? Token.MALFORMED : Token.END;
        }
        char c = sql.charAt(position);
        if (c == '\'') {
            return quoted('\'', backslashEscapes, Token.STRING);
        } else if (c == '"') {
            return quoted('"', backslashEscapes && syntax != Syntax.POSTGRESQL, Token.QUOTED_NAME);
        } else if (c == '`' && syntax.quotesWithBackticks()) {
            return quoted('`', false, Token.QUOTED_NAME);
        } else if (c == '[' && syntax.quotesWithBrackets()) {
            return quoted(']', false, Token.QUOTED_NAME);
        } else if (c == '$' && syntax.hasDollarQuotes()) {
            return dollarQuoted();
        } else if (isWordPart(c)) {
            return word();
        }
        return symbol();
    }

    private Token symbol() {
        end = ++position;
        return Token.SYMBOL;
    }

    private Token word() {
        do {
            position++;
        } while (position < sql.length() && isWordPart(sql.charAt(position)));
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
        start = ++position;
        while (position < sql.length()) {
            char c = sql.charAt(position++);
            if (c == '\\' && escapes) {
                position++;
            } else if (c == close) {
                if (at(position) != close || (close == ']' && syntax == Syntax.SQLITE)) {
                    end = position - 1;
                    return kind;
                }
                position++;
            }
        }
        return Token.MALFORMED;
    }

    private Token dollarQuoted() {
        int tagEnd = position + 1;
        char first = at(tagEnd);
        while (syntax == Syntax.POSTGRESQL
                && (first < '0' || first > '9')
                && at(tagEnd) != '$'
                && isWordPart(at(tagEnd))) {
            tagEnd++;
        }
        return at(tagEnd) == '$' ? through(sql.substring(position, tagEnd + 1), tagEnd + 1) : symbol();
    }

    /** Linear even for a long tag: a tag has no dollar sign inside it, so partial matches cannot overlap. */
    private Token through(String terminator, int from) {
        int found = sql.indexOf(terminator, from);
        if (found < 0) {
            return Token.MALFORMED;
        }
        position = found + terminator.length();
        end = position;
        return Token.STRING;
    }

    /** False if a comment is never closed. */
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
            doubtful |= c == '\r' && !known && at(position + 1) != '\n';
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
        position += at(position) == 'M' ? 2 : 1;
        while (at(position) >= '0' && at(position) <= '9') {
            position++;
        }
        for (int i = position; !doubtful && i < sql.length() && !sql.startsWith("*/", i); i++) {
            doubtful = "'\"`#-/;".indexOf(sql.charAt(i)) >= 0;
        }
    }
}

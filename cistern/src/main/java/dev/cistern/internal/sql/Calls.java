package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.EnumSet;
import java.util.Set;

/**
 * Tells a call from a column, an alias or a table of the same name. In doubt it is a call. It follows a reader with a
 * scanner of its own, which moves only when a question is asked, so questions must come in the order of the text.
 */
final class Calls {
    /** After one of these words, a name with a parenthesis is a table or an alias, with its columns. */
    private static final Set<Keyword> BEFORE_TABLE = EnumSet.of(
            Keyword.INTO,
            Keyword.INSERT,
            Keyword.REPLACE,
            Keyword.IGNORE,
            Keyword.COPY,
            Keyword.TABLE,
            Keyword.VIEW,
            Keyword.INDEX,
            Keyword.EXISTS,
            Keyword.REFERENCES,
            Keyword.AS);

    private final SqlScanner scanner;
    private final Syntax syntax;

    /** A bit for each open parenthesis, the innermost lowest, which is set if a query begins there. */
    private long queries;

    // These fields describe what stands before the name in view and its qualifiers.

    private boolean opensStatement = true;
    private boolean namesTable;
    private boolean followsCall;
    private boolean isField;

    // These fields describe the statement so far.

    private boolean runsProcedure;
    private boolean makesIndex;

    Calls(SqlScanner atStartOfText, Syntax syntax) {
        this.scanner = atStartOfText;
        this.syntax = syntax;
        scanner.next();
    }

    /** Whether the name at this index is called as a function. */
    boolean isFunction(int index) {
        moveTo(index);
        if (scanner.peekNext() != '(') {
            // JDBC's {call f} needs no parentheses, and PostgreSQL takes (x).f for f(x).
            return followsCall || (isField && syntax == Syntax.POSTGRESQL);
        }
        return !namesTable && !makesIndex && !namesQuery();
    }

    /** Whether the name at this index may be run as one of SQL Server's procedures, which take no parentheses. */
    boolean isProcedure(int index) {
        return isFunction(index) || runsProcedure || opensStatement;
    }

    /** Whether the name at this index may be one of Oracle's packages, which other servers imitate. */
    boolean isPackage(int index) {
        moveTo(index);
        SqlScanner member = scanner.ahead();
        boolean needsNoParentheses = runsProcedure || syntax == Syntax.ORACLE || syntax == Syntax.GENERIC;
        return member.skip('.') && !namesTable && (needsNoParentheses || member.peekNext() == '(');
    }

    /** As in {@code WITH name (a, b) AS (...)}. */
    private boolean namesQuery() {
        SqlScanner ahead = scanner.ahead();
        do {
            ahead.next();
        } while (ahead.isSymbol(',') || ahead.token() == Token.QUOTED_NAME || isPlainName(ahead));
        if (!ahead.skip(')') || !ahead.skip(Keyword.AS)) {
            return false;
        }
        ahead.skip(Keyword.NOT);
        ahead.skip(Keyword.MATERIALIZED);
        return ahead.isSymbol('(');
    }

    private static boolean isPlainName(SqlScanner at) {
        return at.token() == Token.WORD && !at.isDigits() && !Keyword.VALUE_WORDS.contains(at.keyword());
    }

    private void moveTo(int index) {
        while (scanner.start() < index && !scanner.isOver()) {
            step();
        }
    }

    private void step() {
        Keyword word = scanner.keyword();
        char symbol = scanner.token() == Token.SYMBOL ? scanner.peek(0) : 0;
        boolean closesQuery = symbol == ')' && (queries & 1) != 0;
        scanner.next();
        if (symbol == '(') {
            queries = queries << 1 | (scanner.is(Keyword.SELECT) || scanner.is(Keyword.VALUES) ? 1 : 0);
        } else if (symbol == ')') {
            queries >>>= 1;
        }
        runsProcedure |= word == Keyword.CALL || word == Keyword.EXEC || word == Keyword.EXECUTE;
        runsProcedure &= symbol != ';';
        makesIndex |= word == Keyword.CREATE && (scanner.is(Keyword.INDEX) || scanner.is(Keyword.UNIQUE));
        makesIndex &= symbol != ';';
        if (scanner.isSymbol('.')) {
            isField = symbol == ')';
        } else if (symbol != '.') {
            opensStatement = symbol == ';';
            namesTable = closesQuery || BEFORE_TABLE.contains(word);
            followsCall = word == Keyword.CALL;
            isField = false;
        }
    }
}

package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the {@link Footprint} of one text. A name counts as a function only in the databases that have it. */
final class FootprintReader {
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

    private static final Set<Keyword> SELECTING_VERBS = EnumSet.of(
            Keyword.SELECT, Keyword.WITH, Keyword.VALUES, Keyword.TABLE, Keyword.SHOW, Keyword.CALL, Keyword.EXECUTE);

    private final Syntax syntax;
    private final SqlScanner scanner;
    private boolean writes;
    private boolean generates;
    private boolean asksKey;
    private boolean asksPrevious;
    private boolean several;
    private boolean onlyPrepares = true;

    /** Whether the statement in view has an insert, up to the point that has been read to. */
    private boolean inserts;

    private boolean mayAddNoRow;
    private boolean drawsByName;
    private int diagnostics;

    /** Whether the text has begun to define a MySQL routine, whose statements are stored and not run. */
    private boolean inRoutineBody;

    /** Whether this text has itself generated a key by the point that has been read to. */
    private boolean generatedEarlier;

    /** The word before the dot, if the token follows a dot. It is null for a token that follows none. */
    private @Nullable Keyword qualifier;

    private int locksTaken;
    private int locksReleased;
    private boolean locksTables;
    private boolean unlocksTables;
    private boolean selectsLockCall;
    private @Nullable String lockName;

    FootprintReader(String sql, Syntax syntax, boolean backslashEscapes) {
        this.syntax = syntax;
        this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
    }

    Footprint read() {
        for (int statements = 0; !scanner.isOver(); ) {
            do {
                scanner.next();
            } while (scanner.token() == Token.SYMBOL);
            if (!scanner.isOver()) {
                readStatement(statements++ > 0);
                generatedEarlier = generates;
            }
        }
        boolean answers = selectsLockCall && locksTaken + locksReleased == 1 && !several;
        LockCalls locks = locksTaken + locksReleased == 0 && !locksTables && !unlocksTables
                ? LockCalls.NONE
                : new LockCalls(
                        locksTaken,
                        locksReleased,
                        locksTables,
                        unlocksTables,
                        answers,
                        locksTaken + locksReleased == 1 ? lockName : null);
        return new Footprint(
                writes,
                generates,
                asksKey,
                asksPrevious,
                several,
                onlyPrepares,
                inserts && !several && !drawsByName,
                mayAddNoRow,
                syntax == Syntax.MYSQL ? diagnostics : 0,
                locks);
    }

    private void readStatement(boolean followsAnother) {
        Keyword verb = scanner.keyword();
        Keyword first = scanner.spelling();
        boolean defines = verb == Keyword.CREATE || verb == Keyword.ALTER;
        // These name a function without calling it.
        boolean onlyNames = defines || verb == Keyword.DROP || verb == Keyword.GRANT || verb == Keyword.REVOKE;
        writes |= !QUERY_VERBS.contains(verb) && !StatementStart.isForeignQueryVerb(scanner, syntax);
        generates |= verb == Keyword.REPLACE || verb == Keyword.COPY || verb == Keyword.LOAD;
        // The text of a block is a string, which may hold anything.
        generates |= syntax == Syntax.POSTGRESQL && first == Keyword.DO;
        several |= followsAnother || verb == Keyword.CALL || verb == Keyword.EXEC || verb == Keyword.EXECUTE;
        onlyPrepares &= verb == Keyword.SET || verb == Keyword.CREATE;
        Keyword previous = Keyword.NONE;
        qualifier = null;
        boolean inTarget = false;
        boolean namesTable = false;
        boolean changesRows =
                verb == Keyword.INSERT || verb == Keyword.REPLACE || verb == Keyword.UPDATE || verb == Keyword.DELETE;
        inserts = verb == Keyword.REPLACE;
        int asks = 0;
        int leaves = changesRows ? Diagnostics.USES_TABLE : 0;
        leaves |= verb == Keyword.LOAD ? Diagnostics.USES_TABLE | Diagnostics.LOADS : 0;
        int depth = 0;
        for (int place = 0; !scanner.atStatementEnd(); scanner.next(), place++) {
            Keyword word = scanner.spelling();
            if (!onlyNames) {
                readInsertWord(previous);
                generates |= GENERATING_VERBS.contains(scanner.keyword());
                writes |= generates
                        || scanner.is(Keyword.DELETE)
                        || (scanner.is(Keyword.UPDATE) && previous != Keyword.FOR && previous != Keyword.KEY);
            }
            // A table's name may be qualified, and the list of its columns looks like a call's arguments.
            inTarget = previous == Keyword.INTO
                    || (place == 1 && (verb == Keyword.INSERT || verb == Keyword.REPLACE || verb == Keyword.COPY))
                    || (inTarget && (scanner.isSymbol('.') || qualifier != null));
            if (!onlyNames && word != Keyword.NONE && !inTarget) {
                readKeyName(word, previous);
                asks |= answersAskedBy(word, verb, verb == Keyword.SHOW && !namesTable);
                boolean lockCall = readLockName(word, previous, first);
                selectsLockCall |= lockCall && verb == Keyword.SELECT && place == 1;
            }
            depth += scanner.isSymbol('(') ? 1 : scanner.isSymbol(')') ? -1 : 0;
            if (word == Keyword.SQL_CALC_FOUND_ROWS) {
                leaves |= Diagnostics.COUNTS_ROWS | Diagnostics.SELECTS;
            } else if (changesRows && scanner.is(Keyword.SELECT)) {
                leaves |= Diagnostics.SELECTS;
            } else if (previous == Keyword.FROM && verb == Keyword.SELECT && depth == 0 && word != Keyword.DUAL) {
                leaves |= scanner.token() == Token.SYMBOL ? 0 : Diagnostics.USES_TABLE;
            }
            inRoutineBody |= defines && syntax == Syntax.MYSQL && scanner.is(Keyword.BEGIN);
            // SHOW COUNT(*) WARNINGS names no table, and SHOW COLUMNS FROM warnings does.
            namesTable = place > 0 && !scanner.isSymbol(')');
            qualifier = scanner.isSymbol('.') ? previous : null;
            previous = word;
        }
        if (!inRoutineBody) {
            boolean selects = SELECTING_VERBS.contains(verb) && !(verb == Keyword.SHOW && asks != 0);
            noteDiagnostics(asks, leaves | (selects ? Diagnostics.SELECTS : 0), followsAnother);
        }
    }

    /** A question does not count if an earlier statement of this text has left its answer. */
    private void noteDiagnostics(int asks, int leaves, boolean followsAnother) {
        asksPrevious |= !followsAnother && asks != 0;
        int answered = (followsAnother ? Diagnostics.ROW_COUNT : 0)
                | ((diagnostics & Diagnostics.SELECTS) != 0 ? Diagnostics.FOUND_ROWS : 0)
                | ((diagnostics & Diagnostics.USES_TABLE) != 0 ? Diagnostics.WARNINGS : 0);
        diagnostics |= (asks & ~answered) | leaves;
    }

    private void readInsertWord(Keyword previous) {
        boolean updatesDuplicate = scanner.is(Keyword.UPDATE) && previous == Keyword.KEY;
        mayAddNoRow |= inserts && (scanner.is(Keyword.IGNORE) || scanner.is(Keyword.SELECT) || updatesDuplicate);
        inserts |= scanner.is(Keyword.INSERT) && scanner.peekNext() != '(';
    }

    private void readKeyName(Keyword word, Keyword previous) {
        boolean setsKey = word == Keyword.LAST_INSERT_ID && isCall() && !isEmptyCall();
        if ((word == Keyword.NEXTVAL && (isCall() || qualifier != null || precedesSequence()))
                || (word == Keyword.SETVAL && isCall())
                || setsKey
                || (word == Keyword.VALUE && previous == Keyword.NEXT && precedesSequence())) {
            writes = true;
            generates = true;
            generatedEarlier = true;
            drawsByName = true;
        } else if (asksForKey(word, previous)) {
            asksKey |= !generatedEarlier && !inRoutineBody;
        }
        // The count that it leaves is there to be asked for, as a generated key is.
        writes |= word == Keyword.SQL_CALC_FOUND_ROWS;
    }

    private boolean asksForKey(Keyword word, Keyword previous) {
        return switch (word) {
            case CURRVAL -> isCall() || (qualifier != null && isOneOf(Syntax.ORACLE, Syntax.H2));
            case LASTVAL -> isCall();
            case VALUE -> (previous == Keyword.CURRENT || previous == Keyword.PREVIOUS) && precedesSequence();
            case PREVVAL -> syntax == Syntax.GENERIC && precedesSequence();
            case CURRENT_IDENTITY_VALUE -> syntax == Syntax.GENERIC && isEmptyCall();
            case LAST_INSERT_ID, INSERT_ID -> isOneOf(Syntax.MYSQL, Syntax.H2) && (isVariable() || isEmptyCall());
            case IDENTITY -> isVariable() || ((syntax == Syntax.H2 || syntax == Syntax.GENERIC) && isEmptyCall());
            case SCOPE_IDENTITY -> isOneOf(Syntax.SQL_SERVER, Syntax.H2) && isEmptyCall();
            case LAST_INSERT_ROWID, IDENTITY_VAL_LOCAL -> isEmptyCall();
            default -> false;
        };
    }

    /** The {@link Diagnostics} answers that the word asks for. */
    private int answersAskedBy(Keyword word, Keyword verb, boolean shown) {
        return switch (word) {
            case FOUND_ROWS -> syntax != Syntax.POSTGRESQL && isEmptyCall() ? Diagnostics.FOUND_ROWS : 0;
            case ROW_COUNT, CHANGES -> {
                // GET DIAGNOSTICS names it as an item, which never stands before an equals sign.
                boolean asks = verb == Keyword.GET ? scanner.peekNext() != '=' : isEmptyCall();
                yield syntax != Syntax.POSTGRESQL && asks ? Diagnostics.ROW_COUNT : 0;
            }
            case ROWCOUNT -> isVariable() ? Diagnostics.ROW_COUNT : 0;
            case WARNING_COUNT, ERROR_COUNT -> isVariable() ? Diagnostics.WARNINGS : 0;
            case WARNINGS, ERRORS -> shown ? Diagnostics.WARNINGS : 0;
            case DIAGNOSTICS -> syntax == Syntax.MYSQL && verb == Keyword.GET ? Diagnostics.WARNINGS : 0;
            default -> 0;
        };
    }

    /** Says whether the word is a call that takes or releases one lock. */
    private boolean readLockName(Keyword word, Keyword previous, Keyword first) {
        boolean mysql = syntax == Syntax.MYSQL;
        int before = locksTaken + locksReleased;
        switch (word) {
            case PG_ADVISORY_LOCK, PG_ADVISORY_LOCK_SHARED, PG_TRY_ADVISORY_LOCK, PG_TRY_ADVISORY_LOCK_SHARED ->
                locksTaken += isCall() ? 1 : 0;
            case PG_ADVISORY_UNLOCK, PG_ADVISORY_UNLOCK_SHARED -> locksReleased += isCall() ? 1 : 0;
            case GET_LOCK -> locksTaken += mysql && isCall() ? 1 : 0;
            case RELEASE_LOCK -> locksReleased += mysql && isCall() ? 1 : 0;
            case RELEASE_ALL_LOCKS, PG_ADVISORY_UNLOCK_ALL ->
                locksReleased = isFunction() ? LockCalls.ALL : locksReleased;
            // Unless its owner is the session, such a lock ends with the transaction.
            case SP_GETAPPLOCK -> locksTaken += isProcedure() && namesSessionAsOwner() ? 1 : 0;
            case SP_RELEASEAPPLOCK -> locksReleased += isProcedure() ? 1 : 0;
            case REQUEST -> locksTaken += syntax == Syntax.ORACLE && qualifier == Keyword.DBMS_LOCK ? 1 : 0;
            case RELEASE -> locksReleased += syntax == Syntax.ORACLE && qualifier == Keyword.DBMS_LOCK ? 1 : 0;
            case LOCK ->
                locksTables |= mysql && (first == Keyword.FLUSH || (first == Keyword.LOCK && previous == Keyword.NONE));
            case UNLOCK -> {
                unlocksTables |= mysql && first == Keyword.UNLOCK;
                locksTables &= !unlocksTables;
            }
            default -> {}
        }
        boolean found = locksTaken + locksReleased == before + 1;
        if (found) {
            lockName = before == 0 && syntax == Syntax.MYSQL ? firstArgumentIfLiteral() : null;
        }
        return found;
    }

    private @Nullable String firstArgumentIfLiteral() {
        SqlScanner ahead = scanner.ahead();
        boolean literal = ahead.skip('(') && ahead.token() == Token.STRING;
        return literal && (ahead.peekNext() == ',' || ahead.peekNext() == ')') ? ahead.content() : null;
    }

    /** The owner may be given through a variable, so a string anywhere in the text counts. */
    private boolean namesSessionAsOwner() {
        SqlScanner strings = scanner.startingAt(0);
        while (!strings.isOver()) {
            if (strings.next() == Token.STRING && strings.content().equalsIgnoreCase("session")) {
                return true;
            }
        }
        return false;
    }

    /** An unknown database may have the functions of any other. */
    private boolean isOneOf(Syntax one, Syntax other) {
        return syntax == one || syntax == other || syntax == Syntax.GENERIC;
    }

    private boolean isVariable() {
        // The scope of @@session.name stands between the two signs and the name.
        int before = qualifier == Keyword.SESSION || qualifier == Keyword.LOCAL
                ? qualifier.name().length() + 1
                : 0;
        return scanner.peek(-before - 1) == '@' && scanner.peek(-before - 2) == '@';
    }

    private boolean precedesSequence() {
        SqlScanner ahead = scanner.ahead();
        return ahead.skip(Keyword.FOR) && !ahead.is(Keyword.UPDATE);
    }

    private boolean isCall() {
        return scanner.peekNext() == '(' && isFunction();
    }

    private boolean isFunction() {
        return scanner.calls().isFunction(scanner.start());
    }

    private boolean isProcedure() {
        return scanner.calls().isProcedure(scanner.start());
    }

    private boolean isEmptyCall() {
        return isCall() && scanner.ahead().peekNext() == ')';
    }
}

package dev.cistern.internal.sql;

import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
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

    /** The words that {@link #word} knows, by their length. */
    private static final List<List<String>> WORDS = byLength("""
            for key into next value current previous nextval setval currval lastval last_insert_id insert_id identity
            scope_identity last_insert_rowid identity_val_local found_rows row_count rowcount changes warning_count
            error_count warnings errors sql_calc_found_rows lock unlock flush get_lock release_lock release_all_locks
            pg_advisory_lock pg_advisory_lock_shared pg_try_advisory_lock pg_try_advisory_lock_shared
            pg_advisory_unlock pg_advisory_unlock_shared pg_advisory_unlock_all sp_getapplock sp_releaseapplock
            do request release""");

    private final String sql;
    private final Syntax syntax;
    private final SqlScanner scanner;
    private boolean writes;
    private boolean generates;
    private boolean asksKey;
    private boolean asksPrevious;
    private boolean several;
    private boolean onlyPrepares = true;

    /** Whether this text has itself generated a key by the point that has been read to. */
    private boolean generatedEarlier;

    private int locksTaken;
    private int locksReleased;
    private boolean locksTables;
    private boolean unlocksTables;
    private boolean selectsLockCall;
    private @Nullable String lockName;

    FootprintReader(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.syntax = syntax;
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
        return new Footprint(writes, generates, asksKey, asksPrevious, several, onlyPrepares, locks);
    }

    private void readStatement(boolean followsAnother) {
        Keyword verb = scanner.keyword();
        String first = word();
        boolean defines = verb == Keyword.CREATE || verb == Keyword.ALTER;
        // These name a function without calling it.
        boolean onlyNames = defines || verb == Keyword.DROP || verb == Keyword.GRANT || verb == Keyword.REVOKE;
        writes |= !QUERY_VERBS.contains(verb) && !Opening.isForeignQueryVerb(scanner, syntax);
        generates |= verb == Keyword.REPLACE || verb == Keyword.COPY || verb == Keyword.LOAD;
        // The text of a block is a string, which may hold anything.
        generates |= syntax == Syntax.POSTGRESQL && first.equals("do");
        several |= followsAnother || verb == Keyword.CALL || verb == Keyword.EXEC || verb == Keyword.EXECUTE;
        onlyPrepares &= verb == Keyword.SET || verb == Keyword.CREATE;
        String previous = "";
        for (int place = 0; !scanner.atStatementEnd(); scanner.next(), place++) {
            String word = word();
            if (!onlyNames) {
                generates |= GENERATING_VERBS.contains(scanner.keyword());
                writes |= generates
                        || scanner.is(Keyword.DELETE)
                        || (scanner.is(Keyword.UPDATE) && !previous.equals("for") && !previous.equals("key"));
            }
            if (!onlyNames && !word.isEmpty() && !previous.equals("into")) {
                readKeyName(word, previous);
                asksPrevious |= !followsAnother && isAboutPrevious(word, verb);
                boolean lockCall = readLockName(word, previous, first);
                selectsLockCall |= lockCall && verb == Keyword.SELECT && place == 1;
            }
            previous = word;
        }
    }

    private void readKeyName(String word, String previous) {
        boolean setsKey = word.equals("last_insert_id") && isCall() && !isEmptyCall();
        if (word.equals("nextval")
                || word.equals("setval")
                || setsKey
                || (word.equals("value") && previous.equals("next"))) {
            writes = true;
            generates = true;
            generatedEarlier = true;
        } else if (asksForKey(word, previous)) {
            asksKey |= !generatedEarlier;
        }
        // The count that it leaves is there to be asked for, as a generated key is.
        writes |= word.equals("sql_calc_found_rows");
    }

    private boolean asksForKey(String word, String previous) {
        return switch (word) {
            case "currval" -> isCall() || (scanner.peek(-1) == '.' && isOneOf(Syntax.ORACLE, Syntax.H2));
            case "lastval" -> isCall();
            case "value" -> (previous.equals("current") || previous.equals("previous")) && isFollowedByFor();
            case "last_insert_id", "insert_id" -> isOneOf(Syntax.MYSQL, Syntax.H2) && (isVariable() || isEmptyCall());
            case "identity" -> isVariable() || ((syntax == Syntax.H2 || syntax == Syntax.GENERIC) && isEmptyCall());
            case "scope_identity" -> isOneOf(Syntax.SQL_SERVER, Syntax.H2) && isEmptyCall();
            case "last_insert_rowid", "identity_val_local" -> isEmptyCall();
            default -> false;
        };
    }

    private boolean isAboutPrevious(String word, Keyword verb) {
        return switch (word) {
            case "found_rows", "row_count", "changes" -> syntax != Syntax.POSTGRESQL && isEmptyCall();
            case "rowcount", "warning_count", "error_count" -> isVariable();
            case "warnings", "errors" -> verb == Keyword.SHOW;
            default -> false;
        };
    }

    /** Says whether the word is a call that takes or releases one lock. */
    private boolean readLockName(String word, String previous, String first) {
        boolean mysql = syntax == Syntax.MYSQL;
        int before = locksTaken + locksReleased;
        switch (word) {
            case "pg_advisory_lock", "pg_advisory_lock_shared", "pg_try_advisory_lock", "pg_try_advisory_lock_shared" ->
                locksTaken += isCall() ? 1 : 0;
            case "pg_advisory_unlock", "pg_advisory_unlock_shared" -> locksReleased += isCall() ? 1 : 0;
            case "get_lock" -> locksTaken += mysql && isCall() ? 1 : 0;
            case "release_lock" -> locksReleased += mysql && isCall() ? 1 : 0;
            case "release_all_locks", "pg_advisory_unlock_all" -> locksReleased = LockCalls.ALL;
            // Unless its owner is the session, such a lock ends with the transaction.
            case "sp_getapplock" -> locksTaken += namesSessionAsOwner() ? 1 : 0;
            case "sp_releaseapplock" -> locksReleased++;
            case "request" -> locksTaken += syntax == Syntax.ORACLE && afterLockPackage() ? 1 : 0;
            case "release" -> locksReleased += syntax == Syntax.ORACLE && afterLockPackage() ? 1 : 0;
            case "lock" ->
                locksTables |= mysql && (first.equals("flush") || (first.equals("lock") && previous.isEmpty()));
            case "unlock" -> {
                unlocksTables |= mysql && first.equals("unlock");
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
        SqlScanner ahead = new SqlScanner(sql.substring(scanner.position()), syntax, false);
        ahead.next();
        if (!ahead.skip('(') || ahead.token() != SqlScanner.Token.STRING) {
            return null;
        }
        String name = sql.substring(scanner.position() + ahead.start(), scanner.position() + ahead.position() - 1);
        return ahead.peekNext() == ',' || ahead.peekNext() == ')' ? name : null;
    }

    private boolean namesSessionAsOwner() {
        SqlScanner strings = new SqlScanner(sql, syntax, false);
        while (!strings.isOver()) {
            if (strings.next() == SqlScanner.Token.STRING
                    && sql.regionMatches(true, strings.start(), "session'", 0, 8)) {
                return true;
            }
        }
        return false;
    }

    private boolean afterLockPackage() {
        String prefix = "dbms_lock.";
        return sql.regionMatches(true, scanner.start() - prefix.length(), prefix, 0, prefix.length());
    }

    /** An unknown database may have any of them. */
    private boolean isOneOf(Syntax one, Syntax other) {
        return syntax == one || syntax == other || syntax == Syntax.GENERIC;
    }

    private boolean isVariable() {
        return scanner.peek(-1) == '@' && scanner.peek(-2) == '@';
    }

    private boolean isCall() {
        return scanner.peekNext() == '(';
    }

    private boolean isFollowedByFor() {
        return scanner.peekNext() != 0 && sql.regionMatches(true, scanner.position(), "for", 0, "for".length());
    }

    private boolean isEmptyCall() {
        if (!isCall()) {
            return false;
        }
        int index = scanner.position() + 1;
        while (index < sql.length() && sql.charAt(index) <= ' ') {
            index++;
        }
        return sql.startsWith(")", index);
    }

    /** The token in lower case if it is one of {@link #WORDS}, and otherwise an empty string. It allocates nothing. */
    private String word() {
        boolean quoted = scanner.token() == SqlScanner.Token.QUOTED_NAME;
        int length = scanner.position() - scanner.start() - (quoted ? 1 : 0);
        if ((quoted || scanner.token() == SqlScanner.Token.WORD) && length < WORDS.size()) {
            List<String> candidates = WORDS.get(length);
            for (int i = 0; i < candidates.size(); i++) {
                if (scanner.nameStartsWith(candidates.get(i))) {
                    return candidates.get(i);
                }
            }
        }
        return "";
    }

    private static List<List<String>> byLength(String words) {
        List<List<String>> lists = new ArrayList<>();
        for (String word : words.replace('\n', ' ').split(" ", -1)) {
            while (lists.size() <= word.length()) {
                lists.add(new ArrayList<>());
            }
            lists.get(word.length()).add(word);
        }
        return lists;
    }
}

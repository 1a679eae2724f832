package dev.cistern.internal.sql;

import java.util.Set;

/** Finds the statements that commit or roll back a whole transaction. */
public final class Completions {
    /** The words that may follow {@code COMMIT} or {@code ROLLBACK}. Any other names a savepoint or another transaction. */
    private static final Set<String> OPTIONS = Set.of("work", "transaction", "tran", "and", "no", "chain", "release");

    private Completions() {}

    public static boolean anyIn(String sql, Syntax syntax) {
        return Words.readings(sql, syntax).stream().anyMatch(Completions::anyIn);
    }

    private static boolean anyIn(Words words) {
        boolean inRoutineBody = false;
        while (words.next()) {
            inRoutineBody |= words.follows("begin") && words.is("atomic") && !words.precedes("end");
            if (!words.opensStatement()) {
                continue;
            }
            if (inRoutineBody && words.is("end")) {
                inRoutineBody = false;
            } else if (isSynonym(words) || isCommitOrRollback(words)) {
                return true;
            }
        }
        return false;
    }

    /** These are PostgreSQL's other verbs. Elsewhere they count only as a text's first word, since END closes blocks. */
    private static boolean isSynonym(Words words) {
        return (words.syntax == Syntax.POSTGRESQL || words.follows(Words.NOTHING))
                && (words.is("end") || words.is("abort") || (words.is("prepare") && words.precedes("transaction")));
    }

    private static boolean isCommitOrRollback(Words words) {
        if (!words.is("commit") && !words.is("rollback")) {
            return false;
        }
        while (OPTIONS.contains(words.after)) {
            words.next();
        }
        return words.precedesStatementEnd();
    }
}

package dev.cistern.internal.sql;

import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Reads a PostgreSQL text more closely than {@link SqlClassifier}, for decisions where a guess would do harm. */
public final class PostgresScope {
    private static final Set<String> DEFINING_VERBS = Set.of("alter", "create", "drop", "do");

    /** The kinds of object that give a query's result its columns, or decide which object a name stands for. */
    private static final Set<String> SHAPING =
            Set.of("table", "view", "function", "routine", "type", "domain", "schema", "extension");

    /** The words that may stand between the verb and the kind of a lasting object. */
    private static final Set<String> QUALIFIERS =
            Set.of("or", "replace", "unlogged", "foreign", "materialized", "recursive");

    /** What {@code ALTER} may add or drop besides a column. */
    private static final Set<String> NOT_COLUMNS =
            Set.of("constraint", "check", "primary", "unique", "foreign", "exclude", "default", "not");

    private PostgresScope() {}

    /**
     * Whether the text leaves something in the session once its transaction has ended. A block, a cursor or a temporary
     * table does so only if its words show it.
     */
    public static boolean outlivesTransaction(String sql) {
        for (String statement : SqlClassifier.split(sql, Syntax.POSTGRESQL)) {
            if (SqlClassifier.classify(statement, Syntax.POSTGRESQL) == Effect.SESSION && !staysInside(statement)) {
                return true;
            }
        }
        return false;
    }

    /** Whether the text may change the columns that some prepared query returns. Temporary objects do not count. */
    public static boolean mayReshapeResults(String sql) {
        return (sql.indexOf(';') >= 0 || DEFINING_VERBS.contains(atFirstWord(sql).word))
                && Words.anyMatch(sql, Syntax.POSTGRESQL, PostgresScope::reshapes);
    }

    private static boolean staysInside(String statement) {
        Words words = atFirstWord(statement);
        boolean mayStay = words.is("do")
                || words.is("declare")
                || (words.is("create")
                        && Words.anyMatch(statement, Syntax.POSTGRESQL, at -> at.is("drop") && at.follows("commit")));
        return mayStay && !Outline.of(statement, Syntax.POSTGRESQL).runs.traits.contains(Trait.CHANGES_SESSION);
    }

    /**
     * What one DDL statement means for prepared queries if it stands in a routine. A trigger may run with every insert
     * and seldom reach its DDL, so less counts here than in a text that is sure to run.
     *
     * @param changesColumns whether {@link #changesColumns} held at one of its words
     */
    static @Nullable Trait traitOf(String verb, String kind, boolean changesColumns) {
        if (!SHAPING.contains(kind)) {
            return null;
        }
        return switch (verb) {
            case "create" -> changesColumns && kind.equals("view") ? Trait.OUTDATES_PLANS : Trait.CREATES_OBJECT;
            case "drop" -> reshapes(verb, kind) ? Trait.OUTDATES_PLANS : Trait.DROPS_OBJECT;
            default -> changesColumns ? Trait.OUTDATES_PLANS : null;
        };
    }

    /** Whether the word in view, which is in DDL after its verb, changes an object's columns or its name. */
    static boolean changesColumns(Words words) {
        return switch (words.word) {
            case "add", "drop" -> !NOT_COLUMNS.contains(words.after);
            case "type", "update" -> !words.follows("alter") && !words.follows("on");
            case "replace" -> words.follows("or");
            case "schema" -> words.follows("set");
            default -> words.is("rename");
        };
    }

    /** A dropped table makes a query fail for good reason. What matters is the creation that follows it. */
    private static boolean reshapes(String verb, String kind) {
        return switch (verb) {
            case "create", "alter" -> SHAPING.contains(kind);
            // These may take columns from other tables with them.
            case "drop" -> kind.equals("type") || kind.equals("domain") || kind.equals("extension");
            default -> false;
        };
    }

    private static boolean reshapes(Words words) {
        String verb = words.word;
        if (!DEFINING_VERBS.contains(verb)) {
            return false;
        }
        while (QUALIFIERS.contains(words.after)) {
            words.next();
        }
        return reshapes(verb, words.after);
    }

    private static Words atFirstWord(String sql) {
        Words words = new Words(sql, Syntax.POSTGRESQL, false);
        words.next();
        return words;
    }
}

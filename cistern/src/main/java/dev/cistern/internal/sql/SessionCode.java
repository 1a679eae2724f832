package dev.cistern.internal.sql;

import dev.cistern.internal.sql.Reference.Use;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/**
 * Finds what procedural code does to the session by itself. Unlike {@link StatementRest}, it cannot take every unknown
 * statement or mention of a variable for a change: routines are full of both.
 */
final class SessionCode {
    private static final Set<String> POSTGRESQL_VERBS = Set.of("reset", "listen", "load", "discard", "prepare");
    private static final Set<String> AWAITING_VERBS = Set.of("notify", "lock");
    private static final Set<String> MYSQL_VERBS = Set.of("prepare", "handler", "lock", "flush");

    /** These show that the word before them was a column in a CASE, and not the verb of a statement. */
    private static final Set<String> AFTER_VALUE = Set.of("end", "else", "when", "and", "or", "is");

    private static final Set<String> SCOPES = Set.of("session", "local", "names", "role", "character", "charset");

    private static final Set<String> AWAITING_FUNCTIONS =
            Set.of("pg_notify", "pg_logical_emit_message", "pg_export_snapshot", "lowrite");

    private static final Set<String> TRUE_STRINGS = Set.of("t", "tr", "tru", "true", "y", "ye", "yes", "on", "1");
    private static final Set<String> BEFORE_PARAMETER = Set.of("(", ",", "in", "out", "inout");

    /** After {@code END}, these show that what ends is not a block. */
    private static final Set<String> CONTROL_FLOW = Set.of("if", "case", "loop", "while", "repeat", "for");

    private final Words words;
    private final Redirections redirections;

    /** MySQL's parameters and local variables in scope, each with the number of blocks around its declaration. */
    private final Map<String, Integer> locals = new HashMap<>();

    private int blocks;
    private int depth;

    /** The depth of the arguments of the outermost open {@code set_config}, or 0. */
    private int setConfigDepth;

    private boolean lastArgumentIsTrue;

    /** Between PL/pgSQL's DECLARE and BEGIN, where each statement begins with a variable's name. */
    private boolean inDeclarations;

    private boolean inParameters;

    /** Among the names at the start of MySQL's DECLARE, before their type and their default. */
    private boolean declaring;

    private boolean assigning;
    private boolean fillingVariables;
    private boolean makesTemporary;

    SessionCode(Words words) {
        this.words = words;
        this.redirections = new Redirections(words);
    }

    /** The next parentheses hold a routine's parameters. */
    void beginParameters() {
        inParameters = true;
    }

    /**
     * Looks at the word in view.
     *
     * @param opens whether a statement may begin with it
     * @param inStatement whether it is part of a statement that has a {@code SET} clause of its own
     */
    void look(Reach reach, boolean opens, boolean inStatement) {
        depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
        if (words.isCall()) {
            call(reach);
        }
        makesTemporary |= isTemporary(words);
        if (locksRows() || (opens && isVerb(AWAITING_VERBS))) {
            reach.traits.add(Trait.AWAITS_COMMIT);
        }
        if (words.syntax == Syntax.MYSQL) {
            lookAtMySql(reach, opens, inStatement);
        } else {
            lookAtPostgres(reach, opens);
        }
    }

    void endStatement(Reach reach) {
        changesIf(makesTemporary || setConfigDepth > 0, reach);
        depth = 0;
        setConfigDepth = 0;
        inParameters = false;
        declaring = false;
        assigning = false;
        fillingVariables = false;
        makesTemporary = false;
    }

    /** Whether the word in view makes the object of a {@code CREATE} temporary. */
    static boolean isTemporary(Words words) {
        return (words.is("temp") || words.is("temporary"))
                && (words.follows("create")
                        || words.follows("replace")
                        || words.follows("local")
                        || words.follows("global")
                        || (words.follows("into") && words.precedes("table")));
    }

    /** Whether PostgreSQL reads this string as the boolean true. */
    static boolean isTrue(String text) {
        return TRUE_STRINGS.contains(text.trim().toLowerCase(Locale.ROOT));
    }

    private boolean locksRows() {
        return (words.is("update") || words.is("share"))
                && (words.follows("for") || words.follows("key") || words.follows("in"));
    }

    private static boolean awaitsCommit(String function) {
        return function.contains("advisory_xact_lock")
                || function.startsWith("lo_")
                || AWAITING_FUNCTIONS.contains(function);
    }

    private void call(Reach reach) {
        if (awaitsCommit(words.name)) {
            reach.traits.add(Trait.AWAITS_COMMIT);
        }
        switch (words.name) {
            case "pg_advisory_lock",
                    "pg_advisory_lock_shared",
                    "pg_try_advisory_lock",
                    "pg_try_advisory_lock_shared",
                    "get_lock" -> {
                reach.traits.add(Trait.TAKES_LOCK);
                reach.traits.add(Trait.CHANGES_SESSION);
            }
            case "pg_advisory_unlock",
                    "pg_advisory_unlock_shared",
                    "pg_advisory_unlock_all",
                    "release_lock",
                    "release_all_locks" -> reach.traits.add(Trait.RELEASES_LOCK);
            case "setseed", "set_limit", "dblink_connect", "dblink_connect_u" -> changesIf(true, reach);
            case "nextval", "setval" -> reach.traits.add(Trait.DRAWS_KEY);
            case "set_config" -> {
                changesIf(setConfigDepth > 0, reach);
                setConfigDepth = words.syntax == Syntax.POSTGRESQL && !words.follows("function") ? depth + 1 : 0;
                lastArgumentIsTrue = false;
            }
            default -> {}
        }
    }

    private void lookAtPostgres(Reach reach, boolean opens) {
        if (setConfigDepth > 0 && words.is(")") && depth < setConfigDepth) {
            changesIf(!lastArgumentIsTrue, reach);
            setConfigDepth = 0;
        } else if (setConfigDepth > 0 && !words.is(":") && !(words.follows(":") && words.name.startsWith("bool"))) {
            lastArgumentIsTrue = (words.follows(",") || words.follows(">"))
                    && (words.is("true") || (words.is(Words.STRING) && isTrue(words.text())));
        }
        if (words.is("drop") && words.follows("commit")) {
            makesTemporary = false;
        }
        makesTemporary |= words.qualifier.equals("pg_temp") && (words.follows("table") || words.follows("exists"));
        boolean scoped = words.precedes("local") || words.precedes("constraints") || words.precedes("transaction");
        changesIf(opens && words.is("set") && words.precedesName() && !scoped, reach);
        inDeclarations = (opens && words.is("declare")) || (inDeclarations && !words.is("begin"));
        boolean command = opens && !inDeclarations && isVerb(POSTGRESQL_VERBS);
        boolean updatesSettings = words.name.equals("pg_settings") && words.follows("update");
        changesIf(command || updatesSettings, reach);
        if (redirections.look(opens && !inDeclarations)
                || makesTemporary
                || updatesSettings
                || (command && (words.is("discard") || words.is("prepare")))) {
            reach.traits.add(Trait.REDIRECTS_NAMES);
        }
        changesIf(words.is("hold") && words.follows("with"), reach);
    }

    private void lookAtMySql(Reach reach, boolean opens, boolean inStatement) {
        changesIf(opens && isVerb(MYSQL_VERBS), reach);
        if (words.is("set") && !inStatement && !words.follows("character") && !words.precedes("(")) {
            assigning = !words.precedes("statement") && !words.precedes("transaction");
        } else if (assigning && depth == 0 && (words.follows("set") || words.follows(","))) {
            assignment(reach);
        }
        followLocals();
        fillingVariables = (words.is("into") && !inStatement)
                || words.is("call")
                || words.is("diagnostics")
                || (fillingVariables && !words.is("from"));
        boolean userVariable = words.is("@") && !words.follows("@") && !words.precedes("@");
        changesIf(fillingVariables && userVariable, reach);
        changesIf(words.follows("@") && words.precedes(":"), reach);
        if (words.is("value") && words.follows("next")) {
            reach.traits.add(Trait.DRAWS_KEY);
        }
    }

    /** A local variable hides the system variable of its name, but only within its block. */
    private void followLocals() {
        boolean declared = declaring && !words.precedes("cursor") && !words.precedes("condition");
        if (declared || (inParameters && depth == 1 && BEFORE_PARAMETER.contains(words.before))) {
            locals.putIfAbsent(words.name, blocks);
        }
        declaring = words.is("declare") || (declaring && (words.is(",") || words.precedes(",")));
        inParameters &= depth > 0 || !words.is(")");
        if (words.is("begin")) {
            blocks++;
        } else if (words.is("end")
                && (words.follows(";") || words.follows("begin"))
                && !CONTROL_FLOW.contains(words.after)) {
            blocks--;
            locals.values().removeIf(around -> around > blocks);
        }
    }

    private void assignment(Reach reach) {
        if (words.is("@") || (SCOPES.contains(words.word) && !words.precedes("=") && !words.precedes(":"))) {
            changesIf(true, reach);
        } else if (words.qualifier.isEmpty() && !words.is("global") && !locals.containsKey(words.name)) {
            reach.add(Use.ASSIGN, words.name);
        }
    }

    private boolean isVerb(Set<String> verbs) {
        return verbs.contains(words.word)
                && (words.precedesName() || words.precedes(Words.STRING))
                && !AFTER_VALUE.contains(words.after);
    }

    private static void changesIf(boolean changes, Reach reach) {
        if (changes) {
            reach.traits.add(Trait.CHANGES_SESSION);
        }
    }
}

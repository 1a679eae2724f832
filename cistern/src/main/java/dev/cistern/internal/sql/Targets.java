package dev.cistern.internal.sql;

import dev.cistern.internal.sql.Reference.Use;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;

/** Finds the tables that one statement writes, and in which ways. */
final class Targets {
    private static final Set<String> MODIFIERS = Set.of(
            "into",
            "from",
            "only",
            "table",
            "ignore",
            "low_priority",
            "high_priority",
            "delayed",
            "quick",
            "materialized",
            "view",
            "concurrently");

    /** After these, UPDATE or DELETE is a lock mode, a privilege or an event. */
    private static final Set<String> BEFORE_NO_VERB = Set.of("for", "on", "before", "after", "or", "of", "grant");

    private final Words words;
    private final Set<Use> uses = EnumSet.noneOf(Use.class);
    private final List<String> tables = new ArrayList<>();
    private boolean awaited;

    /** Whether more targets may follow, as in MySQL's joined UPDATE and in TRUNCATE. */
    private boolean listed;

    private boolean writes;
    private boolean loads;
    private boolean copies;

    Targets(Words words) {
        this.words = words;
    }

    /** Whether the statement has turned out to be one that writes. */
    boolean writes() {
        return writes;
    }

    /** Looks at the word in view, and says whether it is the name of a target. */
    boolean look(Reach reach, boolean opens) {
        if (verb(reach, opens)) {
            return false;
        }
        if (words.is("set") || words.is("where") || words.is("select")) {
            awaited = false;
            listed = false;
        }
        if (words.name.isEmpty() || MODIFIERS.contains(words.word) || !(awaited || listed)) {
            return false;
        }
        boolean first = awaited;
        awaited = false;
        tables.add(OutlineReader.nameOrAny(words.name));
        return first;
    }

    void endStatement(Reach reach) {
        flush(reach);
        writes = false;
        loads = false;
        copies = false;
    }

    private boolean verb(Reach reach, boolean opens) {
        boolean mySql = words.syntax == Syntax.MYSQL;
        // Otherwise it is a function, a variable, or one of the actions of a MERGE.
        boolean isVerb = words.precedesName() && !words.precedes("on") && !BEFORE_NO_VERB.contains(words.before);
        switch (words.word) {
            case "insert" -> {
                return words.precedesName()
                        && (mySql ? !words.precedes("on") : words.precedes("into"))
                        && begin(reach, false, Use.INSERT);
            }
            case "update" -> {
                if (words.follows("do") && words.precedes("set")) {
                    return uses.add(Use.UPDATE);
                } else if (words.follows("key")) {
                    return mySql && uses.add(Use.UPDATE);
                }
                return (isVerb || words.precedes("(")) && !words.precedes("set") && begin(reach, mySql, Use.UPDATE);
            }
            case "delete" -> {
                return isVerb && (mySql || words.precedes("from")) && begin(reach, mySql, Use.DELETE);
            }
            case "replace" -> {
                return mySql && isVerb && !loads && begin(reach, false, Use.INSERT, Use.DELETE);
            }
            case "merge" -> {
                return words.precedes("into") && begin(reach, false, Use.INSERT, Use.UPDATE, Use.DELETE);
            }
            case "truncate", "refresh" -> {
                return opens && isVerb && begin(reach, true, Use.TRUNCATE);
            }
            case "copy" -> {
                copies = opens && isVerb;
                return copies && begin(reach, false);
            }
            case "from" -> {
                return copies && uses.add(Use.INSERT);
            }
            case "load" -> {
                loads |= mySql && opens;
                return false;
            }
            case "table" -> {
                return loads && begin(reach, false, Use.INSERT, Use.DELETE);
            }
            default -> {
                return false;
            }
        }
    }

    private boolean begin(Reach reach, boolean several, Use... ways) {
        flush(reach);
        uses.addAll(List.of(ways));
        awaited = true;
        listed = several;
        writes = true;
        return true;
    }

    private void flush(Reach reach) {
        for (String table : tables) {
            reach.add(Use.READ, table);
            for (Use use : uses) {
                reach.add(use, table);
            }
        }
        if (uses.contains(Use.INSERT)) {
            reach.traits.add(Trait.DRAWS_KEY);
        }
        tables.clear();
        uses.clear();
        awaited = false;
        listed = false;
    }
}

package dev.cistern.internal.sql;

import java.util.HashSet;
import java.util.Set;

/** A SQL text or a routine's body, reduced to what decides which code it runs, now or later. */
public final class Outline {
    /** What its statements run. */
    public final Reach runs = new Reach();

    /** What its DDL stores for later. Every name in that counts as read. */
    public final Reach stores = new Reach();

    /** The functions and procedures that it creates. */
    public final Set<String> routines = new HashSet<>();

    boolean definesCode;

    Outline() {}

    /** Reads the text both ways where a backslash may or may not escape a quote. */
    public static Outline of(String sql, Syntax syntax) {
        Outline outline = new Outline();
        outline.read(sql, syntax, 0);
        return outline;
    }

    /** All that a routine with this body may do. */
    public static Reach ofBody(String body, Syntax syntax) {
        Outline outline = of(body, syntax);
        outline.runs.addAll(outline.stores);
        if (outline.runs.writes()) {
            // Even a read-only transaction may write a temporary table.
            outline.runs.traits.add(Trait.AWAITS_COMMIT);
        }
        return outline.runs;
    }

    /** Whether it creates, alters or drops a routine, a trigger or the like. */
    public boolean definesCode() {
        return definesCode;
    }

    /** @param depth how many strings the text stands in */
    void read(String sql, Syntax syntax, int depth) {
        boolean understood = false;
        for (Words words : Words.readings(sql, syntax)) {
            understood |= readOneWay(words, depth);
        }
        if (!understood) {
            runs.traits.add(Trait.UNREADABLE);
        }
    }

    /** Under the wrong reading strings pass for code, so only the names are kept of one that does not work out. */
    private boolean readOneWay(Words words, int depth) {
        Outline found = new Outline();
        new OutlineReader(words, found, depth).read();
        boolean understood = words.wasUnderstood();
        if (understood) {
            runs.addAll(found.runs);
            stores.addAll(found.stores);
        } else {
            runs.references.addAll(found.runs.references);
        }
        routines.addAll(found.routines);
        definesCode |= found.definesCode;
        return understood;
    }
}

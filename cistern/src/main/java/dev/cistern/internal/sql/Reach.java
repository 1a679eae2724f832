package dev.cistern.internal.sql;

import java.util.EnumSet;
import java.util.HashSet;
import java.util.Set;

/** What some statements do by themselves, and the names through which they may run other code. */
public final class Reach {
    private static final Set<Reference.Use> WRITES = EnumSet.range(Reference.Use.INSERT, Reference.Use.DELETE);

    public final Set<Trait> traits = EnumSet.noneOf(Trait.class);
    public final Set<Reference> references = new HashSet<>();

    /** The names that stand where only a function or a word of the grammar can. */
    public final Set<String> functions = new HashSet<>();

    /** The names that follow {@code CALL}. */
    public final Set<String> procedures = new HashSet<>();

    public boolean writes() {
        return references.stream().anyMatch(reference -> WRITES.contains(reference.use()));
    }

    void add(Reference.Use use, String name) {
        references.add(new Reference(use, name));
    }

    void addAll(Reach other) {
        traits.addAll(other.traits);
        references.addAll(other.references);
        functions.addAll(other.functions);
        procedures.addAll(other.procedures);
    }
}

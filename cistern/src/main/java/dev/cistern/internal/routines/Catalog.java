package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.Reference.Use;
import dev.cistern.internal.sql.Trait;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;

/** The outcome of one reading: the names of all routines, and the traits of each name that has any. It never changes. */
final class Catalog {
    static final Catalog EMPTY = new Catalog(Map.of(), Set.of());

    private final Map<Reference, Set<Trait>> traits;
    private final Set<String> routines;

    Catalog(Map<Reference, Set<Trait>> traits, Set<String> routines) {
        this.traits = traits;
        this.routines = routines;
    }

    static boolean mayChangeSession(Set<Trait> traits) {
        return traits.contains(Trait.CHANGES_SESSION)
                || traits.contains(Trait.UNREADABLE)
                || traits.contains(Trait.HIDDEN);
    }

    boolean hasRoutine(String name) {
        return routines.contains(name);
    }

    /** The traits of the code that these statements set off, without their own. */
    Set<Trait> reachedBy(Reach reach) {
        Set<Trait> found = EnumSet.noneOf(Trait.class);
        for (Reference reference : reach.references) {
            found.addAll(traits.getOrDefault(reference, Set.of()));
        }
        return found;
    }

    /** The traits of every use of the names, since DDL can tie a table to another in many ways. */
    Set<Trait> namedBy(Reach reach) {
        Set<Trait> found = reachedBy(reach);
        for (Reference reference : reach.references) {
            if (reference.use() == Use.READ && !reference.name().equals(Reference.ANY)) {
                for (Use use : EnumSet.range(Use.CALL, Use.TRUNCATE)) {
                    found.addAll(traits.getOrDefault(new Reference(use, reference.name()), Set.of()));
                }
            }
        }
        return found;
    }
}

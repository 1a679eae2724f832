package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.Reference.Use;
import dev.cistern.internal.sql.Trait;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;

/** Records which code sets off which other code, while a catalog is read. It keeps no source, and is dropped afterwards. */
final class CallGraph {
    /** The calls that hidden code may make. They are a guess, so they pass on no trait but {@link Trait#HIDDEN}. */
    static final Reference SOME_FUNCTION = new Reference(Use.CALL, "");

    private final Map<Reference, Set<Trait>> traits = new HashMap<>();
    private final Map<Reference, List<Reference>> callers = new HashMap<>();
    private final Set<String> routines = new HashSet<>();
    private final Set<String> calledFunctions = new HashSet<>();
    private final Set<String> calledProcedures = new HashSet<>();

    static Reference reference(Use use, String name) {
        return new Reference(use, name.toLowerCase(Locale.ROOT));
    }

    /** Notes that a routine of this name exists, and gives the reference that calls it. */
    Reference routine(String name) {
        Reference call = reference(Use.CALL, name);
        routines.add(call.name());
        return call;
    }

    void mark(Reference code, Trait trait) {
        traits.computeIfAbsent(code, unused -> EnumSet.noneOf(Trait.class)).add(trait);
    }

    void link(Reference caller, Reference callee) {
        callers.computeIfAbsent(callee, unused -> new ArrayList<>(2)).add(caller);
    }

    void add(Reference code, Reach reach) {
        for (Trait trait : reach.traits) {
            mark(code, trait);
        }
        for (Reference callee : reach.references) {
            link(code, callee);
        }
        calledFunctions.addAll(reach.functions);
        calledProcedures.addAll(reach.procedures);
    }

    boolean hasUse(Use use) {
        return callers.keySet().stream().anyMatch(callee -> callee.use() == use);
    }

    /** For a server that lists only the routines that the account may run: a body can call others, as its definer. */
    void markUnlisted(Predicate<String> builtIn) {
        for (String name : calledProcedures) {
            if (!routines.contains(name)) {
                mark(new Reference(Use.CALL, name), Trait.UNREADABLE);
            }
        }
        for (String name : calledFunctions) {
            if (!routines.contains(name) && !builtIn.test(name)) {
                mark(new Reference(Use.CALL, name), Trait.HIDDEN);
            }
        }
    }

    /**
     * Hands each trait up to every caller.
     *
     * @param showsKeys whether a key that this code draws can be asked for afterwards
     */
    Catalog resolve(Predicate<Reference> showsKeys) {
        Deque<Reference> pending = new ArrayDeque<>(traits.keySet());
        while (!pending.isEmpty()) {
            Reference callee = pending.pop();
            Set<Trait> found = traits.getOrDefault(callee, Set.of());
            if (found.contains(Trait.DRAWS_KEY) && !showsKeys.test(callee)) {
                found.remove(Trait.DRAWS_KEY);
            }
            if (callee.equals(SOME_FUNCTION)) {
                found = Catalog.mayChangeSession(found) ? Set.of(Trait.HIDDEN) : Set.of();
            }
            List<Reference> affected = new ArrayList<>(callers.getOrDefault(callee, List.of()));
            affected.add(new Reference(callee.use(), Reference.ANY));
            for (Reference caller : affected) {
                if (traits.computeIfAbsent(caller, unused -> EnumSet.noneOf(Trait.class))
                        .addAll(found)) {
                    pending.add(caller);
                }
            }
        }
        // Thousands of names share a handful of sets.
        Map<Set<Trait>, Set<Trait>> shared = new HashMap<>();
        traits.values().removeIf(Set::isEmpty);
        traits.replaceAll((code, found) -> shared.computeIfAbsent(found, same -> same));
        return new Catalog(traits, routines);
    }
}

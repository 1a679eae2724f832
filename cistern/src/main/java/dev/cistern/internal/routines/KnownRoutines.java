package dev.cistern.internal.routines;

import dev.cistern.internal.routines.RoutineVerdict.Definition;
import dev.cistern.internal.routines.RoutineVerdict.Doubt;
import dev.cistern.internal.sql.Outline;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.Trait;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/**
 * The last reading of a catalog, and what has come up since. Events are numbered, and a reading settles only those from
 * before it began.
 */
public final class KnownRoutines {
    private static final int MOST_NAMES = 4096;
    private static final int LONGEST_NAME = 64;

    private final Syntax syntax;

    /** When each name that the catalog lacks was first called. */
    private final Map<String, Long> strangers = new HashMap<>();

    /** The routines that the pool has seen created since the reading. */
    private final Map<String, Set<Trait>> created = new HashMap<>();

    private Catalog catalog = Catalog.EMPTY;
    private long events;
    private long readAt;
    private long agedAt;
    private long outdatedAt;
    private long wantedAt;
    private long neededAt;

    /** While the catalog cannot be read, nothing is doubted: no reading would ever end the doubt. */
    private boolean blind;

    KnownRoutines(Syntax syntax) {
        this.syntax = syntax;
    }

    /** Judges a text that is about to run, and takes note of what it calls and defines. */
    public RoutineVerdict judge(Outline text) {
        return judge(text, false);
    }

    /** As {@link #judge(Outline)}. With the flag, a reading that is merely due is left for a later text to ask for. */
    public synchronized RoutineVerdict judge(Outline text, boolean ignoresAge) {
        Definition definition = definition(text);
        Set<Trait> traits = traits(text.runs);
        Doubt doubt = callsStranger(text.runs) ? Doubt.UNKNOWN_NAME : generalDoubt();
        boolean onlyDefines = text.runs.references.stream().allMatch(name -> name.use() == Reference.Use.DEFINE);
        if (doubt == Doubt.AGED ? ignoresAge || (onlyDefines && !text.runs.references.isEmpty()) : onlyDefines) {
            doubt = Doubt.NONE;
        }
        if (doubt != Doubt.NONE) {
            wantedAt = ++events;
        }
        if (doubt == Doubt.UNREAD || doubt == Doubt.OUTDATED) {
            neededAt = events;
        }
        return new RoutineVerdict(traits, doubt, definition);
    }

    /** The traits of what the statements are known to reach. */
    public synchronized Set<Trait> traits(Reach reach) {
        Set<Trait> traits = catalog.reachedBy(reach);
        addCreated(reach, traits);
        return traits;
    }

    /** Takes note of DDL that is about to run, or whose transaction has ended. */
    public synchronized void defined(Definition definition) {
        if (definition != Definition.NONE) {
            agedAt = ++events;
            wantedAt = events;
            outdatedAt = definition == Definition.RISKY ? events : outdatedAt;
        }
    }

    /** Makes the next text ask for a reading of the catalog. Gives false if one was due already. */
    synchronized boolean age() {
        boolean fresh = agedAt <= readAt;
        agedAt = fresh ? ++events : agedAt;
        return fresh;
    }

    /** Whether anything has asked for a reading. */
    synchronized boolean wantsReading() {
        return wantedAt > readAt || needsReading();
    }

    /** Whether loans are being reset because the catalog has yet to be read. */
    synchronized boolean needsReading() {
        return neededAt > readAt || readAt == 0;
    }

    synchronized boolean hasCatalog() {
        return !catalog.equals(Catalog.EMPTY);
    }

    /** Whether the catalog has been given up on, for now or for good. */
    public synchronized boolean isBlind() {
        return blind;
    }

    synchronized long beginReading() {
        return ++events;
    }

    synchronized void learn(Catalog read, long began) {
        catalog = read;
        readAt = began;
        blind = false;
        created.clear();
    }

    /** Makes do with what is known, until a later reading succeeds. */
    synchronized void goBlind() {
        readAt = ++events;
        blind = true;
    }

    private Doubt generalDoubt() {
        if (readAt == 0) {
            return Doubt.UNREAD;
        }
        return outdatedAt > readAt && !blind ? Doubt.OUTDATED : agedAt > readAt ? Doubt.AGED : Doubt.NONE;
    }

    private Definition definition(Outline text) {
        Reach stored = text.stores;
        Set<Trait> traits = catalog.namedBy(stored);
        traits.addAll(stored.traits);
        addCreated(stored, traits);
        if (stored.references.stream().anyMatch(name -> name.use() == Reference.Use.ASSIGN)) {
            traits.add(Trait.CHANGES_SESSION);
        }
        for (String routine : text.routines) {
            if (created.size() < MOST_NAMES && routine.length() <= LONGEST_NAME) {
                created.computeIfAbsent(routine, unused -> EnumSet.noneOf(Trait.class))
                        .addAll(traits);
            }
        }
        if (Catalog.mayChangeSession(traits) || callsStranger(stored)) {
            return Definition.RISKY;
        }
        return text.definesCode() ? Definition.HARMLESS : Definition.NONE;
    }

    private void addCreated(Reach reach, Set<Trait> traits) {
        for (Reference reference : reach.references) {
            if (reference.use() == Reference.Use.CALL) {
                traits.addAll(created.getOrDefault(reference.name(), Set.of()));
            }
        }
    }

    private boolean callsStranger(Reach reach) {
        boolean found = false;
        for (String name : reach.functions) {
            found |= isMissing(name) && !hasBeenLookedFor(name);
        }
        for (String name : reach.procedures) {
            // Unlike a function's, this name cannot turn out to be a word of the grammar, so the doubt stays.
            if (isMissing(name)) {
                found = true;
                hasBeenLookedFor(name);
            }
        }
        return found;
    }

    private boolean isMissing(String name) {
        return !blind
                && name.length() <= LONGEST_NAME
                && !BuiltIns.has(name, syntax)
                && !catalog.hasRoutine(name)
                && !created.containsKey(name);
    }

    /** Whether a reading of the catalog has already looked for this name. If none has, one is asked for. */
    private boolean hasBeenLookedFor(String name) {
        if (strangers.size() >= MOST_NAMES && !strangers.containsKey(name)) {
            strangers.clear();
        }
        long metAt = strangers.computeIfAbsent(name, unused -> ++events);
        neededAt = Math.max(neededAt, metAt);
        return metAt < readAt;
    }
}

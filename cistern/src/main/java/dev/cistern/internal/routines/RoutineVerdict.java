package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Trait;
import java.util.Set;

/**
 * What is known of one text.
 *
 * @param traits those of the code that it is known to reach
 */
public record RoutineVerdict(Set<Trait> traits, Doubt doubt, Definition definition) {
    /** Why the traits may not be all, from least to most. */
    public enum Doubt {
        NONE,
        /** The catalog is due to be read again, but nothing is known to have changed. */
        AGED,
        /** The catalog has not been read yet. */
        UNREAD,
        /** DDL has changed the catalog in a way that matters. */
        OUTDATED,
        /** It calls a name that the catalog did not have. */
        UNKNOWN_NAME
    }

    /** What its DDL does to the catalog. */
    public enum Definition {
        NONE,
        /** It changes routines or triggers, and none for the worse. */
        HARMLESS,
        /** It may make some other text change the session. */
        RISKY
    }
}

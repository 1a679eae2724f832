package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Trait;
import java.util.Set;

/**
 * What is known of the routines that one SQL text may run.
 *
 * @param traits the traits of the code that the text is known to reach
 */
public record RoutineVerdict(Set<Trait> traits, Doubt doubt, Definition definition) {
    /** Why the traits may be incomplete, from the mildest reason to the gravest. */
    public enum Doubt {
        NONE,
        /** The catalog is due to be read again, but nothing is known to have changed. */
        AGED,
        /** The catalog has not been read yet. */
        UNREAD,
        /** DDL has changed the catalog in a way that matters. */
        OUTDATED,
        /** The text calls a name that the catalog did not have. */
        UNKNOWN_NAME
    }

    /** What the text's DDL does to the catalog. */
    public enum Definition {
        NONE,
        /** The DDL changes routines or triggers, but makes no other text change the session. */
        HARMLESS,
        /** The DDL may make some other text change the session. */
        RISKY
    }
}

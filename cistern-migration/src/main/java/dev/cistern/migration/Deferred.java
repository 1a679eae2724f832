package dev.cistern.migration;

import javax.naming.Context;
import org.jspecify.annotations.Nullable;

/** An object that is made only when a translation is applied, so that translating needs no driver and no JNDI. */
@FunctionalInterface
interface Deferred {
    /** Throws a {@link Refusal} if it cannot be made. */
    Object make(@Nullable Context context);
}

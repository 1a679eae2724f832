package dev.cistern.internal.session;

import dev.cistern.internal.sql.Assignments;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.LockCalls;
import dev.cistern.internal.sql.RoutineEffects;
import org.jspecify.annotations.Nullable;

/**
 * Everything that running a SQL text means for its session: what the text shows, and what its routines do.
 *
 * @param redirectsNames whether it may make a name stand for another table
 * @param outdatesPlans whether it may change the columns of a query that any connection has prepared
 * @param awaitsCommit whether its borrower has to wait for the end of its transaction, even of a read-only one
 * @param assignments null unless all that it leaves in the session is the values of variables
 * @param onlyReadsVariables whether it seems to assign none of the variables of {@code assignments}
 * @param onlyPrepares whether it only sets something or makes a temporary table, for the sake of later SQL
 * @param fillsVariable whether it hands its result to a user variable, where only later SQL can read it
 */
record SqlImpact(
        Effect effect,
        boolean redirectsNames,
        boolean outdatesPlans,
        boolean onlyPrepares,
        boolean fillsVariable,
        boolean drawsKey,
        boolean awaitsCommit,
        @Nullable Assignments assignments,
        boolean onlyReadsVariables,
        Footprint footprint,
        RoutineEffects routines) {
    /** Most texts: the pool has nothing to do about them. */
    static final SqlImpact PLAIN = plain(true);

    /** A plain text that is known to do nothing but read. */
    static final SqlImpact PLAIN_QUERY = plain(false);

    @SuppressWarnings("ReferenceEquality") // Every plain text has one of the two constants.
    boolean isPlain() {
        return this == PLAIN || this == PLAIN_QUERY;
    }

    LockCalls locks() {
        return footprint.locks();
    }

    private static SqlImpact plain(boolean awaitsCommit) {
        return new SqlImpact(
                Effect.ORDINARY,
                false,
                false,
                false,
                false,
                false,
                awaitsCommit,
                null,
                false,
                Footprint.NONE,
                RoutineEffects.NONE);
    }
}

package dev.cistern.internal.sql;

/**
 * What a SQL text may do through the routines, triggers and views that it reaches.
 *
 * @param changesSession whether it may leave something in the session, which includes a lock
 * @param takesLock whether it may take a lock that outlives the transaction
 * @param releasesLock whether it may release such a lock
 * @param drawsKey whether it may draw a key that {@code currval} or the like would then give
 * @param provisional whether this holds for one use only, so that the question must be asked again at the next
 */
public record RoutineEffects(
        boolean changesSession, boolean takesLock, boolean releasesLock, boolean drawsKey, boolean provisional) {
    public static final RoutineEffects NONE = new RoutineEffects(false, false, false, false, false);
}

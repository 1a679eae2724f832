package dev.cistern.internal.sql;

/**
 * What a SQL text may do through the routines, triggers and views that it reaches.
 *
 * @param changesSession whether it may leave something in the session, which includes a lock
 * @param takesLock whether it may take a lock that outlives the transaction
 * @param releasesLock whether it may release such a lock
 * @param drawsKey whether it may draw a key that {@code currval} or the like would then give
 * @param redirectsNames whether it may make a name stand for another table
 * @param outdatesPlans whether it may change the columns of a query that any connection has prepared
 * @param needsTracking whether it may set off hidden code, whose changes only the server's answer shows
 * @param awaitsCommit whether others could notice when its transaction ends, or that is not known
 * @param provisional whether this holds for one use only, so that the question must be asked again at the next
 */
public record RoutineEffects(
        boolean changesSession,
        boolean takesLock,
        boolean releasesLock,
        boolean drawsKey,
        boolean redirectsNames,
        boolean outdatesPlans,
        boolean needsTracking,
        boolean awaitsCommit,
        boolean provisional) {
    public static final RoutineEffects NONE =
            new RoutineEffects(false, false, false, false, false, false, false, true, false);
    public static final RoutineEffects ONLY_TRACKED =
            new RoutineEffects(false, false, false, false, false, false, true, true, false);
}

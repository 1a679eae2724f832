package dev.cistern.internal.sql;

/**
 * What one pool has worked out about the SQL that it has seen in one syntax.
 *
 * @param effectsKeepingGlobalTables the effects on a database where a global temporary table is known to be schema
 */
public record SqlTexts(
        TextCache<Effect> effects,
        TextCache<Effect> effectsKeepingGlobalTables,
        TextCache<String> masks,
        TextCache<Footprint> footprints) {
    public static SqlTexts of(Syntax syntax) {
        TextCache<Effect> effects = TextCache.ofEffects(syntax);
        return new SqlTexts(
                effects,
                syntax == Syntax.GENERIC ? TextCache.ofEffectsKeepingGlobalTables(syntax) : effects,
                TextCache.ofMasks(syntax),
                TextCache.ofFootprints(syntax));
    }

    /** The same caches, for a connection to such a database. */
    public SqlTexts keepingGlobalTables() {
        return new SqlTexts(effectsKeepingGlobalTables, effectsKeepingGlobalTables, masks, footprints);
    }
}

package dev.cistern.internal.sql;

/** What one pool has worked out about the SQL that it has seen in one syntax. */
public record SqlTexts(TextCache<Effect> effects, TextCache<String> masks, TextCache<Footprint> footprints) {
    public static SqlTexts of(Syntax syntax) {
        return new SqlTexts(TextCache.ofEffects(syntax), TextCache.ofMasks(syntax), TextCache.ofFootprints(syntax));
    }
}

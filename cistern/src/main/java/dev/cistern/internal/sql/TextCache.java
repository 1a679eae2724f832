package dev.cistern.internal.sql;

import java.util.function.Function;

/** Works something out about a SQL text, and remembers it in a {@link TextTable}. */
public final class TextCache<V> {
    private final TextTable<V> table;
    private final Function<String, V> reader;

    TextCache(TextTable<V> table, Function<String, V> reader) {
        this.table = table;
        this.reader = reader;
    }

    public static TextCache<Effect> ofEffects(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), sql -> SqlClassifier.classify(sql, syntax));
    }

    static TextCache<Effect> ofEffectsKeepingGlobalTables(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), sql -> SqlClassifier.classify(sql, syntax, true));
    }

    public static TextCache<Footprint> ofFootprints(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), sql -> Footprint.of(sql, syntax));
    }

    public static TextCache<String> ofMasks(Syntax syntax) {
        return new TextCache<>(new TextTable<>(String::length), sql -> SqlMask.mask(sql, syntax));
    }

    public V of(String sql) {
        V known = table.find(sql);
        return known != null ? known : table.remember(sql, reader.apply(sql));
    }
}

package dev.cistern.internal.sql;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Works something out about a SQL text, and remembers it in a {@link TextTable}. */
public final class TextCache<V> {
    private final TextTable<V> table;
    private final Function<String, V> reader;

    /** The syntax of the texts, if the reader finds the same in a text's {@link Gist}. */
    private final @Nullable Syntax gistSyntax;

    TextCache(TextTable<V> table, @Nullable Syntax gistSyntax, Function<String, V> reader) {
        this.table = table;
        this.gistSyntax = gistSyntax;
        this.reader = reader;
    }

    /** For a reader that needs the whole text, and whose values hold no text of their own. */
    public static <V> TextCache<V> readBy(Function<String, V> reader) {
        return new TextCache<>(new TextTable<>(), null, reader);
    }

    public static TextCache<Effect> ofEffects(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), syntax, sql -> SqlClassifier.classify(sql, syntax));
    }

    static TextCache<Effect> ofEffectsKeepingGlobalTables(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), syntax, sql -> SqlClassifier.classify(sql, syntax, true));
    }

    public static TextCache<Footprint> ofFootprints(Syntax syntax) {
        return new TextCache<>(new TextTable<>(), syntax, sql -> Footprint.of(sql, syntax));
    }

    public static TextCache<String> ofMasks(Syntax syntax) {
        return new TextCache<>(new TextTable<>(String::length), null, sql -> SqlMask.mask(sql, syntax));
    }

    public V of(String sql) {
        V known = table.find(sql);
        return known != null ? known : of(sql, gistSyntax == null ? sql : Gist.of(sql, gistSyntax));
    }

    /** For a caller that has the text's {@link Gist} already. */
    public V of(String sql, String gist) {
        V known = table.find(gist);
        return table.remember(sql, known != null ? known : readNew(gist));
    }

    private V readNew(String gist) {
        V value = reader.apply(gist);
        return gistSyntax == null ? value : table.remember(gist, value);
    }
}

package dev.cistern.internal.sql;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was worked out about recent SQL texts, in a table of fixed size. Threads share it without a lock: an
 * entry is immutable, and the worst that a race can do is have a text read twice.
 */
public final class TextCache<V> {
    private record Entry(String sql, Object value) {}

    private static final int ENTRIES = 2048;

    /** A longer text is read each time, which bounds the memory held. */
    private static final int LONGEST = 4096;

    private final @Nullable Entry[] entries = new Entry[ENTRIES];
    private final Function<String, V> reader;

    private TextCache(Function<String, V> reader) {
        this.reader = reader;
    }

    public static TextCache<Effect> ofEffects(Syntax syntax) {
        return new TextCache<>(sql -> SqlClassifier.classify(sql, syntax));
    }

    public static TextCache<Footprint> ofFootprints(Syntax syntax) {
        return new TextCache<>(sql -> Footprint.of(sql, syntax));
    }

    public static TextCache<String> ofMasks(Syntax syntax) {
        return new TextCache<>(sql -> SqlMask.mask(sql, syntax));
    }

    @SuppressWarnings({"ReferenceEquality", "unchecked"
    }) // Most texts are constants; this much is small enough to inline.
    public V of(String sql) {
        if (sql.length() > LONGEST) {
            return reader.apply(sql);
        }
        int hash = sql.hashCode();
        int index = (hash ^ (hash >>> 16)) & (ENTRIES - 1);
        Entry entry = entries[index];
        return (V) (entry != null && entry.sql == sql ? entry.value : compareOrRemember(entry, index, sql));
    }

    private Object compareOrRemember(@Nullable Entry entry, int index, String sql) {
        if (entry != null && entry.sql.equals(sql)) {
            return entry.value;
        }
        Object value = reader.apply(sql);
        entries[index] = new Entry(sql, value);
        return value;
    }
}

package dev.cistern.internal.sql;

import java.lang.ref.WeakReference;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was worked out about recent SQL texts, in a table of fixed size. Threads share it without a lock: an
 * entry is immutable, and the worst that a race can do is have a text read twice.
 */
public final class TextCache<V> {
    private record Entry(String sql, Object value) {}

    private record LongEntry(WeakReference<String> sql, Object value) {}

    private static final int ENTRIES = 2048;
    private static final int LONG_ENTRIES = 512;

    /** A longer text is remembered only while the application keeps it too, which bounds the memory held. */
    private static final int LONGEST = 4096;

    private static final int SAMPLES = 32;

    private final @Nullable Entry[] entries = new Entry[ENTRIES];
    private final @Nullable LongEntry[] longEntries = new LongEntry[LONG_ENTRIES];
    private final Function<String, V> reader;

    TextCache(Function<String, V> reader) {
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
            return (V) ofLong(sql);
        }
        int hash = sql.hashCode();
        int index = (hash ^ (hash >>> 16)) & (ENTRIES - 1);
        Entry entry = entries[index];
        return (V) (entry != null && entry.sql == sql ? entry.value : compareOrRemember(entry, index, sql));
    }

    /** Hashes a few characters: hashing them all would take nearly as long as reading a text that never comes again. */
    private Object ofLong(String sql) {
        int hash = sql.length();
        for (int i = sql.length() - 1; i >= 0; i -= sql.length() / SAMPLES) {
            hash = 31 * hash + sql.charAt(i);
        }
        int index = (hash ^ (hash >>> 16)) & (LONG_ENTRIES - 1);
        LongEntry entry = longEntries[index];
        if (entry != null && sql.equals(entry.sql.get())) {
            return entry.value;
        }
        Object value = reader.apply(sql);
        longEntries[index] = new LongEntry(new WeakReference<>(sql), value);
        return value;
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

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

    /** Recent texts whose value is the usual one, which then takes a single load to find out. */
    private final @Nullable String[] usualTexts = new String[ENTRIES];

    private final @Nullable V usual;

    TextCache(Function<String, V> reader, @Nullable V usual) {
        this.reader = reader;
        this.usual = usual;
    }

    public static TextCache<Effect> ofEffects(Syntax syntax) {
        return new TextCache<>(sql -> SqlClassifier.classify(sql, syntax), Effect.ORDINARY);
    }

    public static TextCache<Footprint> ofFootprints(Syntax syntax) {
        return new TextCache<>(sql -> Footprint.of(sql, syntax), null);
    }

    public static TextCache<String> ofMasks(Syntax syntax) {
        return new TextCache<>(sql -> SqlMask.mask(sql, syntax), null);
    }

    /** True only if {@link #of} would give the usual value. Most texts are constants, so it compares no characters. */
    @SuppressWarnings("ReferenceEquality")
    public boolean isKnownUsual(String sql) {
        return sql.length() <= LONGEST && usualTexts[index(sql)] == sql;
    }

    @SuppressWarnings("unchecked")
    public V of(String sql) {
        return (V) (sql.length() > LONGEST ? ofLong(sql) : ofShort(sql));
    }

    private static int index(String sql) {
        int hash = sql.hashCode();
        return (hash ^ (hash >>> 16)) & (ENTRIES - 1);
    }

    private Object ofShort(String sql) {
        int index = index(sql);
        Entry entry = entries[index];
        if (entry != null && entry.sql.equals(sql)) {
            return entry.value;
        }
        Object value = reader.apply(sql);
        entries[index] = new Entry(sql, value);
        usualTexts[index] = value == usual ? sql : null;
        return value;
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
}

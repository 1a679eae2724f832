package dev.cistern.internal.sql;

import java.lang.ref.WeakReference;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/**
 * Remembers what was worked out about recent SQL texts, in a table of fixed size. A text is held only as long as the
 * application holds it too. Threads share the table without a lock: an entry is immutable, and the worst that a race can
 * do is have a text read twice.
 */
public final class TextTable<V> {
    private static final class Entry<V> extends WeakReference<String> {
        final int hash;
        final V value;

        Entry(String sql, int hash, V value) {
            super(sql);
            this.hash = hash;
            this.value = value;
        }
    }

    private static final int ENTRIES = 4096;

    /** The places in a row that a text may take. With one, two busy texts that share it would be read at every use. */
    private static final int PLACES = 8;

    /** Above this length, only some characters of a text are hashed. */
    private static final int HASHED_WHOLE = 4096;

    private static final int SAMPLES = 32;

    /** The most characters that the values may hold together. */
    private static final int MOST_CHARACTERS = 256 * 1024;

    /** Stands in until the first text, since a pool has several tables that it may never use. It is never written. */
    private static final Entry<?>[] UNUSED = new Entry<?>[ENTRIES];

    @SuppressWarnings("unchecked")
    private @Nullable Entry<V>[] entries = (Entry<V>[]) UNUSED;

    private final ToIntFunction<V> lengthOf;

    /** This count includes replaced values, and may miss some in a race. It only decides when to empty the table. */
    private int characters;

    private int evictions;

    /** Makes a table for values that hold no text of their own. */
    public TextTable() {
        this(value -> 0);
    }

    TextTable(ToIntFunction<V> lengthOf) {
        this.lengthOf = lengthOf;
    }

    /** Whether this very string is known to have one of these very values. Most texts are constants, so no characters are compared. */
    public boolean isKnownAs(String sql, V value, V other) {
        int hash = hash(sql);
        for (int i = 0; i < PLACES; i++) {
            Entry<V> entry = entries[place(hash, i)];
            if (entry == null) {
                return false;
            }
            if (entry.refersTo(sql)) {
                return entry.value == value || entry.value == other;
            }
        }
        return false;
    }

    public @Nullable V find(String sql) {
        int hash = hash(sql);
        for (int i = 0; i < PLACES; i++) {
            Entry<V> entry = entries[place(hash, i)];
            if (entry == null) {
                return null;
            }
            if (entry.hash == hash && sql.equals(entry.get())) {
                return entry.value;
            }
        }
        return null;
    }

    /** Remembers the value for the text, and returns that value. */
    @SuppressWarnings("unchecked")
    public V remember(String sql, V value) {
        @Nullable Entry<V>[] table = entries;
        characters += lengthOf.applyAsInt(value);
        if (table == UNUSED || characters > MOST_CHARACTERS) {
            characters = lengthOf.applyAsInt(value);
            table = (Entry<V>[]) new Entry<?>[ENTRIES];
            entries = table;
        }
        int hash = hash(sql);
        table[placeForNew(hash)] = new Entry<>(sql, hash, value);
        return value;
    }

    /** The first of the text's places that is free or has the same hash. If all are in use, they take turns to give way. */
    private int placeForNew(int hash) {
        for (int i = 0; i < PLACES; i++) {
            Entry<V> entry = entries[place(hash, i)];
            if (entry == null || entry.hash == hash || entry.refersTo(null)) {
                return place(hash, i);
            }
        }
        return place(hash, evictions++ & (PLACES - 1));
    }

    private static int place(int hash, int attempt) {
        return (hash + attempt) & (ENTRIES - 1);
    }

    /** Texts that differ in one digit have hash codes that lie close together, and the multiplication spreads those. */
    private static int hash(String sql) {
        int hash = sql.length() <= HASHED_WHOLE ? sql.hashCode() : sampledHash(sql);
        return Integer.rotateLeft(hash * 0x9E3779B9, Integer.numberOfTrailingZeros(ENTRIES));
    }

    /** Hashing every character would take nearly as long as reading a text that never comes again. */
    private static int sampledHash(String sql) {
        int hash = sql.length();
        for (int i = sql.length() - 1; i >= 0; i -= sql.length() / SAMPLES) {
            hash = 31 * hash + sql.charAt(i);
        }
        return hash;
    }
}

package dev.cistern.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * Remembers the effects of recent SQL texts, in a table of fixed size. Threads share it without a lock: an entry is
 * immutable, and the worst that a race can do is have a text read twice.
 */
public final class EffectCache {
    private record Entry(String sql, Effect effect) {}

    private static final int ENTRIES = 2048;

    /** A longer text is read each time, which bounds the memory held. */
    private static final int LONGEST = 4096;

    private final @Nullable Entry[] entries = new Entry[ENTRIES];
    private final Syntax syntax;

    public EffectCache(Syntax syntax) {
        this.syntax = syntax;
    }

    @SuppressWarnings(
            "ReferenceEquality") // Most texts are constants, and this keeps the method small enough to inline.
    public Effect of(String sql) {
        if (sql.length() > LONGEST) {
            return SqlClassifier.classify(sql, syntax);
        }
        int hash = sql.hashCode();
        int index = (hash ^ (hash >>> 16)) & (ENTRIES - 1);
        Entry entry = entries[index];
        return entry != null && entry.sql == sql ? entry.effect : compareOrRemember(entry, index, sql);
    }

    private Effect compareOrRemember(@Nullable Entry entry, int index, String sql) {
        if (entry != null && entry.sql.equals(sql)) {
            return entry.effect;
        }
        Effect effect = SqlClassifier.classify(sql, syntax);
        entries[index] = new Entry(sql, effect);
        return effect;
    }
}

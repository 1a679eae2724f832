package dev.cistern.internal.jdbc;

import org.jspecify.annotations.Nullable;

/** Auto-commit, and those other settings that differ from a connection's baseline. Immutable. */
@SuppressWarnings("EnumOrdinal") // An index that never leaves this class.
final class SessionSettings {
    /** Equal to no value, so the next borrower's is sent whatever it is. */
    static final Object UNKNOWN = new Object();

    private static final @Nullable Object[] NONE = new Object[SessionProperty.ALL.length];
    private static final SessionSettings AUTO_COMMIT = new SessionSettings(true, NONE);
    private static final SessionSettings MANUAL_COMMIT = new SessionSettings(false, NONE);

    final boolean autoCommit;
    private final @Nullable Object[] changes;

    private SessionSettings(boolean autoCommit, @Nullable Object[] changes) {
        this.autoCommit = autoCommit;
        this.changes = changes;
    }

    static SessionSettings baseline(boolean autoCommit) {
        return autoCommit ? AUTO_COMMIT : MANUAL_COMMIT;
    }

    /** Null stands for the baseline. */
    @Nullable
    Object get(SessionProperty property) {
        return changes[property.ordinal()];
    }

    SessionSettings with(SessionProperty property, @Nullable Object value) {
        @Nullable Object[] changed = changes.clone();
        changed[property.ordinal()] = value;
        for (Object change : changed) {
            if (change != null) {
                return new SessionSettings(autoCommit, changed);
            }
        }
        return baseline(autoCommit);
    }

    SessionSettings withAutoCommit(boolean on) {
        return changes == NONE ? baseline(on) : new SessionSettings(on, changes);
    }
}

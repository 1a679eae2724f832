package dev.cistern.internal.sql;

/** What a SQL text may do to its session, from least to most. */
public enum Effect {
    ORDINARY,
    /** Changes a setting until its transaction ends, which leaves nothing on the server. */
    LOCAL,
    /** Begins, ends or shapes a transaction without the driver's knowledge. */
    TRANSACTION,
    /** Leaves something that outlives the transaction. Also the answer when in doubt. */
    SESSION;

    /** Whether the driver may be wrong about the transaction or the settings afterwards. */
    public boolean evadesDriver() {
        return this == TRANSACTION || this == SESSION;
    }

    Effect or(Effect other) {
        return compareTo(other) >= 0 ? this : other;
    }
}

package dev.cistern.internal.sql;

/** What a SQL text may do to its session, from least to most. */
public enum Effect {
    ORDINARY,
    /** Begins, ends or shapes a transaction without the driver's knowledge. */
    TRANSACTION,
    /** Leaves something that outlives the transaction. Also the answer when in doubt. */
    SESSION;

    Effect or(Effect other) {
        return compareTo(other) >= 0 ? this : other;
    }
}

package dev.cistern;

/** How long a handle keeps a physical connection. */
public enum LeaseMode {
    /** From the borrow until the handle is closed. */
    SESSION,
    /** Only while a transaction, a running statement or an open result needs one, unless it is {@link PinReason pinned}. */
    TRANSACTION
}

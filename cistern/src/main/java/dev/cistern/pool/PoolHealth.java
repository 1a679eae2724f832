package dev.cistern.pool;

/**
 * Whether a pool can serve a borrower.
 *
 * @param status the verdict
 * @param detail the evidence in a line, free of secrets
 */
public record PoolHealth(Status status, String detail) {

    /** The verdicts. */
    public enum Status {
        /** A borrower would be served. */
        UP,
        /** Every resource is in use and no other can be opened, so a borrower would queue. */
        BUSY,
        /** The server accepted writes before and refuses them now. */
        READ_ONLY,
        /** The server fails to answer. */
        UNREACHABLE,
        /** The server refuses the login, or a setting is wrong. */
        REJECTED,
        /** The pool is paused. */
        PAUSED,
        /** The pool is closed. */
        CLOSED
    }
}

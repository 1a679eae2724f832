package dev.cistern;

/** When a returned connection has its server session reset. Open work is rolled back in every mode. */
public enum SessionReset {
    /** After SQL that may have changed the session: {@code SET}, temporary tables, advisory locks and the like. */
    AUTO,
    /** After every loan that used the connection. This also covers what stored routines do. */
    ALWAYS,
    /** Never: what a borrower sets through SQL reaches the next one. */
    NEVER
}

package dev.cistern.internal.jdbc;

/** Tells when a thread that waits for a connection has certainly suspended a transaction on another. */
final class Nesting {
    private Nesting() {}

    static boolean isCertain(Session session, Thread holder) {
        return false;
    }
}

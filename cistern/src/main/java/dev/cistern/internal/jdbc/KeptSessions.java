package dev.cistern.internal.jdbc;

/** The connections that are kept for a thread because it holds a lock there. */
final class KeptSessions {
    boolean sweep() {
        return false;
    }
}

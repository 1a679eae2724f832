package dev.cistern.pool;

/** Why a resource is being checked. */
public enum CheckOccasion {
    /** It has just been opened. */
    CONNECT,
    /** A borrower is waiting for it. */
    BORROW,
    /** It has just been returned. */
    RETURN,
    /** It is idle. */
    IDLE
}

package dev.cistern.pool;

/** Why the pool closed a resource. */
public enum CloseCause {
    /** It was unused for {@code idleTimeout}, or more than {@code maxIdle} were idle. */
    IDLE,
    /** It reached {@code maxLifetime} or {@code maxUses}, or the end of its credentials. */
    LIFETIME,
    /** It failed a check, or did not answer one in time. */
    FAILED_CHECK,
    /** Its borrower met a fatal error. */
    BROKEN,
    /** It could not be made clean for the next borrower. */
    NOT_RESET,
    /** It was aborted, or closed while another thread was using it. */
    ABORTED,
    /** The application or a hook asked for it to go. */
    EVICTED,
    /** Its server turned read-only. */
    DEMOTED,
    /** Its borrower dropped it without closing it. */
    LEAKED,
    /** It was taken back after {@code abandonTimeout}. */
    ABANDONED,
    /** It was taken back after {@code idleInTransactionTimeout}. */
    IDLE_IN_TRANSACTION,
    /** Its place was needed for another user or key, or the pool had no room left for it. */
    SURPLUS,
    /** The pool was drained or closed. */
    SHUTDOWN,
    /** An {@link Error}, such as a stack overflow, passed through it, so nothing is known of its state. */
    ERROR
}

package dev.cistern;

/** Where read-only work goes when a pool has several {@code hosts}. */
public enum ReadFrom {
    /** The primary. The other hosts only stand by. */
    PRIMARY,
    /** The least busy replica that is fit, or the primary if none is. */
    PREFER_REPLICA,
    /** The least busy replica that is fit, and never the primary. */
    REPLICA
}

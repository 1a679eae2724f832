package dev.cistern.internal.engine;

import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolHealth.Status;

/** Whether a pool is lending. */
public enum PoolMode {
    OPEN,
    PAUSED,
    CLOSED;

    /** The health of a pool in this mode, which must not be {@link #OPEN}. */
    public PoolHealth healthWhileNotLending() {
        return this == PAUSED
                ? new PoolHealth(Status.PAUSED, "the pool is paused")
                : new PoolHealth(Status.CLOSED, "the pool is closed");
    }
}

package dev.cistern;

import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolStats;
import java.time.Duration;
import java.util.Optional;

/**
 * One of a pool's {@code hosts}, as it was when last asked.
 *
 * @param name its address, or its place in the list where the address could hold a secret
 * @param role what it said that it is
 * @param lag the most that it can be behind the primary; empty unless {@code maxReplicaLag} is set and it is known
 * @param health whether it could serve a borrower
 * @param stats the counts of its own connections
 */
public record HostStatus(String name, Role role, Optional<Duration> lag, PoolHealth health, PoolStats stats) {

    /** What a server says that it is. */
    public enum Role {
        /** It accepts writes. */
        PRIMARY,
        /** It refuses writes. */
        REPLICA,
        /** It has not answered. */
        UNKNOWN
    }
}

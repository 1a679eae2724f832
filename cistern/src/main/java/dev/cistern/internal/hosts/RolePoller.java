package dev.cistern.internal.hosts;

import dev.cistern.HostStatus.Role;
import dev.cistern.internal.engine.PoolTime;
import org.jspecify.annotations.Nullable;

/**
 * Asks one host for its role again and again, with at most one question under way. Only the {@link RoleMonitor}'s
 * thread calls it.
 */
final class RolePoller {
    /** A host counts as silent after {@code validationTimeout} divided by this, though a later answer is still used. */
    private static final int PATIENCE_DIVISOR = 3;

    final Host host;
    private final Runnable whenAnswered;
    private volatile @Nullable RoleAnswer arrived;
    private RoleAnswer latest = RoleAnswer.NONE;
    private Role announced = Role.UNKNOWN;
    private long askedAt = -PoolTime.NEVER;
    private long silentAt;
    private boolean asking;
    private boolean silent;

    RolePoller(Host host, Runnable whenAnswered) {
        this.host = host;
        this.whenAnswered = whenAnswered;
    }

    RoleAnswer answer() {
        return silent && latest.role() != Role.UNKNOWN ? RoleAnswer.NONE : latest;
    }

    boolean isSilent() {
        return silent;
    }

    /**
     * Whether the host has answered a question asked since this time, or counts as silent. Either way, borrowers need
     * not wait for it.
     */
    boolean isHeardSince(long time) {
        return silent || latest.askedAt() >= time;
    }

    /**
     * Takes in a new answer or notices silence, and returns whether the role differs from the one last
     * {@linkplain #announced() announced}.
     */
    boolean collect(long now) {
        RoleAnswer answer = arrived;
        if (answer != null) {
            arrived = null;
            asking = false;
            latest = answer;
            // A host whose question failed only after a long wait stays silent, so that borrowers do not wait for it
            // again.
            silent = now >= silentAt && answer.role() == Role.UNKNOWN;
        } else if (asking && now >= silentAt) {
            silent = true;
        }
        return answer().role() != announced;
    }

    void announced() {
        announced = answer().role();
    }

    /** Asks the host if the last question is at least this old, and returns when to call again. */
    long askEvery(long interval, long now) {
        if (!asking && now - askedAt >= interval) {
            host.probe.pool.engine().work(() -> ask(now));
            asking = true;
            // The first question includes a login, and perhaps loading the driver.
            silentAt = now + host.pool.engine().limits().validationTimeout() / (askedAt < 0 ? 1 : PATIENCE_DIVISOR);
            askedAt = now;
        }
        if (!asking) {
            return askedAt + interval;
        }
        return silent ? PoolTime.NEVER : silentAt;
    }

    /**
     * Runs on a worker. It leaves some answer even if there is no memory to make one, or the host would never be asked
     * again.
     */
    private void ask(long now) {
        RoleAnswer answer = RoleAnswer.NONE;
        try {
            answer = host.probe.ask(now);
        } finally {
            arrived = answer;
            whenAnswered.run();
        }
    }
}

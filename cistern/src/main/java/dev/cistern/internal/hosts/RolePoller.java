package dev.cistern.internal.hosts;

import dev.cistern.HostStatus.Role;
import dev.cistern.internal.engine.PoolTime;
import org.jspecify.annotations.Nullable;

/** The questioning of one host, with one question out at most. Only the {@link RoleMonitor}'s thread calls it. */
final class RolePoller {
    /** After this part of {@code validationTimeout} a host counts as silent, though its answer is still welcome. */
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

    /** Whether borrowers need wait no longer for its first word since then. */
    boolean isHeardSince(long time) {
        return silent || latest.askedAt() >= time;
    }

    /** Takes in what has happened, and says whether the role differs from the one last {@linkplain #announced() announced}. */
    boolean collect(long now) {
        RoleAnswer answer = arrived;
        if (answer != null) {
            arrived = null;
            asking = false;
            latest = answer;
            // One that failed only by running out of time is not waited for again.
            silent = now >= silentAt && answer.role() == Role.UNKNOWN;
        } else if (asking && now >= silentAt) {
            silent = true;
        }
        return answer().role() != announced;
    }

    void announced() {
        announced = answer().role();
    }

    /** Asks if the last question is this old, and says when to call again. */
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

    /** Some answer arrives even if there is no memory to make one, or the host would never be asked again. */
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

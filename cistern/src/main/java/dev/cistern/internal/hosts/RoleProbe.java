package dev.cistern.internal.hosts;

import dev.cistern.HostStatus.Role;
import dev.cistern.SessionReset;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.handle.ConnectionHandle;
import dev.cistern.internal.server.ServerPool;
import dev.cistern.internal.session.Errors;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Asks one host for its role. The probe's connection has a pool of its own, so it never queues behind borrowers, and
 * its logins are paced and bounded like any other. A host may refuse that connection, as at its connection limit, while
 * the borrowers' connections work. The question then goes over an idle one of those.
 *
 * <p>One question is under way at a time, and the {@link RolePoller} orders each after the last.
 */
final class RoleProbe {
    /**
     * The settings that the probe takes from its host. None of them shapes a session: {@code readOnly} would make a
     * primary look like a replica.
     */
    private static final Set<Setting<?>> INHERITED = Set.of(
            JdbcSettings.URL,
            JdbcSettings.USERNAME,
            JdbcSettings.PASSWORD,
            JdbcSettings.DRIVER_CLASS_NAME,
            JdbcSettings.CREDENTIALS_PROVIDER,
            PoolSettings.CONNECT_TIMEOUT,
            PoolSettings.VALIDATION_TIMEOUT,
            PoolSettings.IDLE_TIMEOUT,
            PoolSettings.MAX_LIFETIME,
            PoolSettings.KEEP_ALIVE);

    private static final int MOST_MILLIS_FOR_CHECK = 200;

    final ServerPool pool;
    private final ServerPool lending;
    private final boolean asksPosition;

    /** Whether the last question over the probe's own connection failed. */
    private boolean ownIsLost;

    private CompletableFuture<?> reconnecting = CompletableFuture.completedFuture(null);
    private Role lastRole = Role.UNKNOWN;

    /** How many loans the host had made at the last question. */
    private long loansSeen;

    RoleProbe(ServerPool lending, Settings host, Clock clock, boolean asksPosition) {
        this.lending = lending;
        this.pool = new ServerPool(settingsFrom(host), clock, List.of(), false, () -> {});
        this.asksPosition = asksPosition;
    }

    static Settings settingsFrom(Settings host) {
        Settings settings = host;
        for (Setting<?> setting : JdbcSettings.ALL) {
            settings = INHERITED.contains(setting) ? settings : settings.with(setting, null);
        }
        return settings.with(PoolSettings.NAME, host.require(PoolSettings.NAME) + "/probe")
                .with(PoolSettings.MAX_SIZE, 1)
                .with(PoolSettings.MIN_SIZE, 0)
                .with(PoolSettings.CLOSE_TIMEOUT, Duration.ZERO)
                .with(JdbcSettings.SESSION_RESET, SessionReset.NEVER)
                .with(JdbcSettings.AUTO_COMMIT, true);
    }

    /** Blocks for one attempt to connect, and a round trip or two on each connection that it tries. */
    RoleAnswer ask(long now) {
        // Connects may hang, and an answer that waited for one would have the host taken for silent.
        RoleAnswer answer = ownIsLost && pool.stats().idle() == 0 ? askOverBorrowers(now) : null;
        if (answer != null) {
            reconnectInBackground();
        } else {
            answer = askOverOwn(now);
            ownIsLost = answer.role() == Role.UNKNOWN;
            RoleAnswer second = ownIsLost ? askOverBorrowers(now) : null;
            answer = second != null ? second : answer;
        }
        lastRole = answer.role();
        loansSeen = lending.stats().borrows();
        return answer;
    }

    private RoleAnswer askOverOwn(long now) {
        try {
            return askOver(pool.lendWhile(null, 0, Engine.STAYS), now);
        } catch (SQLException | RuntimeException | Error e) {
            Throwable safe = pool.context().scrub(e);
            return new RoleAnswer(
                    Role.UNKNOWN, now, null, safe instanceof SQLException sql ? sql : new SQLException(safe));
        }
    }

    /** Null if none of the borrowers' connections gives an answer. */
    private @Nullable RoleAnswer askOverBorrowers(long now) {
        PoolStats before = lending.stats();
        if (before.idle() == 0 && before.inUse() > 0 && before.borrows() > loansSeen && lastRole != Role.UNKNOWN) {
            // The host is at work on every connection. If it has lost its role it refuses writes itself, and once
            // borrowers go elsewhere a connection is free to ask over.
            return new RoleAnswer(lastRole, now, null, null);
        }
        for (int tries = before.idle(); tries > 0; tries--) {
            BorrowedSession spare = lendOnceChecked();
            if (spare == null) {
                break;
            }
            try {
                return askOver(spare, now);
            } catch (SQLException e) {
                if (!spare.isBroken()) {
                    break;
                }
            }
        }
        return null;
    }

    /** An idle connection cannot be lent while the pool is checking it, which takes about one round trip. */
    private @Nullable BorrowedSession lendOnceChecked() {
        BorrowedSession spare = lending.lendUnchecked();
        for (int waited = 0;
                spare == null
                        && waited < MOST_MILLIS_FOR_CHECK
                        && lending.stats().idle() > 0;
                waited++) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
            spare = lending.lendUnchecked();
        }
        return spare;
    }

    /** Ends the loan. */
    private RoleAnswer askOver(BorrowedSession physical, long now) throws SQLException {
        try {
            Connection connection = physical.connection();
            connection.setAutoCommit(true);
            connection.setReadOnly(false);
            bound(connection);
            Role role = role(physical);
            return new RoleAnswer(role, now, asksPosition ? position(physical) : null, null);
        } finally {
            physical.giveBackUnused();
        }
    }

    private void reconnectInBackground() {
        if (!reconnecting.isDone()) {
            return;
        }
        try {
            reconnecting = pool.borrowAsync().thenAccept(connection -> ((ConnectionHandle) connection).close());
        } catch (SQLException e) {
            // The next question tries again.
        }
    }

    private void bound(Connection connection) throws SQLException {
        try {
            connection.setNetworkTimeout(
                    Runnable::run, PoolTime.ceilMillis(pool.engine().limits().validationTimeout()));
        } catch (SQLFeatureNotSupportedException e) {
            // Without a network timeout, a question that hangs keeps its one thread, and the host counts as silent.
        }
    }

    private static Role role(BorrowedSession physical) throws SQLException {
        String query = physical.dialect().readOnlyQuery();
        if (query == null) {
            throw Errors.borrowFailed(
                    FailureReason.MISCONFIGURED,
                    "this kind of database cannot be asked for its role; set url in place of hosts",
                    null);
        }
        try (Statement statement = physical.connection().createStatement();
                ResultSet row = statement.executeQuery(query)) {
            return row.next() && row.getBoolean(1) ? Role.REPLICA : Role.PRIMARY;
        }
    }

    private static @Nullable Long position(BorrowedSession physical) throws SQLException {
        try {
            return physical.dialect().replicationPosition(physical.connection());
        } catch (SQLException e) {
            // A server that cannot report its position has still reported its role.
            if (physical.isOn()) {
                return null;
            }
            throw e;
        }
    }
}

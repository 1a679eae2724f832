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
import dev.cistern.internal.server.ServerPool;
import dev.cistern.internal.session.Errors;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Asks one host for its role. The probe's connection has a pool of its own, so it never queues behind borrowers, and
 * its logins are paced and bounded like any other.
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

    final ServerPool pool;
    private final boolean asksPosition;

    RoleProbe(Settings host, Clock clock, boolean asksPosition) {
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

    /** Blocks for one attempt to connect and a round trip or two. */
    RoleAnswer ask(long now) {
        try {
            BorrowedSession physical = pool.lendWhile(null, 0, Engine.STAYS);
            try (Connection connection = physical.connection()) {
                bound(connection);
                Role role = role(physical);
                return new RoleAnswer(role, now, asksPosition ? position(physical) : null, null);
            }
        } catch (SQLException | RuntimeException | Error e) {
            Throwable safe = pool.context().scrub(e);
            return new RoleAnswer(
                    Role.UNKNOWN, now, null, safe instanceof SQLException sql ? sql : new SQLException(safe));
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

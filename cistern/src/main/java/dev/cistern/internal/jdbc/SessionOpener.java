package dev.cistern.internal.jdbc;

import dev.cistern.ConnectionHook;
import dev.cistern.Credentials;
import dev.cistern.ProxyPooling;
import dev.cistern.SessionReset;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.Dialects;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Logs in, and sets the connection up under auto-commit, so that no borrower's rollback can undo the set-up. */
final class SessionOpener {
    private final JdbcPool pool;
    private final Connector connector;

    SessionOpener(JdbcPool pool, Connector connector) {
        this.pool = pool;
        this.connector = connector;
    }

    Session open(Credentials credentials) throws SQLException {
        int timeout = PoolTime.ceilMillis(pool.engine.limits().connectTimeout());
        Link link = connector.connect(credentials, timeout);
        try {
            return setUp(link, credentials, timeout);
        } catch (SQLException | RuntimeException | Error e) {
            try {
                link.discard(() -> connector.dialect().rollBackAnything(link.connection()));
            } catch (SQLException | RuntimeException | Error alsoFailed) {
                e.addSuppressed(alsoFailed);
            }
            throw e;
        }
    }

    /** Also follows each session reset. */
    static void runOpenHook(@Nullable ConnectionHook hook, Connection raw) throws SQLException {
        if (hook != null && !hook.onOpen(raw)) {
            throw new SQLException("The connection hook refused a new connection", "08004");
        }
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        }
    }

    private Session setUp(Link link, Credentials credentials, int timeout) throws SQLException {
        Settings settings = pool.settings;
        Connection raw = link.connection();
        DatabaseMetaData about = raw.getMetaData();
        Dialect dialect = about == null ? Dialects.GENERIC : Dialects.named(about.getDatabaseProductName());
        String url = about == null ? null : about.getURL();

        Integer ownTimeout = link.timeoutIsOurs() ? Integer.valueOf(0) : networkTimeout(raw, dialect);
        boolean bounded = ownTimeout != null && OptionalCalls.setNetworkTimeout(raw, dialect, timeout);
        boolean driverAutoCommit = raw.getAutoCommit();
        if (!driverAutoCommit) {
            raw.setAutoCommit(true);
        }
        if (sharesSessions(raw, dialect)) {
            raw = dialect.sharingSessions(raw, pool.texts(dialect.syntax()));
            link = new Link(raw, link.pooled(), link.timeoutIsOurs());
        }
        configure(raw, dialect, settings);

        SessionState state = new SessionState(raw, dialect);
        boolean autoCommit = settings.getOr(JdbcSettings.AUTO_COMMIT, driverAutoCommit);
        Dialect.Storage storage = url == null ? Dialect.Storage.DURABLE : dialect.storage(url);
        Session session = new Session(pool, link, dialect, state, autoCommit, credentials, storage);
        session.rollsBackForFree = dialect.rollsBackForFree(raw);
        session.requestBoundaries = settings.getOr(JdbcSettings.REQUEST_BOUNDARIES, false);
        session.cleansEveryLoan =
                session.requestBoundaries || pool.hook != null || pool.sessionReset == SessionReset.ALWAYS;
        if (pool.sessionReset != SessionReset.NEVER) {
            try {
                session.reset = dialect.prepareReset(raw, settings.get(JdbcSettings.INIT_SQL));
            } catch (SQLException e) {
                // A server that only speaks this dialect's protocol: its connections are replaced instead.
                OptionalCalls.rethrowIfLinkFailed(raw, dialect, e);
            }
        }
        pool.failover.askRole(session);

        // A hook may have chosen a network timeout of its own, which stays.
        if (bounded && ownTimeout != null && isStillOurs(state, timeout)) {
            SessionProperty.NETWORK_TIMEOUT.write(raw, ownTimeout);
            state.setBaseline(SessionProperty.NETWORK_TIMEOUT, ownTimeout);
        }
        return session;
    }

    private boolean sharesSessions(Connection raw, Dialect dialect) throws SQLException {
        ProxyPooling pooling = pool.settings.require(JdbcSettings.PROXY_POOLING);
        boolean shares = pooling == ProxyPooling.TRANSACTION;
        try {
            shares |= pooling == ProxyPooling.AUTO && dialect.isBehindProxy(raw);
        } catch (SQLException e) {
            // Only a server that lacks the function, and so is not PostgreSQL, may leave the question open.
            if (!"42883".equals(e.getSQLState()) && !"0A000".equals(e.getSQLState())) {
                throw e;
            }
        }
        if (shares && pool.sessionReset == SessionReset.ALWAYS) {
            throw new SQLException(
                    "Bad setting sessionReset='always': behind a proxy in transaction mode no reset reaches the server"
                            + " session that was used. Remove it, or set proxyPooling=session if that is the proxy's mode",
                    "0A000");
        }
        return shares;
    }

    private static boolean isStillOurs(SessionState state, int timeout) {
        return !(state.baseline(SessionProperty.NETWORK_TIMEOUT) instanceof Integer now) || now == timeout;
    }

    private static @Nullable Integer networkTimeout(Connection raw, Dialect dialect) throws SQLException {
        try {
            return raw.getNetworkTimeout();
        } catch (SQLException | UnsupportedOperationException | AbstractMethodError e) {
            OptionalCalls.rethrowIfLinkFailed(raw, dialect, e);
            return null;
        }
    }

    private static void configure(Connection raw, Dialect dialect, Settings settings) throws SQLException {
        Defaults defaults = new Defaults(raw, dialect, settings);
        defaults.apply(JdbcSettings.CATALOG, name -> writeName(raw, SessionProperty.CATALOG, name));
        defaults.apply(JdbcSettings.SCHEMA, name -> {
            if (dialect.namesJoinTransactions()) {
                // PostgreSQL reports a schema only once it exists, and the init SQL may be about to create it.
                raw.setSchema(name);
            } else {
                writeName(raw, SessionProperty.SCHEMA, name);
            }
        });
        defaults.apply(JdbcSettings.TRANSACTION_ISOLATION, isolation -> raw.setTransactionIsolation(isolation.level()));
        defaults.apply(JdbcSettings.INIT_SQL, sql -> {
            dialect.runScript(raw, sql);
            if (dialect.isKnownInTransaction(raw)) {
                throw new SQLException("it leaves a transaction open; end it with COMMIT", "25001");
            }
        });
        runOpenHook(settings.get(JdbcSettings.CONNECTION_HOOK), raw);
        // Last, so that the set-up itself may write.
        defaults.apply(JdbcSettings.READ_ONLY, raw::setReadOnly);
    }

    /** JDBC lets a driver ignore a name in silence, after which SQL would run somewhere else than was asked. */
    private static void writeName(Connection raw, SessionProperty property, String name) throws SQLException {
        Object before = property.read(raw);
        property.write(raw, name);
        Object after = property.read(raw);
        if (Objects.equals(before, after) && !name.equalsIgnoreCase(String.valueOf(after))) {
            throw new SQLException(
                    "this driver ignores it; name the database in the URL, or use "
                            + (property == SessionProperty.SCHEMA ? JdbcSettings.CATALOG : JdbcSettings.SCHEMA),
                    "0A000");
        }
    }

    private interface Step<V> {
        void run(V value) throws SQLException;
    }

    /** Applies settings to a new connection, and blames the one that fails. */
    private record Defaults(Connection raw, Dialect dialect, Settings settings) {
        <V> void apply(Setting<V> setting, Step<V> step) throws SQLException {
            V value = settings.get(setting);
            if (value == null) {
                return;
            }
            try {
                step.run(value);
            } catch (SQLException e) {
                String message = "Setting " + setting + " failed: " + e.getMessage();
                boolean keepsState = raw.isClosed()
                        || dialect.mayPass(e)
                        || dialect.judgeOpenFailure(e) == FailureReason.MISCONFIGURED;
                throw keepsState
                        ? new SQLException(message, e.getSQLState(), e.getErrorCode(), e)
                        : new SQLException(message, "42000", e);
            }
        }
    }
}

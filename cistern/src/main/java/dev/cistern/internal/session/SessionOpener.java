package dev.cistern.internal.session;

import dev.cistern.ConnectionHook;
import dev.cistern.Credentials;
import dev.cistern.Isolation;
import dev.cistern.SessionReset;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.Deferral;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.ResetPlan;
import dev.cistern.internal.dialect.SessionTracking;
import dev.cistern.internal.dialect.registry.Dialects;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.session.ProxyDetector.Route;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.Driver;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Logs in, and sets the connection up under auto-commit, so that no borrower's rollback can undo the set-up. */
final class SessionOpener {
    private static final String NO_TRACKING = "the server's session tracking is not available, so what a trigger sets"
            + " can reach the next borrower unless the account has the TRIGGER privilege. With MySQL's driver, set"
            + " trackSessionState=true";

    private static final Pattern SET_UP_OPTION = Pattern.compile("(?i)(sessionVariables|initSql)=[^&]*");

    private final SessionContext context;
    private final Connector connector;
    private final ConnectionOrigin origin;
    private final ProxyDetector proxies;
    private final AtomicBoolean warnedOfManualCommit = new AtomicBoolean();
    private final AtomicBoolean toldOfNoTracking = new AtomicBoolean();

    SessionOpener(SessionContext context, Connector connector) {
        this.context = context;
        this.connector = connector;
        this.origin = new ConnectionOrigin(connector.type());
        this.proxies = new ProxyDetector(context, connector, origin);
    }

    /** A connection that is not set up, and is never lent. */
    Link logIn(Credentials credentials) throws SQLException {
        return connector.connect(
                credentials, PoolTime.ceilMillis(context.engine.limits().connectTimeout()));
    }

    Session open(Credentials credentials) throws SQLException {
        int timeout = PoolTime.ceilMillis(context.engine.limits().connectTimeout());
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

    /** Runs the hook on a new connection, and again after each session reset. */
    static void runOpenHook(@Nullable ConnectionHook hook, Connection raw) throws SQLException {
        if (hook != null && !hook.onOpen(raw)) {
            throw new SQLException("The connection hook refused a new connection", "08004");
        }
        if (!raw.getAutoCommit()) {
            raw.setAutoCommit(true);
        }
    }

    private Session setUp(Link link, Credentials credentials, int timeout) throws SQLException {
        Settings settings = context.settings;
        Connection raw = link.connection();
        Dialect dialect = dialectOf(raw);
        String url = urlOf(raw);

        // Where a timeout could be left behind on a socket, the pool sets none, and relies on aborting.
        boolean hasTimeout = !dialect.hasTimeoutPerSocket(url);
        Integer ownTimeout = link.timeoutIsOurs()
                ? Integer.valueOf(0)
                : hasTimeout ? OptionalCalls.ask(raw, dialect, raw::getNetworkTimeout) : null;
        boolean bounded = ownTimeout != null && OptionalCalls.setNetworkTimeout(raw, dialect, timeout);
        if (!raw.getAutoCommit() && settings.get(JdbcSettings.AUTO_COMMIT) == null) {
            warnOfManualCommit();
        }
        dialect.beginAutoCommit(raw);
        Route route = proxies.routeOf(raw, dialect, credentials);
        boolean shares = route == Route.SHARED_SESSIONS;
        if (shares) {
            raw = sharingSessions(raw, dialect, url);
            link = new Link(raw, link.pooled(), link.timeoutIsOurs());
        }
        ResetPlan plan = context.sessionReset == SessionReset.NEVER ? null : planReset(raw, dialect);
        boolean hooked = context.hook != null && hasOpenHook(context.hook);
        String tablesMade = hooked ? SetUpTables.countMade(raw, dialect) : null;
        configure(raw, dialect, settings);
        String setUp = visibleSetUp(raw, url);
        tellDriverOfIsolation(raw, dialect, setUp);

        AppliedSettings applied = new AppliedSettings(raw, dialect, hasTimeout);
        boolean autoCommit = settings.getOr(JdbcSettings.AUTO_COMMIT, true);
        Dialect.Storage storage = dialect.storage(url);
        Session session = new Session(context, link, dialect, applied, autoCommit, credentials, storage);
        session.behindProxy = route != Route.DIRECT;
        session.sharesSessions = shares;
        session.serverProcess = shares ? 0 : ServerProcess.of(raw, dialect, session.behindProxy);
        session.rollsBackForFree = dialect.rollsBackForFree(raw);
        session.requestBoundaries = settings.getOr(JdbcSettings.REQUEST_BOUNDARIES, false);
        session.cleansEveryLoan =
                session.requestBoundaries || context.hook != null || context.sessionReset == SessionReset.ALWAYS;
        if (setUp == null && !shares) {
            session.impacts.setUpTables.findIn(session, tablesMade);
        }
        if (dialect.syntax() == Syntax.MYSQL) {
            Boolean keepsWarnings = OptionalCalls.ask(raw, dialect, () -> dialect.keepsWarnings(session.raw));
            session.diagnostics = new SessionDiagnostics(session, Boolean.TRUE.equals(keepsWarnings));
        }
        boolean hidesTriggers = hidesTriggers(session);
        // This comes first, so that a reset turns it on again.
        if (hidesTriggers && !track(session, true) && toldOfNoTracking.compareAndSet(false, true)) {
            context.engine.events().log(Level.INFO, NO_TRACKING, null);
        }
        if (plan != null) {
            session.reset = OptionalCalls.ask(raw, dialect, () -> plan.afterSetUp(settings.get(JdbcSettings.INIT_SQL)));
        }
        if (!hidesTriggers && session.reset == null && context.sessionReset == SessionReset.AUTO) {
            // Code that may not be read is not worth a login on suspicion, but is when the server reports a change.
            track(session, false);
        }
        context.metaData = context.metaData.renewed(raw, dialect);
        planShortcuts(session, setUp);
        context.failover.askRole(session);

        // A hook may have chosen a network timeout of its own, which stays.
        if (bounded && ownTimeout != null && isStillOurs(applied, timeout)) {
            SessionProperty.NETWORK_TIMEOUT.write(raw, ownTimeout);
            applied.setBaseline(SessionProperty.NETWORK_TIMEOUT, ownTimeout);
        }
        return session;
    }

    /** The level to restore after a loan is read from the driver, which may only remember what it was last told. */
    private static void tellDriverOfIsolation(Connection raw, Dialect dialect, @Nullable String setUp)
            throws SQLException {
        Integer level = OptionalCalls.ask(raw, dialect, () -> dialect.isolationAfter(raw, setUp));
        if (level != null && level != raw.getTransactionIsolation()) {
            raw.setTransactionIsolation(level);
        }
    }

    /** A proxy may route a packet by its first statement, and a driver that is told of a request's end may commit. */
    private void planShortcuts(Session session, @Nullable String setUp) throws SQLException {
        if (context.sessionReset != SessionReset.AUTO) {
            return;
        }
        Connection raw = session.raw;
        Dialect dialect = session.dialect;
        session.variables = OptionalCalls.ask(raw, dialect, () -> dialect.planVariables(raw, setUp));
        boolean defers = context.settings.require(JdbcSettings.DEFER_COMMIT)
                && !session.behindProxy
                && !session.requestBoundaries
                && session.link.pooled() == null
                && session.applied.hasBaseline(SessionProperty.NETWORK_TIMEOUT);
        Deferral deferral = defers ? OptionalCalls.ask(raw, dialect, () -> dialect.planDeferral(raw)) : null;
        session.owed = deferral == null ? null : new OwedWork(session, deferral);
    }

    /** The SQL and the driver's options that set a session up. Null if a hook or a data source may run SQL of its own. */
    private @Nullable String visibleSetUp(Connection raw, String url) {
        boolean isDriversOwn = Driver.class.isAssignableFrom(origin.type)
                || origin.type.getProtectionDomain().equals(raw.getClass().getProtectionDomain());
        if (!isDriversOwn || (context.hook != null && hasOpenHook(context.hook))) {
            return null;
        }
        Matcher inUrl = SET_UP_OPTION.matcher(context.settings.getOr(JdbcSettings.URL, url));
        StringBuilder setUp = new StringBuilder(context.settings.getOr(JdbcSettings.INIT_SQL, ""));
        while (inUrl.find()) {
            setUp.append(' ').append(inUrl.group());
        }
        for (var property : context.settings.driverProperties().entrySet()) {
            if (SET_UP_OPTION.matcher(property.getKey() + "=").matches()) {
                setUp.append(' ').append(property.getValue());
            }
        }
        return setUp.toString();
    }

    /** Also yes where reflection shows no methods, as in a native image. */
    private static boolean hasOpenHook(ConnectionHook hook) {
        return Arrays.stream(hook.getClass().getMethods())
                .noneMatch(method ->
                        method.getName().equals("onOpen") && method.getDeclaringClass() == ConnectionHook.class);
    }

    private boolean hidesTriggers(Session session) throws SQLException {
        return context.sessionReset == SessionReset.AUTO
                && Boolean.TRUE.equals(OptionalCalls.ask(
                        session.raw, session.dialect, () -> session.dialect.hidesTriggers(session.raw)));
    }

    private static boolean track(Session session, boolean hidesTriggers) throws SQLException {
        SessionTracking tracking =
                OptionalCalls.ask(session.raw, session.dialect, () -> session.dialect.trackSession(session.raw));
        session.hiddenCode = tracking == null ? null : new HiddenCodeTracker(tracking, hidesTriggers);
        return tracking != null;
    }

    private static Dialect dialectOf(Connection raw) throws SQLException {
        return Dialects.named(OptionalCalls.ask(raw, Dialects.GENERIC, () -> {
            DatabaseMetaData about = raw.getMetaData();
            return about == null ? null : about.getDatabaseProductName();
        }));
    }

    /** The driver's word comes first, as it leaves out a wrapper's prefix. Empty if nobody knows. */
    private String urlOf(Connection raw) throws SQLException {
        String url = OptionalCalls.ask(raw, Dialects.GENERIC, () -> {
            DatabaseMetaData about = raw.getMetaData();
            return about == null ? null : about.getURL();
        });
        return url != null ? url : context.settings.getOr(JdbcSettings.URL, "");
    }

    /** Null for a server that only speaks this dialect's protocol. Its connections are replaced instead of reset. */
    private @Nullable ResetPlan planReset(Connection raw, Dialect dialect) throws SQLException {
        return OptionalCalls.ask(raw, dialect, () -> dialect.planReset(raw, origin));
    }

    private void warnOfManualCommit() {
        if (warnedOfManualCommit.compareAndSet(false, true)) {
            context.engine
                    .events()
                    .warn(
                            "new connections arrive with auto-commit off, and the pool turns it on."
                                    + " Set autoCommit=false to keep it off, or autoCommit=true to end this warning",
                            null);
        }
    }

    private Connection sharingSessions(Connection raw, Dialect dialect, String url) throws SQLException {
        if (context.sessionReset == SessionReset.ALWAYS) {
            throw new SQLException(
                    "Bad setting sessionReset='always': behind a proxy in transaction mode no reset reaches the server"
                            + " session that was used. Remove it",
                    "0A000");
        }
        String options = url + " " + context.settings.driverProperties().keySet();
        return dialect.sharingSessions(raw, context.texts(dialect.syntax()), options);
    }

    private static boolean isStillOurs(AppliedSettings applied, int timeout) {
        return !(applied.baseline(SessionProperty.NETWORK_TIMEOUT) instanceof Integer now) || now == timeout;
    }

    private static void configure(Connection raw, Dialect dialect, Settings settings) throws SQLException {
        String catalog = settings.get(JdbcSettings.CATALOG);
        if (catalog != null) {
            apply(raw, dialect, JdbcSettings.CATALOG, () -> writeName(raw, SessionProperty.CATALOG, catalog));
        }
        String schema = settings.get(JdbcSettings.SCHEMA);
        if (schema != null) {
            apply(raw, dialect, JdbcSettings.SCHEMA, () -> writeSchema(raw, dialect, schema));
        }
        Isolation isolation = settings.get(JdbcSettings.TRANSACTION_ISOLATION);
        if (isolation != null) {
            apply(
                    raw,
                    dialect,
                    JdbcSettings.TRANSACTION_ISOLATION,
                    () -> raw.setTransactionIsolation(isolation.level()));
        }
        String initSql = settings.get(JdbcSettings.INIT_SQL);
        if (initSql != null) {
            apply(raw, dialect, JdbcSettings.INIT_SQL, () -> runInitSql(raw, dialect, initSql));
        }
        runOpenHook(settings.get(JdbcSettings.CONNECTION_HOOK), raw);
        // Read-only comes last, so that the set-up itself may write.
        Boolean readOnly = settings.get(JdbcSettings.READ_ONLY);
        if (readOnly != null) {
            apply(raw, dialect, JdbcSettings.READ_ONLY, () -> raw.setReadOnly(readOnly));
        }
    }

    private static void writeSchema(Connection raw, Dialect dialect, String name) throws SQLException {
        if (dialect.namesJoinTransactions()) {
            // PostgreSQL reports a schema only once it exists, and the init SQL may be about to create it.
            raw.setSchema(name);
        } else {
            writeName(raw, SessionProperty.SCHEMA, name);
        }
    }

    private static void runInitSql(Connection raw, Dialect dialect, String sql) throws SQLException {
        dialect.runScript(raw, sql);
        if (dialect.isKnownInTransaction(raw)) {
            throw new SQLException("it leaves a transaction open; end it with COMMIT", "25001");
        }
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

    private interface Step {
        void run() throws SQLException;
    }

    /** Applies a setting to a new connection, and blames it for a failure. */
    private static void apply(Connection raw, Dialect dialect, Setting<?> setting, Step step) throws SQLException {
        try {
            step.run();
        } catch (SQLException e) {
            String message = "Setting " + setting + " failed: " + e.getMessage();
            boolean keepsState =
                    raw.isClosed() || dialect.mayPass(e) || dialect.judgeOpenFailure(e) == FailureReason.MISCONFIGURED;
            throw keepsState
                    ? new SQLException(message, e.getSQLState(), e.getErrorCode(), e)
                    : new SQLException(message, "42000", e);
        }
    }
}

package dev.cistern.internal.session;

import dev.cistern.ConnectionHook;
import dev.cistern.Credentials;
import dev.cistern.ErrorClassifier;
import dev.cistern.SessionReset;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.Dialect.Storage;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.observe.SqlStatistics;
import dev.cistern.internal.observe.StatementFeatures;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.text.RefusalText;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolListener;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** What all the sessions of one server's pool share: their engine, their settings, and what the pool has learnt. */
public final class SessionContext {
    private static final String PRIVATE_DATABASE =
            "each connection to this in-memory URL would see a database of its own";
    private static final String HOW_TO_SHARE =
            "to share one, name it, as in jdbc:h2:mem:app or jdbc:sqlite:file:app?mode=memory&cache=shared";

    public final Engine<Session> engine;
    public final FailoverDetector failover;
    public final KeptSessions kept = new KeptSessions(this);
    public final BlockerFinder blockers;
    public final ResetLog resets;
    public final SqlStatistics sqlStatistics;
    public final SessionReset sessionReset;
    public final @Nullable ConnectionHook hook;
    final @Nullable ErrorClassifier classifier;
    final Routines routines;
    final ThreadKeys threadKeys = new ThreadKeys();

    /** See {@link HiddenVariables}. */
    final Set<String> variablesReadUnassigned = ConcurrentHashMap.newKeySet();

    /** Null while no option or listener concerns statements. Borrowers may see a change late. */
    public @Nullable StatementFeatures features;

    /**
     * Whether a borrow needs nothing but a slot: no hook is set, and no connection is kept for a thread. Such a thread sees
     * the change, because it made it or was told of it. The others may see it late.
     */
    public boolean lendsPlainly;

    /** What the metadata of a closed handle answers. It is that of the server which was last logged in to. */
    public volatile CopiedMetaData metaData = CopiedMetaData.EMPTY;

    /** Replaced when a live setting changes. */
    volatile Settings settings;

    /** Null unless this is one of several hosts, whose roles someone else watches. */
    private final @Nullable Runnable alarm;

    private final SessionSource source;
    private final List<PoolListener> listeners;
    private final Map<Syntax, SqlImpacts> impacts = new ConcurrentHashMap<>();
    private final Map<Syntax, SqlTexts> texts = new EnumMap<>(Syntax.class);
    private long @Nullable [] latestSessions;
    private volatile Credentials ownCredentials;
    private volatile boolean singleConnection;

    /** Whether every ordinary connection logged in with {@link #ownCredentials}. Cleared before those change. */
    private volatile boolean allLoggedInAsOwn;

    private volatile boolean closed;

    /**
     * Throws IllegalArgumentException if no pool can work with these settings.
     *
     * @param alarm for one host among several: runs when a connection fails, or is refused a write
     */
    public SessionContext(
            Settings settings, Clock clock, List<PoolListener> listeners, boolean usesXa, @Nullable Runnable alarm) {
        JdbcSettings.checkTogether(settings);
        Connector connector = Connector.of(settings, usesXa);
        String url = settings.get(JdbcSettings.URL);
        if (url != null && connector.dialect().storage(url) == Storage.PRIVATE_MEMORY) {
            requireOneConnection(settings);
        }
        this.settings = settings;
        this.listeners = listeners;
        this.alarm = alarm;
        this.allLoggedInAsOwn = !settings.isSet(JdbcSettings.CREDENTIALS_PROVIDER);
        this.ownCredentials = credentialsIn(settings);
        this.sessionReset = settings.require(JdbcSettings.SESSION_RESET);
        this.hook = settings.get(JdbcSettings.CONNECTION_HOOK);
        this.classifier = settings.get(JdbcSettings.ERROR_CLASSIFIER);
        this.failover = new FailoverDetector(this, alarm == null && !settings.getOr(JdbcSettings.READ_ONLY, false));
        this.source = new SessionSource(this, settings, connector, clock);
        this.blockers = new BlockerFinder(this, source::logInAside);
        this.engine = new Engine<>(settings.require(PoolSettings.NAME), source, Limits.of(settings), clock, listeners);
        this.lendsPlainly = hook == null;
        this.resets = new ResetLog(engine.events());
        this.routines = new Routines(this, () -> impacts.values().forEach(SqlImpacts::forget));
        this.sqlStatistics = new SqlStatistics(engine.time());
        refresh();
    }

    /** The key under which this user's connections are pooled, or null for the pool's own user. */
    public @Nullable Credentials keyOf(@Nullable String username, @Nullable String password) throws SQLException {
        Credentials key = Credentials.of(username, password);
        if (key.equals(ownCredentials) && allLoggedInAsOwn) {
            return null;
        }
        if (username == null) {
            throw Errors.borrowFailed(FailureReason.REJECTED_LOGIN, "getConnection(user, password) needs a user", null);
        }
        return key;
    }

    public void requireOpen() throws SQLException {
        if (closed) {
            throw Errors.borrowFailed(FailureReason.CLOSED, RefusalText.closed(engine.name()), null);
        }
    }

    /** Takes note of a change in the listeners or the settings. */
    private void refresh() {
        engine.refresh();
        blockers.refresh(listeners);
        features = StatementFeatures.of(settings, engine, sqlStatistics, listeners);
    }

    public void reconfigure(Settings changed) {
        if (singleConnection) {
            requireOneConnection(changed);
        }
        Credentials before = ownCredentials;
        settings = changed;
        if (!credentialsIn(changed).equals(before)) {
            allLoggedInAsOwn = false;
        }
        ownCredentials = credentialsIn(changed);
        applyLimits();
        refresh();
        if (!ownCredentials.equals(before)) {
            engine.control().retryNow();
        }
    }

    public void resume() {
        source.forgetCredentials();
        engine.control().resume();
    }

    public void close() {
        closed = true;
        kept.close();
        engine.control().close();
        try {
            source.releaseDatabase();
        } catch (SQLException e) {
            engine.events().warn("the in-memory database did not close cleanly", e);
        }
    }

    public Credentials ownCredentials() {
        return ownCredentials;
    }

    static Credentials credentialsIn(Settings settings) {
        return Credentials.of(settings.get(JdbcSettings.USERNAME), settings.get(JdbcSettings.PASSWORD));
    }

    public synchronized SqlTexts texts(Syntax syntax) {
        return texts.computeIfAbsent(syntax, SqlTexts::of);
    }

    SqlImpacts impacts(Dialect dialect) {
        return impacts.computeIfAbsent(
                dialect.syntax(), syntax -> new SqlImpacts(settings.get(JdbcSettings.INIT_SQL), dialect));
    }

    /** See {@link SessionDiagnostics}. Only a pool on MariaDB or MySQL makes this table. */
    synchronized long[] latestSessions() {
        if (latestSessions == null) {
            latestSessions = new long[SessionDiagnostics.THREADS];
        }
        return latestSessions;
    }

    public boolean isClosed() {
        return closed;
    }

    public void raiseAlarm() {
        if (alarm != null) {
            alarm.run();
        }
    }

    /** The error, or a copy of it without the pool's secrets. */
    public Throwable scrub(Throwable error) {
        return scrub(error, ownCredentials);
    }

    Throwable scrub(Throwable error, Credentials credentials) {
        return new Secrets(settings, credentials).scrub(error);
    }

    /** Limits the pool to one connection if each would be a database of its own. The first opens alone, so none has joined yet. */
    public void checkStorage(Storage storage) throws SQLException {
        if (storage != Storage.PRIVATE_MEMORY || singleConnection) {
            return;
        }
        try {
            requireOneConnection(settings);
        } catch (IllegalArgumentException e) {
            throw new SQLException(e.getMessage(), "42000", e);
        }
        singleConnection = true;
        if (!settings.isSet(PoolSettings.MAX_SIZE)) {
            engine.events().warn(PRIVATE_DATABASE + ", so the pool keeps just one; " + HOW_TO_SHARE, null);
            applyLimits();
        }
    }

    private synchronized void applyLimits() {
        engine.control().reconfigure(Limits.of(singleConnection ? settings.with(PoolSettings.MAX_SIZE, 1) : settings));
    }

    private static void requireOneConnection(Settings settings) {
        for (var size : List.of(PoolSettings.MAX_SIZE, PoolSettings.MIN_SIZE, PoolSettings.INITIAL_SIZE)) {
            if (settings.isSet(size) && settings.require(size) > 1) {
                throw new IllegalArgumentException("Bad setting " + size + "='" + settings.require(size) + "': "
                        + PRIVATE_DATABASE + ". Use 1, or, " + HOW_TO_SHARE);
            }
        }
    }
}

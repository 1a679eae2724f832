package dev.cistern.internal.jdbc;

import dev.cistern.ConnectionHook;
import dev.cistern.Credentials;
import dev.cistern.ErrorClassifier;
import dev.cistern.LeaseMode;
import dev.cistern.PinReason;
import dev.cistern.ResetStats;
import dev.cistern.SessionReset;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.dialect.Dialect.Storage;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Control;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Limits;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.lease.Coordinator;
import dev.cistern.internal.lease.Leases;
import dev.cistern.internal.lease.Lender;
import dev.cistern.internal.sql.SqlTexts;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolListener;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.WaiterReport;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** A running pool of JDBC connections: the engine, and what all of its sessions share. */
public final class JdbcPool implements Lender, RunningPool {
    private static final String PRIVATE_DATABASE =
            "each connection to this in-memory URL would see a database of its own";
    private static final String HOW_TO_SHARE =
            "to share one, name it, as in jdbc:h2:mem:app or jdbc:sqlite:file:app?mode=memory&cache=shared";

    final Engine<Session> engine;
    final FailoverWatch failover;
    final Routines routines;
    final KeptSessions kept = new KeptSessions(this);
    final ThreadKeys threadKeys = new ThreadKeys();
    final ResetLog resets;
    final SessionReset sessionReset;
    final @Nullable ConnectionHook hook;
    final @Nullable ErrorClassifier classifier;

    /** Replaced when a live setting changes. */
    volatile Settings settings;

    /** Null while none is on. Borrowers may see a change late. */
    @Nullable
    StatementFeatures features;

    /** Null unless this is one of several hosts, whose roles someone else watches. */
    private final @Nullable Runnable alarm;

    private final SessionSource source;
    private final List<PoolListener> listeners;
    private final SqlStatistics sqlStatistics;
    /**
     * Whether a borrow needs nothing but a slot. A thread for which a connection is kept sees the change, because it made
     * it or was told of it; the others may see it late.
     */
    private boolean lendsPlainly;

    /** Null while every handle is tied to one physical connection. */
    private final @Nullable Leases leases;

    private final Map<Syntax, SqlImpacts> impacts = new ConcurrentHashMap<>();
    private final Map<Syntax, SqlTexts> texts = new EnumMap<>(Syntax.class);
    private volatile Credentials ownCredentials;
    private volatile boolean singleConnection;

    /** Whether every ordinary connection logged in with {@link #ownCredentials}. Cleared before those change. */
    private volatile boolean allLoggedInAsOwn;

    private volatile boolean closed;

    /** Throws IllegalArgumentException if no pool can work with these settings */
    JdbcPool(
            Settings settings,
            Clock clock,
            List<PoolListener> listeners,
            @Nullable Coordinator coordinator,
            @Nullable Runnable alarm) {
        JdbcSettings.checkTogether(settings);
        Connector connector = Connector.of(settings, coordinator != null && coordinator.usesXa());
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
        this.failover = new FailoverWatch(this, alarm == null && !settings.getOr(JdbcSettings.READ_ONLY, false));
        this.source = new SessionSource(this, settings, connector, clock);
        this.engine = new Engine<>(settings.require(PoolSettings.NAME), source, Limits.of(settings), clock, listeners);
        boolean givesBack = settings.require(JdbcSettings.LEASE_MODE) == LeaseMode.TRANSACTION;
        this.leases = givesBack || coordinator != null
                ? new Leases(this, coordinator, givesBack, settings.getOr(JdbcSettings.READ_ONLY, false))
                : null;
        this.lendsPlainly = hook == null && leases == null;
        this.resets = new ResetLog(engine.events());
        this.routines = new Routines(this, () -> impacts.values().forEach(SqlImpacts::forget));
        this.sqlStatistics = new SqlStatistics(engine.time());
        refresh();
    }

    /** The pool of one host among several. The alarm runs when a connection fails, or is refused a write. */
    public static JdbcPool ofHost(Settings settings, Clock clock, List<PoolListener> listeners, Runnable alarm) {
        return new JdbcPool(settings, clock, listeners, null, alarm);
    }

    public Engine<?> engine() {
        return engine;
    }

    @Override
    public void start() {
        engine.start();
    }

    @Override
    public void awaitFirst() throws SQLException {
        try {
            engine.control().awaitFirst();
        } catch (Refusal refusal) {
            throw Errors.borrowFailed(refusal);
        }
    }

    @Override
    public List<JdbcPool> members() {
        return List.of(this);
    }

    @Override
    public PoolStats stats() {
        return control().stats();
    }

    @Override
    public List<WaiterReport> waiters() {
        return control().waiters();
    }

    @Override
    public void pause() {
        control().pause();
    }

    @Override
    public PoolStats drain(long timeout) {
        return control().drain(timeout);
    }

    public Control<?> control() {
        return engine.control();
    }

    /** Borrows as the pool's own user. */
    @Override
    public Connection borrow(long timeout) throws SQLException {
        Slot<Session> slot = lendsPlainly ? engine.tryAcquire() : null;
        if (slot == null) {
            return borrowAs(null, timeout);
        }
        try {
            return ConnectionHandle.lend(slot);
        } catch (Error e) {
            slot.hitByError = true;
            throw e;
        }
    }

    @Override
    public Connection borrow(@Nullable String username, @Nullable String password) throws SQLException {
        Credentials key = keyOf(username, password);
        return key == null ? borrow(Engine.DEFAULT_TIMEOUT) : borrowAs(key, Engine.DEFAULT_TIMEOUT);
    }

    /** Null for the pool's own user. */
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

    @Override
    public CompletableFuture<Connection> borrowAsync() throws SQLException {
        if (leases != null) {
            return CompletableFuture.completedFuture(leases.openDetached(null, Engine.DEFAULT_TIMEOUT));
        }
        // A hook always runs on one of the pool's threads: it may block, and should not behave differently under load.
        // A connection that is kept for this thread can only be lent here, though.
        ConnectionHandle handle = hook == null ? atHand(null) : kept.lend(null);
        try {
            boolean lent = handle != null && (hook == null || handle.passes(hook));
            return lent ? CompletableFuture.completedFuture(handle) : AsyncBorrow.start(this);
        } catch (Error e) {
            if (handle != null) {
                handle.slot.unfinishedReturn = handle.stamp;
            }
            throw e;
        }
    }

    @Override
    public Physical lend(@Nullable Credentials user, boolean readOnly, long timeout) throws SQLException {
        return lendWhile(user, timeout, Engine.STAYS);
    }

    /** Whether the calling thread has left a session lock here, so that its next borrow should come here too. */
    public boolean keepsOneForThisThread() {
        return kept.hasOneForThisThread();
    }

    /** Null if there would be any waiting, or a hook to pass. */
    public @Nullable Physical lendAtHand(@Nullable Credentials user) {
        ConnectionHandle handle = hook == null ? atHand(user) : null;
        if (handle == null) {
            return null;
        }
        try {
            return new Physical(handle);
        } catch (Error e) {
            handle.slot.hitByError = true;
            throw e;
        }
    }

    /** Throws once {@code stays} is false, which is asked whenever the waiting thread is unparked. */
    public Physical lendWhile(@Nullable Credentials user, long timeout, BooleanSupplier stays) throws SQLException {
        ConnectionHandle handle = borrowSlowly(user, timeout, stays);
        try {
            return new Physical(handle);
        } catch (Error e) {
            handle.slot.hitByError = true;
            throw e;
        }
    }

    @Override
    public void requireOpen() throws SQLException {
        if (closed) {
            throw Errors.borrowFailed(
                    FailureReason.CLOSED,
                    "Pool '" + engine.name() + "' lent no connection (CLOSED): the pool is closed",
                    null);
        }
    }

    /** False if the connection is not on loan from this pool. It may have been wrapped by a framework. */
    @Override
    public boolean evict(Connection connection) throws SQLException {
        if (connection.isClosed()) {
            return false;
        }
        if (leases != null) {
            return leases.evict(connection);
        }
        Physical physical = connection.isWrapperFor(ConnectionHandle.class)
                ? new Physical(connection.unwrap(ConnectionHandle.class))
                : null;
        if (physical == null || physical.pool() != this) {
            return false;
        }
        physical.evict();
        return true;
    }

    @Override
    public Map<PinReason, Long> pins() {
        return leases == null ? Map.of() : leases.pins();
    }

    public SqlStatistics sqlStatistics() {
        return sqlStatistics;
    }

    /** Takes note of a change in the listeners or the settings. */
    void refresh() {
        engine.refresh();
        features = StatementFeatures.of(this, listeners);
    }

    @Override
    public PoolHealth health() {
        PoolHealth health = engine.control().health();
        boolean serving = health.status() == PoolHealth.Status.UP || health.status() == PoolHealth.Status.BUSY;
        return serving && failover.isDemoted()
                ? new PoolHealth(PoolHealth.Status.READ_ONLY, "the server refuses writes; " + health.detail())
                : health;
    }

    @Override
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

    @Override
    public void resume() {
        source.forgetCredentials();
        engine.control().resume();
    }

    @Override
    public void close() {
        closed = true;
        kept.close();
        engine.control().close();
        try {
            source.releaseMemory();
        } catch (SQLException e) {
            engine.events().warn("the in-memory database did not close cleanly", e);
        }
    }

    Credentials ownCredentials() {
        return ownCredentials;
    }

    static Credentials credentialsIn(Settings settings) {
        return Credentials.of(settings.get(JdbcSettings.USERNAME), settings.get(JdbcSettings.PASSWORD));
    }

    synchronized SqlTexts texts(Syntax syntax) {
        return texts.computeIfAbsent(syntax, SqlTexts::of);
    }

    SqlImpacts impacts(Syntax syntax) {
        return impacts.computeIfAbsent(syntax, unused -> new SqlImpacts());
    }

    boolean isClosed() {
        return closed;
    }

    void keepsAny(boolean any) {
        lendsPlainly = hook == null && leases == null && !any;
    }

    public ResetStats resetStats() {
        return resets.snapshot();
    }

    void raiseAlarm() {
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

    /** Runs before a new connection joins the pool. The first one opens alone, so this is in time. */
    void checkStorage(Storage storage) throws SQLException {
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

    private Connection borrowAs(@Nullable Credentials user, long timeout) throws SQLException {
        return leases != null ? leases.open(user, timeout) : borrowSlowly(user, timeout, Engine.STAYS);
    }

    /** The connection that is kept for this thread, or else one that needs no waiting. */
    private @Nullable ConnectionHandle atHand(@Nullable Credentials key) {
        ConnectionHandle own = kept.lend(key);
        if (own != null) {
            return own;
        }
        Slot<Session> slot = key == null ? engine.tryAcquire() : null;
        slot = slot != null ? slot : engine.acquireAtHand(key);
        if (slot == null) {
            return null;
        }
        try {
            return ConnectionHandle.lend(slot);
        } catch (Error e) {
            slot.hitByError = true;
            throw e;
        }
    }

    private ConnectionHandle take(@Nullable Credentials key, long timeout, BooleanSupplier stays) throws SQLException {
        ConnectionHandle handle = atHand(key);
        if (handle != null) {
            return handle;
        }
        Slot<Session> slot;
        try {
            slot = engine.acquire(key, timeout, stays);
        } catch (Refusal refusal) {
            throw Errors.borrowFailed(refusal);
        }
        try {
            return ConnectionHandle.lend(slot);
        } catch (Error e) {
            slot.hitByError = true;
            throw e;
        }
    }

    private ConnectionHandle borrowSlowly(@Nullable Credentials key, long timeout, BooleanSupplier stays)
            throws SQLException {
        if (hook == null) {
            return take(key, timeout, stays);
        }
        HookTries tries = new HookTries(engine, timeout);
        ConnectionHandle handle = take(key, timeout, stays);
        try {
            while (!handle.passes(hook)) {
                handle = take(key, tries.timeLeftAfterRefusal(), stays);
            }
            return handle;
        } catch (Error e) {
            handle.slot.unfinishedReturn = handle.stamp;
            throw e;
        }
    }
}

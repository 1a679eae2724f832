package dev.cistern.internal.source;

import dev.cistern.Credentials;
import dev.cistern.CredentialsProvider;
import dev.cistern.LeaseMode;
import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Headroom;
import dev.cistern.internal.engine.Origin;
import dev.cistern.internal.hosts.Cluster;
import dev.cistern.internal.movable.MovablePool;
import dev.cistern.internal.movable.SingleServer;
import dev.cistern.internal.server.Lending;
import dev.cistern.internal.server.RunningPool;
import dev.cistern.internal.server.ServerPool;
import dev.cistern.internal.session.Connector;
import dev.cistern.internal.session.Errors;
import dev.cistern.internal.session.RecoveryLogin;
import dev.cistern.internal.spi.CoordinatedPool;
import dev.cistern.internal.spi.Coordinator;
import dev.cistern.internal.text.RefusalText;
import dev.cistern.internal.text.Text;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolListener;
import java.sql.SQLException;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.UnaryOperator;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** Takes a data source from collecting settings, through running, to closed. Nothing waits for a server under its lock. */
public final class PoolStarter implements CoordinatedPool {
    private static final long PRELOADER_PATIENCE_MILLIS = 2000;

    /** The first borrower starts the pool, but may belong to an application that is undeployed before it closes. */
    private final Origin origin = Origin.ofThisThread();

    private final Clock clock;
    private final @Nullable CredentialsProvider subclassLogin;
    private final List<PoolListener> listeners = new CopyOnWriteArrayList<>();

    /** Not a monitor: the first borrowers may be virtual threads, and starting loads classes. */
    private final ReentrantLock lock = new ReentrantLock();

    private volatile Settings settings;
    private volatile @Nullable RunningPool pool;
    /** Null until someone sets out to borrow. From then on the pool is never replaced, as handles refer to it. */
    private volatile @Nullable Lending lending;

    /** Written before {@link #pool}, and so visible to whoever has seen that. */
    private @Nullable FirstConnection first;

    private volatile boolean closed;
    private boolean paused;
    private @Nullable Coordinator coordinator;
    private @Nullable PoolMBean mbean;

    /** Null unless this is the JVM's first pool. */
    private volatile @Nullable Thread preloader;

    public PoolStarter(Settings settings, Clock clock, @Nullable CredentialsProvider subclassLogin) {
        this.subclassLogin = subclassLogin;
        this.settings = settings;
        this.clock = clock;
    }

    public Settings settings() {
        return settings;
    }

    public void addListener(PoolListener listener) {
        listeners.add(listener);
        update(UnaryOperator.identity());
    }

    public void removeListener(PoolListener listener) {
        listeners.remove(listener);
        update(UnaryOperator.identity());
    }

    public @Nullable RunningPool started() {
        return pool;
    }

    public boolean isClosed() {
        return closed;
    }

    private RunningPool running() throws SQLException {
        RunningPool current = pool;
        return current != null ? current : launch();
    }

    /** Starts the pool if need be. */
    public Lending lending() throws SQLException {
        Lending current = lending;
        return current != null ? current : beginLending();
    }

    private Lending beginLending() throws SQLException {
        Headroom.require();
        lock.lock();
        try {
            Lending current = lending;
            if (current == null) {
                current = lendingOf(running());
                lending = current;
            }
            return current;
        } finally {
            lock.unlock();
        }
    }

    /** Null until the first borrow. */
    public @Nullable Lending lendingIfStarted() {
        return lending;
    }

    /** The timeout of a borrower who names none. The pool must have started. */
    public long borrowTimeout() {
        return Objects.requireNonNull(first).borrowTimeout(settings);
    }

    public void start(boolean awaitFirst) throws SQLException {
        boolean wasRunning = pool != null;
        RunningPool current = launch();
        if (!awaitFirst) {
            return;
        }
        try {
            new FirstConnection(current, settings, clock).await(this::isClosed);
        } catch (SQLException e) {
            if (!wasRunning && unstart(current)) {
                current.close();
            }
            throw e;
        }
    }

    public PoolHealth health() {
        try {
            return running().health();
        } catch (SQLException e) {
            return new PoolHealth(
                    closed ? PoolHealth.Status.CLOSED : PoolHealth.Status.REJECTED, String.valueOf(e.getMessage()));
        }
    }

    public void update(UnaryOperator<Settings> change) {
        lock.lock();
        try {
            Settings changed = change.apply(settings);
            RunningPool current = pool;
            if (current != null) {
                requireOnlyLiveChanges(changed);
                JdbcSettings.checkTogether(changed);
                current.reconfigure(withLogin(changed));
            }
            settings = changed;
        } finally {
            lock.unlock();
        }
    }

    @Override
    public XAConnection openForRecovery(@Nullable Credentials user) throws SQLException {
        return RecoveryLogin.open(withLogin(settings), user);
    }

    @Override
    public void coordinate(Coordinator with) {
        lock.lock();
        try {
            if (pool != null || closed || coordinator != null) {
                throw new IllegalStateException(
                        title() + " can be given a transaction manager only once, before it starts");
            }
            if (settings.isSet(JdbcSettings.URL) || settings.isSet(JdbcSettings.DATA_SOURCE)) {
                Connector unused = Connector.of(settings, with.usesXa());
            }
            coordinator = with;
        } finally {
            lock.unlock();
        }
    }

    public void pause() {
        setPaused(true);
    }

    public void resume() {
        setPaused(false);
    }

    public void close() {
        Coordinator attached;
        lock.lock();
        try {
            attached = closed ? null : coordinator;
            closed = true;
            unregisterMBean();
        } finally {
            lock.unlock();
        }
        RunningPool current = pool;
        if (current != null) {
            current.close();
        }
        if (attached != null) {
            attached.poolClosed();
        }
        awaitPreloader();
    }

    /** A container reports a thread that outlives its application as a leak. */
    private void awaitPreloader() {
        Thread thread = preloader;
        try {
            if (thread != null) {
                thread.join(PRELOADER_PATIENCE_MILLIS);
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    private void setPaused(boolean pause) {
        lock.lock();
        try {
            paused = pause;
            RunningPool current = pool;
            if (current != null && pause) {
                current.pause();
            } else if (current != null) {
                current.resume();
            }
        } finally {
            lock.unlock();
        }
    }

    private RunningPool launch() throws SQLException {
        Headroom.require();
        lock.lock();
        try {
            if (closed) {
                throw Errors.borrowFailed(FailureReason.CLOSED, RefusalText.closed(name()), null);
            }
            RunningPool current = pool;
            if (current == null) {
                boolean nameIsOurs = !settings.isSet(PoolSettings.NAME);
                settings = PoolSettings.named(settings);
                if (preloader == null) {
                    preloader = Preloader.startOnce(origin, name(), settings);
                }
                current = origin.call(() -> build(withLogin(settings)));
                if (mbean == null && settings.require(JdbcSettings.JMX)) {
                    mbean = PoolMBean.register(this, nameIsOurs);
                    if (mbean == null) {
                        // Each web application with its own copy of the jar counts its pools from 1.
                        settings = settings.with(PoolSettings.NAME, null);
                        return launch();
                    }
                    listeners.add(mbean);
                }
                if (paused) {
                    current.pause();
                }
                current.start();
                first = new FirstConnection(current, settings, clock);
                pool = current;
            }
            return current;
        } catch (IllegalArgumentException e) {
            throw Errors.borrowFailed(
                    FailureReason.MISCONFIGURED, title() + " cannot start (MISCONFIGURED): " + e.getMessage(), e);
        } finally {
            lock.unlock();
        }
    }

    /** The settings as the running pool gets them. The data source keeps its own, which a subclass's getter may read. */
    private Settings withLogin(Settings given) {
        return subclassLogin == null || given.isSet(JdbcSettings.CREDENTIALS_PROVIDER)
                ? given
                : given.with(JdbcSettings.USERNAME, null)
                        .with(JdbcSettings.PASSWORD, null)
                        .with(JdbcSettings.CREDENTIALS_PROVIDER, subclassLogin);
    }

    private RunningPool build(Settings settings) {
        if (!settings.isSet(HostSettings.HOSTS)) {
            return new ServerPool(settings, clock, listeners, coordinator != null && coordinator.usesXa(), null);
        }
        if (coordinator != null) {
            throw new IllegalArgumentException(
                    "Setting hosts and a transaction manager exclude each other: a branch can be recovered only on its own server");
        }
        return new Cluster(settings, clock, listeners);
    }

    /** Handles are movable with several hosts, a transaction manager or transaction leases. */
    private Lending lendingOf(RunningPool running) {
        if (running instanceof Cluster cluster) {
            return new MovablePool(cluster.lender(), null, settings, this::borrowTimeout);
        }
        ServerPool server = running.members().get(0);
        boolean moves = coordinator != null || settings.require(JdbcSettings.LEASE_MODE) == LeaseMode.TRANSACTION;
        return moves ? new MovablePool(new SingleServer(server), coordinator, settings, this::borrowTimeout) : server;
    }

    private boolean unstart(RunningPool failed) {
        lock.lock();
        try {
            boolean unused = pool == failed && !closed && lending == null;
            if (unused) {
                pool = null;
                unregisterMBean();
            }
            return unused;
        } finally {
            lock.unlock();
        }
    }

    private void unregisterMBean() {
        if (mbean != null) {
            mbean.unregister();
            listeners.remove(mbean);
            mbean = null;
        }
    }

    private void requireOnlyLiveChanges(Settings changed) {
        for (Setting<?> setting : JdbcSettings.ALL) {
            if (!setting.isLive() && !Objects.equals(settings.get(setting), changed.get(setting))) {
                throw new IllegalStateException(title() + " has started, so " + setting + " can no longer change");
            }
        }
        if (!settings.driverProperties().equals(changed.driverProperties())) {
            throw new IllegalStateException(title() + " has started, so driver properties can no longer change");
        }
    }

    private String title() {
        return "Pool '" + name() + "'";
    }

    private String name() {
        return Text.oneLine(settings.getOr(PoolSettings.NAME, "unnamed"), 200);
    }
}

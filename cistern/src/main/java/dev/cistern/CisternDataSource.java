package dev.cistern;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.config.SettingsReader;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.jdbc.JdbcPool;
import dev.cistern.internal.jdbc.PoolStarter;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolListener;
import dev.cistern.pool.PoolStats;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.time.Duration;
import java.util.Objects;
import java.util.Properties;
import java.util.function.UnaryOperator;
import java.util.logging.Logger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/**
 * A pool of JDBC connections. It opens nothing until its first use or {@link #start}. Safe for use by many threads.
 *
 * <p>Closing a borrowed connection returns it: forgotten statements are closed, open work is rolled back, and the next
 * borrower starts from the pool's defaults.
 */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public final class CisternDataSource extends CisternSettings implements DataSource, AutoCloseable {
    private final PoolStarter starter;

    /** A pool that has lent a connection is never replaced, so borrowers can go straight to it. */
    private volatile @Nullable JdbcPool serving;

    private volatile @Nullable PrintWriter logWriter;

    /** A pool to be configured through its setters. */
    public CisternDataSource() {
        this(Settings.DEFAULTS);
    }

    /**
     * A pool configured from properties.
     *
     * @throws IllegalArgumentException for an unknown key, a bad value or a contradiction
     */
    public CisternDataSource(Properties properties) {
        this(SettingsReader.read(Settings.DEFAULTS, properties));
        PoolSettings.checkTogether(settings());
    }

    CisternDataSource(Settings settings) {
        this(settings, Clock.SYSTEM);
    }

    CisternDataSource(Settings settings, Clock clock) {
        starter = new PoolStarter(settings, clock);
    }

    public static CisternBuilder builder() {
        return new CisternBuilder();
    }

    /**
     * Starts the pool now. By default it waits for the first connection; if that fails, the pool is left unstarted, so
     * that its settings can be corrected.
     */
    public void start() throws SQLException {
        starter.start(settings().require(JdbcSettings.START_CHECK) == StartCheck.FAIL);
    }

    /**
     * Borrows a connection, within {@code acquireTimeout}.
     *
     * @throws SQLException one that is also a {@link BorrowFailure}
     */
    @Override
    public Connection getConnection() throws SQLException {
        JdbcPool pool = serving;
        if (pool != null) {
            return pool.borrow(Engine.DEFAULT_TIMEOUT);
        }
        pool = starter.running();
        Connection connection = pool.borrow(Engine.DEFAULT_TIMEOUT);
        serving = pool;
        return connection;
    }

    /** Borrows a connection, within this time. Zero means not to queue behind other borrowers. */
    public Connection getConnection(Duration timeout) throws SQLException {
        return starter.running().borrow(PoolTime.timeout(timeout));
    }

    /** Borrows a connection of this user, under the pool's one cap. It is reused only for the same user and password. */
    @Override
    public Connection getConnection(@Nullable String username, @Nullable String password) throws SQLException {
        return starter.running().borrow(username, password);
    }

    public PoolStats stats() {
        JdbcPool pool = starter.started();
        return pool == null ? PoolStats.EMPTY : pool.control().stats();
    }

    /** Judges the pool without queueing behind its borrowers, in a second at most. It starts the pool if need be. */
    public PoolHealth health() {
        return starter.health();
    }

    public void addListener(PoolListener listener) {
        starter.listeners().add(Objects.requireNonNull(listener, "listener"));
    }

    public void removeListener(PoolListener listener) {
        starter.listeners().remove(listener);
    }

    /** Changes both sizes in one step. Connections beyond a smaller cap close at once if idle, and otherwise on return. */
    public void resize(int minSize, int maxSize) {
        update(settings -> settings.with(PoolSettings.MIN_SIZE, minSize).with(PoolSettings.MAX_SIZE, maxSize));
    }

    /** Lends and opens nothing until {@link #resume}. Borrowers wait within their timeout; loans carry on. */
    public void pause() {
        starter.pause();
    }

    /** Ends a {@link #pause} or a {@link #drain}. Credentials are fetched anew, and idle connections are checked. */
    public void resume() {
        starter.resume();
    }

    /**
     * Pauses the pool and closes every connection, those on loan as they are returned.
     *
     * @return the counts when the last one has closed or the time is up; see {@link PoolStats#isDrained}
     */
    public PoolStats drain(Duration timeout) {
        long nanos = PoolTime.timeout(timeout);
        pause();
        JdbcPool pool = starter.started();
        return pool == null ? PoolStats.EMPTY : pool.control().drain(nanos);
    }

    /**
     * Fails the waiters at once, waits up to {@code closeTimeout} for loans to end, and then closes every connection,
     * committing nothing. A closed pool cannot be started again.
     */
    @Override
    public void close() {
        starter.close();
    }

    public boolean isClosed() {
        return starter.isClosed();
    }

    /** {@code connectTimeout}, rounded up to seconds. */
    @Override
    public int getLoginTimeout() {
        return PoolTime.ceilSeconds(PoolTime.nanos(getConnectTimeout()));
    }

    /** Sets {@code connectTimeout}. Zero restores its default. */
    @Override
    public void setLoginTimeout(int seconds) {
        update(settings ->
                settings.with(PoolSettings.CONNECT_TIMEOUT, seconds == 0 ? null : Duration.ofSeconds(seconds)));
    }

    @Override
    public @Nullable PrintWriter getLogWriter() {
        return logWriter;
    }

    /** Kept only to be given back: the pool logs through {@link System.Logger}, as {@code dev.cistern}. */
    @Override
    public void setLogWriter(@Nullable PrintWriter writer) {
        logWriter = writer;
    }

    @Override
    public Logger getParentLogger() throws SQLFeatureNotSupportedException {
        throw new SQLFeatureNotSupportedException("Cistern logs through System.Logger, as dev.cistern");
    }

    /** Gives this pool, or else the {@code dataSource} that it was configured with. */
    @Override
    public <T> T unwrap(Class<T> type) throws SQLException {
        if (!isWrapperFor(type)) {
            throw new SQLException("Neither the pool nor its dataSource is a " + type.getName());
        }
        return Objects.requireNonNull(type.cast(type.isInstance(this) ? this : getDataSource()));
    }

    @Override
    public boolean isWrapperFor(Class<?> type) {
        return type.isInstance(this) || type.isInstance(getDataSource());
    }

    @Override
    public String toString() {
        return "CisternDataSource[" + settings().getOr(PoolSettings.NAME, "unnamed") + "]";
    }

    @Override
    Settings settings() {
        return starter.settings();
    }

    @Override
    void update(UnaryOperator<Settings> change) {
        starter.update(change);
    }
}

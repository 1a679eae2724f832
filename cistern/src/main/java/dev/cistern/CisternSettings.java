package dev.cistern;

import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Setting;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.config.SettingsReader;
import java.time.Duration;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.function.UnaryOperator;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/**
 * The settings of a {@link CisternDataSource}, as JavaBean properties. A setter throws {@link IllegalArgumentException}
 * for a value out of range, and {@link IllegalStateException} for a setting that cannot change once the pool has started.
 */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public abstract class CisternSettings {
    CisternSettings() {}

    abstract Settings settings();

    abstract void update(UnaryOperator<Settings> change);

    /** Applies settings given as properties: all of them, or none if one is wrong. */
    public void configure(Properties properties) {
        update(settings -> SettingsReader.read(settings, properties));
    }

    /** A copy of the properties passed to the driver. */
    public Map<String, String> getDriver() {
        return new TreeMap<>(settings().driverProperties());
    }

    /** Replaces the properties passed to the driver. */
    public void setDriver(Map<String, String> properties) {
        update(settings -> settings.withDriverProperties(properties));
    }

    /** Adds a property to pass to the driver. */
    public void addDriverProperty(String name, String value) {
        update(settings -> settings.withDriverProperty(name, value));
    }

    /** See {@link #setUrl}. */
    public @Nullable String getUrl() {
        return settings().get(JdbcSettings.URL);
    }

    /** The JDBC URL. */
    public void setUrl(@Nullable String url) {
        set(JdbcSettings.URL, url);
    }

    /** See {@link #setHosts}. */
    public @Nullable String getHosts() {
        return settings().get(HostSettings.HOSTS);
    }

    /** In place of a URL: the URLs of a primary and its replicas, in any order, with commas between them. */
    public void setHosts(@Nullable String hosts) {
        set(HostSettings.HOSTS, hosts);
    }

    /** See {@link #setReadFrom}. */
    public ReadFrom getReadFrom() {
        return settings().require(HostSettings.READ_FROM);
    }

    /** Which of the hosts read-only work goes to. */
    public void setReadFrom(ReadFrom readFrom) {
        set(HostSettings.READ_FROM, readFrom);
    }

    /** See {@link #setMaxReplicaLag}. */
    public Duration getMaxReplicaLag() {
        return settings().require(HostSettings.MAX_REPLICA_LAG);
    }

    /** A replica that may be further behind than this gets no reads. Zero: no limit. */
    public void setMaxReplicaLag(Duration maxReplicaLag) {
        set(HostSettings.MAX_REPLICA_LAG, maxReplicaLag);
    }

    /** See {@link #setUsername}. */
    public @Nullable String getUsername() {
        return settings().get(JdbcSettings.USERNAME);
    }

    /** The user for new connections. */
    public void setUsername(@Nullable String username) {
        set(JdbcSettings.USERNAME, username);
    }

    /** See {@link #setPassword}. */
    public @Nullable String getPassword() {
        return settings().get(JdbcSettings.PASSWORD);
    }

    /** The password for new connections. */
    public void setPassword(@Nullable String password) {
        set(JdbcSettings.PASSWORD, password);
    }

    /** See {@link #setDriverClassName}. */
    public @Nullable String getDriverClassName() {
        return settings().get(JdbcSettings.DRIVER_CLASS_NAME);
    }

    /** The driver. By default it is found from the URL. */
    public void setDriverClassName(@Nullable String driverClassName) {
        set(JdbcSettings.DRIVER_CLASS_NAME, driverClassName);
    }

    /** See {@link #setDataSource}. */
    public @Nullable CommonDataSource getDataSource() {
        return settings().get(JdbcSettings.DATA_SOURCE);
    }

    /** In place of a URL: a {@code DataSource}, {@code ConnectionPoolDataSource} or {@code XADataSource}. */
    public void setDataSource(@Nullable CommonDataSource dataSource) {
        set(JdbcSettings.DATA_SOURCE, dataSource);
    }

    /** See {@link #setCredentialsProvider}. */
    public @Nullable CredentialsProvider getCredentialsProvider() {
        return settings().get(JdbcSettings.CREDENTIALS_PROVIDER);
    }

    /** In place of a user and a password: a source of credentials that change. */
    public void setCredentialsProvider(@Nullable CredentialsProvider credentialsProvider) {
        set(JdbcSettings.CREDENTIALS_PROVIDER, credentialsProvider);
    }

    /** See {@link #setAutoCommit}. */
    public @Nullable Boolean getAutoCommit() {
        return settings().get(JdbcSettings.AUTO_COMMIT);
    }

    /** The auto-commit mode that each borrower starts with. By default on, whatever the driver's is. */
    public void setAutoCommit(@Nullable Boolean autoCommit) {
        set(JdbcSettings.AUTO_COMMIT, autoCommit);
    }

    /** See {@link #setReadOnly}. */
    public @Nullable Boolean getReadOnly() {
        return settings().get(JdbcSettings.READ_ONLY);
    }

    /** The read-only mode that each borrower starts with. By default the driver's. */
    public void setReadOnly(@Nullable Boolean readOnly) {
        set(JdbcSettings.READ_ONLY, readOnly);
    }

    /** See {@link #setTransactionIsolation}. */
    public @Nullable Isolation getTransactionIsolation() {
        return settings().get(JdbcSettings.TRANSACTION_ISOLATION);
    }

    /** The isolation level that each borrower starts with. By default the driver's. */
    public void setTransactionIsolation(@Nullable Isolation transactionIsolation) {
        set(JdbcSettings.TRANSACTION_ISOLATION, transactionIsolation);
    }

    /** See {@link #setCatalog}. */
    public @Nullable String getCatalog() {
        return settings().get(JdbcSettings.CATALOG);
    }

    /** The catalog that each borrower starts with. By default the driver's. */
    public void setCatalog(@Nullable String catalog) {
        set(JdbcSettings.CATALOG, catalog);
    }

    /** See {@link #setSchema}. */
    public @Nullable String getSchema() {
        return settings().get(JdbcSettings.SCHEMA);
    }

    /** The schema that each borrower starts with. By default the driver's. */
    public void setSchema(@Nullable String schema) {
        set(JdbcSettings.SCHEMA, schema);
    }

    /** See {@link #setInitSql}. */
    public @Nullable String getInitSql() {
        return settings().get(JdbcSettings.INIT_SQL);
    }

    /** SQL to run on each new connection, and again after each session reset. */
    public void setInitSql(@Nullable String initSql) {
        set(JdbcSettings.INIT_SQL, initSql);
    }

    /** See {@link #setSessionReset}. */
    public SessionReset getSessionReset() {
        return settings().require(JdbcSettings.SESSION_RESET);
    }

    /** When a returned connection has its server session reset. */
    public void setSessionReset(SessionReset sessionReset) {
        set(JdbcSettings.SESSION_RESET, sessionReset);
    }

    /** See {@link #setRequestBoundaries}. */
    public @Nullable Boolean getRequestBoundaries() {
        return settings().get(JdbcSettings.REQUEST_BOUNDARIES);
    }

    /** Whether to call {@code beginRequest} and {@code endRequest}. By default, where the driver uses them. */
    public void setRequestBoundaries(@Nullable Boolean requestBoundaries) {
        set(JdbcSettings.REQUEST_BOUNDARIES, requestBoundaries);
    }

    /** See {@link #setConnectionHook}. */
    public @Nullable ConnectionHook getConnectionHook() {
        return settings().get(JdbcSettings.CONNECTION_HOOK);
    }

    /** Code to run when a connection is opened, borrowed and returned. */
    public void setConnectionHook(@Nullable ConnectionHook connectionHook) {
        set(JdbcSettings.CONNECTION_HOOK, connectionHook);
    }

    /** See {@link #setErrorClassifier}. */
    public @Nullable ErrorClassifier getErrorClassifier() {
        return settings().get(JdbcSettings.ERROR_CLASSIFIER);
    }

    /** Overrides the pool's verdict on what an error means for its connection. */
    public void setErrorClassifier(@Nullable ErrorClassifier errorClassifier) {
        set(JdbcSettings.ERROR_CLASSIFIER, errorClassifier);
    }

    /** See {@link #setStartCheck}. */
    public StartCheck getStartCheck() {
        return settings().require(JdbcSettings.START_CHECK);
    }

    /** What {@code start()} does about the first connection. */
    public void setStartCheck(StartCheck startCheck) {
        set(JdbcSettings.START_CHECK, startCheck);
    }

    /** See {@link #setName}. */
    public @Nullable String getName() {
        return settings().get(PoolSettings.NAME);
    }

    /** Names the pool in threads, logs and messages. By default one is generated. */
    public void setName(@Nullable String name) {
        set(PoolSettings.NAME, name);
    }

    /** See {@link #setMaxSize}. */
    public int getMaxSize() {
        return settings().require(PoolSettings.MAX_SIZE);
    }

    /** The most that may be open, opening or closing at once. */
    public void setMaxSize(int maxSize) {
        set(PoolSettings.MAX_SIZE, maxSize);
    }

    /** See {@link #setMinSize}. */
    public int getMinSize() {
        return PoolSettings.minSize(settings());
    }

    /** How many to keep open, idle or not. Left unset, it follows a smaller {@code maxSize}. */
    public void setMinSize(int minSize) {
        set(PoolSettings.MIN_SIZE, minSize);
    }

    /** See {@link #setInitialSize}. */
    public int getInitialSize() {
        return settings().require(PoolSettings.INITIAL_SIZE);
    }

    /** How many to open at the start, if more than {@code minSize}. */
    public void setInitialSize(int initialSize) {
        set(PoolSettings.INITIAL_SIZE, initialSize);
    }

    /** See {@link #setMaxIdle}. */
    public @Nullable Integer getMaxIdle() {
        return settings().get(PoolSettings.MAX_IDLE);
    }

    /** The most that may be idle; any more are closed on return. No limit by default. */
    public void setMaxIdle(@Nullable Integer maxIdle) {
        set(PoolSettings.MAX_IDLE, maxIdle);
    }

    /** See {@link #setMaxWaiters}. */
    public @Nullable Integer getMaxWaiters() {
        return settings().get(PoolSettings.MAX_WAITERS);
    }

    /** The most borrowers that may queue behind others; any more fail at once. No limit by default. */
    public void setMaxWaiters(@Nullable Integer maxWaiters) {
        set(PoolSettings.MAX_WAITERS, maxWaiters);
    }

    /** See {@link #setMaxUses}. */
    public int getMaxUses() {
        return settings().require(PoolSettings.MAX_USES);
    }

    /** Replaces one after this many loans. Zero: no limit. */
    public void setMaxUses(int maxUses) {
        set(PoolSettings.MAX_USES, maxUses);
    }

    /** See {@link #setAcquireTimeout}. */
    public Duration getAcquireTimeout() {
        return settings().require(PoolSettings.ACQUIRE_TIMEOUT);
    }

    /** The longest that a borrow takes: waiting, connecting and validating. Zero: do not queue behind other borrowers. */
    public void setAcquireTimeout(Duration acquireTimeout) {
        set(PoolSettings.ACQUIRE_TIMEOUT, acquireTimeout);
    }

    /** See {@link #setConnectTimeout}. */
    public Duration getConnectTimeout() {
        return settings().require(PoolSettings.CONNECT_TIMEOUT);
    }

    /** One attempt to open is written off after this. */
    public void setConnectTimeout(Duration connectTimeout) {
        set(PoolSettings.CONNECT_TIMEOUT, connectTimeout);
    }

    /** See {@link #setValidationTimeout}. */
    public Duration getValidationTimeout() {
        return settings().require(PoolSettings.VALIDATION_TIMEOUT);
    }

    /** A check, a clean-up on return or a close is aborted after this. */
    public void setValidationTimeout(Duration validationTimeout) {
        set(PoolSettings.VALIDATION_TIMEOUT, validationTimeout);
    }

    /** See {@link #setValidationInterval}. */
    public Duration getValidationInterval() {
        return settings().require(PoolSettings.VALIDATION_INTERVAL);
    }

    /** One that proved itself this recently is lent unchecked. Zero: check before every loan. */
    public void setValidationInterval(Duration validationInterval) {
        set(PoolSettings.VALIDATION_INTERVAL, validationInterval);
    }

    /** See {@link #setValidateOnReturn}. */
    public boolean isValidateOnReturn() {
        return settings().require(PoolSettings.VALIDATE_ON_RETURN);
    }

    /** Also checks each one when it is returned, in the background. */
    public void setValidateOnReturn(boolean validateOnReturn) {
        set(PoolSettings.VALIDATE_ON_RETURN, validateOnReturn);
    }

    /** See {@link #setIdleTimeout}. */
    public Duration getIdleTimeout() {
        return settings().require(PoolSettings.IDLE_TIMEOUT);
    }

    /** Closes those above {@code minSize} that are unused for about this long. Zero: never. */
    public void setIdleTimeout(Duration idleTimeout) {
        set(PoolSettings.IDLE_TIMEOUT, idleTimeout);
    }

    /** See {@link #setMaxLifetime}. */
    public Duration getMaxLifetime() {
        return settings().require(PoolSettings.MAX_LIFETIME);
    }

    /** Replaces each before it is this old, but never during a loan. Zero: never. */
    public void setMaxLifetime(Duration maxLifetime) {
        set(PoolSettings.MAX_LIFETIME, maxLifetime);
    }

    /** See {@link #setKeepAlive}. */
    public Duration getKeepAlive() {
        return settings().require(PoolSettings.KEEP_ALIVE);
    }

    /** Checks idle ones at least this often. Zero: never. */
    public void setKeepAlive(Duration keepAlive) {
        set(PoolSettings.KEEP_ALIVE, keepAlive);
    }

    /** See {@link #setTurnLength}. */
    public Duration getTurnLength() {
        return settings().require(PoolSettings.TURN_LENGTH);
    }

    /** How long running threads may reuse one ahead of a waiter. Zero gives a strict queue. */
    public void setTurnLength(Duration turnLength) {
        set(PoolSettings.TURN_LENGTH, turnLength);
    }

    /** See {@link #setCloseTimeout}. */
    public Duration getCloseTimeout() {
        return settings().require(PoolSettings.CLOSE_TIMEOUT);
    }

    /** How long closing the pool waits for loans to end before it ends them. */
    public void setCloseTimeout(Duration closeTimeout) {
        set(PoolSettings.CLOSE_TIMEOUT, closeTimeout);
    }

    /** See {@link #setFailFast}. */
    public boolean isFailFast() {
        return settings().require(PoolSettings.FAIL_FAST);
    }

    /** While attempts to open are failing, fails borrowers at once instead of at their timeout. */
    public void setFailFast(boolean failFast) {
        set(PoolSettings.FAIL_FAST, failFast);
    }

    /** See {@link #setFailWhenPaused}. */
    public boolean isFailWhenPaused() {
        return settings().require(PoolSettings.FAIL_WHEN_PAUSED);
    }

    /** While the pool is paused, fails borrowers at once instead of at their timeout. */
    public void setFailWhenPaused(boolean failWhenPaused) {
        set(PoolSettings.FAIL_WHEN_PAUSED, failWhenPaused);
    }

    /** See {@link #setSuspectTimeout}. */
    public Duration getSuspectTimeout() {
        return settings().require(PoolSettings.SUSPECT_TIMEOUT);
    }

    /** Reports a loan that lasts this long. Zero: never. */
    public void setSuspectTimeout(Duration suspectTimeout) {
        set(PoolSettings.SUSPECT_TIMEOUT, suspectTimeout);
    }

    /** See {@link #setAbandonTimeout}. */
    public Duration getAbandonTimeout() {
        return settings().require(PoolSettings.ABANDON_TIMEOUT);
    }

    /** Takes back a loan that lasts this long, and closes what was lent. Zero: never. */
    public void setAbandonTimeout(Duration abandonTimeout) {
        set(PoolSettings.ABANDON_TIMEOUT, abandonTimeout);
    }

    /** See {@link #setAbandonWhenPercentFull}. */
    public int getAbandonWhenPercentFull() {
        return settings().require(PoolSettings.ABANDON_WHEN_PERCENT_FULL);
    }

    /** Applies {@code abandonTimeout} only while this share of {@code maxSize} is in use. */
    public void setAbandonWhenPercentFull(int abandonWhenPercentFull) {
        set(PoolSettings.ABANDON_WHEN_PERCENT_FULL, abandonWhenPercentFull);
    }

    /** See {@link #setTraceBorrows}. */
    public boolean isTraceBorrows() {
        return settings().require(PoolSettings.TRACE_BORROWS);
    }

    /** Records a stack trace at each borrow, for reports of leaks and long loans. It costs microseconds. */
    public void setTraceBorrows(boolean traceBorrows) {
        set(PoolSettings.TRACE_BORROWS, traceBorrows);
    }

    /** See {@link #setActivityResetsHold}. */
    public boolean isActivityResetsHold() {
        return settings().require(PoolSettings.ACTIVITY_RESETS_HOLD);
    }

    /** Counts {@code suspectTimeout} and {@code abandonTimeout} from the last database call, not from the borrow. */
    public void setActivityResetsHold(boolean activityResetsHold) {
        set(PoolSettings.ACTIVITY_RESETS_HOLD, activityResetsHold);
    }

    /** See {@link #setIdleInTransactionTimeout}. */
    public Duration getIdleInTransactionTimeout() {
        return settings().require(PoolSettings.IDLE_IN_TRANSACTION_TIMEOUT);
    }

    /** Takes back a connection that is left idle inside a transaction for this long. Zero: never. */
    public void setIdleInTransactionTimeout(Duration idleInTransactionTimeout) {
        set(PoolSettings.IDLE_IN_TRANSACTION_TIMEOUT, idleInTransactionTimeout);
    }

    /** See {@link #setDeadlockTimeout}. */
    public Duration getDeadlockTimeout() {
        return settings().require(PoolSettings.DEADLOCK_TIMEOUT);
    }

    /** Fails one borrower once every holder has waited this long for another connection. Zero: only if the deadlock is certain. */
    public void setDeadlockTimeout(Duration deadlockTimeout) {
        set(PoolSettings.DEADLOCK_TIMEOUT, deadlockTimeout);
    }

    /** See {@link #setValidationQuery}. */
    public @Nullable String getValidationQuery() {
        return settings().get(JdbcSettings.VALIDATION_QUERY);
    }

    /** Checks connections with this SQL, not with {@code isValid}. */
    public void setValidationQuery(@Nullable String validationQuery) {
        set(JdbcSettings.VALIDATION_QUERY, validationQuery);
    }

    /** See {@link #setValidator}. */
    public @Nullable ConnectionValidator getValidator() {
        return settings().get(JdbcSettings.VALIDATOR);
    }

    /** Checks connections with this code, not with {@code isValid}. */
    public void setValidator(@Nullable ConnectionValidator validator) {
        set(JdbcSettings.VALIDATOR, validator);
    }

    /** See {@link #setValidateOnConnect}. */
    public boolean isValidateOnConnect() {
        return settings().require(JdbcSettings.VALIDATE_ON_CONNECT);
    }

    /** Also checks each new connection. Failing counts as a failed attempt to connect. */
    public void setValidateOnConnect(boolean validateOnConnect) {
        set(JdbcSettings.VALIDATE_ON_CONNECT, validateOnConnect);
    }

    /** See {@link #setQueryTimeout}. */
    public Duration getQueryTimeout() {
        return settings().require(JdbcSettings.QUERY_TIMEOUT);
    }

    /** The query timeout that each statement starts with, in whole seconds. Zero: none. */
    public void setQueryTimeout(Duration queryTimeout) {
        set(JdbcSettings.QUERY_TIMEOUT, queryTimeout);
    }

    /** See {@link #setSlowQueryThreshold}. */
    public Duration getSlowQueryThreshold() {
        return settings().require(JdbcSettings.SLOW_QUERY_THRESHOLD);
    }

    /** Logs executions that take this long, with their literals masked. Zero: none. */
    public void setSlowQueryThreshold(Duration slowQueryThreshold) {
        set(JdbcSettings.SLOW_QUERY_THRESHOLD, slowQueryThreshold);
    }

    /** See {@link #setLogFailedQueries}. */
    public boolean isLogFailedQueries() {
        return settings().require(JdbcSettings.LOG_FAILED_QUERIES);
    }

    /** Logs executions that fail, with their literals masked. */
    public void setLogFailedQueries(boolean logFailedQueries) {
        set(JdbcSettings.LOG_FAILED_QUERIES, logFailedQueries);
    }

    /** See {@link #setSqlStatisticsSize}. */
    public int getSqlStatisticsSize() {
        return settings().require(JdbcSettings.SQL_STATISTICS_SIZE);
    }

    /** Keeps statistics for this many SQL texts, dropping the least recently run. Zero: none. */
    public void setSqlStatisticsSize(int sqlStatisticsSize) {
        set(JdbcSettings.SQL_STATISTICS_SIZE, sqlStatisticsSize);
    }

    /** See {@link #setStatementCacheSize}. */
    public int getStatementCacheSize() {
        return settings().require(JdbcSettings.STATEMENT_CACHE_SIZE);
    }

    /** Keeps this many prepared and callable statements per connection, across loans. Zero: none. */
    public void setStatementCacheSize(int statementCacheSize) {
        set(JdbcSettings.STATEMENT_CACHE_SIZE, statementCacheSize);
    }

    /** See {@link #setJmx}. */
    public boolean isJmx() {
        return settings().require(JdbcSettings.JMX);
    }

    /** Registers an MBean, named {@code dev.cistern:type=Pool,name=} and the quoted pool name. */
    public void setJmx(boolean jmx) {
        set(JdbcSettings.JMX, jmx);
    }

    /** See {@link #setProxyPooling}. */
    public ProxyPooling getProxyPooling() {
        return settings().require(JdbcSettings.PROXY_POOLING);
    }

    /** How a proxy in front of PostgreSQL, such as PgBouncer, shares server sessions. */
    public void setProxyPooling(ProxyPooling proxyPooling) {
        set(JdbcSettings.PROXY_POOLING, proxyPooling);
    }

    /** See {@link #setLeaseMode}. */
    public LeaseMode getLeaseMode() {
        return settings().require(JdbcSettings.LEASE_MODE);
    }

    /** Whether a handle keeps its physical connection until it is closed, or only while it needs one. */
    public void setLeaseMode(LeaseMode leaseMode) {
        set(JdbcSettings.LEASE_MODE, leaseMode);
    }

    /** Text is trimmed as it is in properties, but a password is taken as it comes. */
    private <T> void set(Setting<T> setting, @Nullable T value) {
        update(settings ->
                setting == JdbcSettings.PASSWORD ? settings.with(setting, value) : settings.withAny(setting, value));
    }
}

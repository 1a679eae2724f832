package dev.cistern;

import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.SettingsReader;
import dev.cistern.pool.PoolBuilder;
import java.time.Duration;
import java.util.Properties;
import javax.sql.CommonDataSource;

/** Builds a {@link CisternDataSource}. */
public final class CisternBuilder extends PoolBuilder<CisternBuilder> {
    CisternBuilder() {}

    /**
     * Gives a pool that opens nothing until its first use or {@link CisternDataSource#start}.
     *
     * @throws IllegalArgumentException if settings contradict each other
     */
    public CisternDataSource build() {
        JdbcSettings.checkTogether(settings);
        CisternDataSource pool = new CisternDataSource(settings);
        listeners.forEach(pool::addListener);
        return pool;
    }

    /** Applies settings given as properties. */
    public CisternBuilder properties(Properties properties) {
        settings = SettingsReader.read(settings, properties);
        return this;
    }

    /** Adds a property to pass to the driver. */
    public CisternBuilder driverProperty(String name, String value) {
        settings = settings.withDriverProperty(name, value);
        return this;
    }

    /** The JDBC URL. */
    public CisternBuilder url(String url) {
        return set(JdbcSettings.URL, url);
    }

    /** In place of a URL: the URLs of a primary and its replicas, in any order, with commas between them. */
    public CisternBuilder hosts(String hosts) {
        return set(HostSettings.HOSTS, hosts);
    }

    /** Which of the hosts read-only work goes to. */
    public CisternBuilder readFrom(ReadFrom readFrom) {
        return set(HostSettings.READ_FROM, readFrom);
    }

    /** A replica that may be further behind than this gets no reads. Zero: no limit. */
    public CisternBuilder maxReplicaLag(Duration maxReplicaLag) {
        return set(HostSettings.MAX_REPLICA_LAG, maxReplicaLag);
    }

    /** The user for new connections. */
    public CisternBuilder username(String username) {
        return set(JdbcSettings.USERNAME, username);
    }

    /** The password for new connections. */
    public CisternBuilder password(String password) {
        return set(JdbcSettings.PASSWORD, password);
    }

    /** The driver. By default it is found from the URL. */
    public CisternBuilder driverClassName(String driverClassName) {
        return set(JdbcSettings.DRIVER_CLASS_NAME, driverClassName);
    }

    /** In place of a URL: a {@code DataSource}, {@code ConnectionPoolDataSource} or {@code XADataSource}. */
    public CisternBuilder dataSource(CommonDataSource dataSource) {
        return set(JdbcSettings.DATA_SOURCE, dataSource);
    }

    /** In place of a user and a password: a source of credentials that change. */
    public CisternBuilder credentialsProvider(CredentialsProvider credentialsProvider) {
        return set(JdbcSettings.CREDENTIALS_PROVIDER, credentialsProvider);
    }

    /** The auto-commit mode that each borrower starts with. By default on, whatever the driver's is. */
    public CisternBuilder autoCommit(boolean autoCommit) {
        return set(JdbcSettings.AUTO_COMMIT, autoCommit);
    }

    /** The read-only mode that each borrower starts with. By default the driver's. */
    public CisternBuilder readOnly(boolean readOnly) {
        return set(JdbcSettings.READ_ONLY, readOnly);
    }

    /** The isolation level that each borrower starts with. By default the driver's. */
    public CisternBuilder transactionIsolation(Isolation transactionIsolation) {
        return set(JdbcSettings.TRANSACTION_ISOLATION, transactionIsolation);
    }

    /** The catalog that each borrower starts with. By default the driver's. */
    public CisternBuilder catalog(String catalog) {
        return set(JdbcSettings.CATALOG, catalog);
    }

    /** The schema that each borrower starts with. By default the driver's. */
    public CisternBuilder schema(String schema) {
        return set(JdbcSettings.SCHEMA, schema);
    }

    /** SQL to run on each new connection, and again after each session reset. */
    public CisternBuilder initSql(String initSql) {
        return set(JdbcSettings.INIT_SQL, initSql);
    }

    /** When a returned connection has its server session reset. */
    public CisternBuilder sessionReset(SessionReset sessionReset) {
        return set(JdbcSettings.SESSION_RESET, sessionReset);
    }

    /** Whether to call {@code beginRequest} and {@code endRequest}. By default, where the driver uses them. */
    public CisternBuilder requestBoundaries(boolean requestBoundaries) {
        return set(JdbcSettings.REQUEST_BOUNDARIES, requestBoundaries);
    }

    /** Code to run when a connection is opened, borrowed and returned. */
    public CisternBuilder connectionHook(ConnectionHook connectionHook) {
        return set(JdbcSettings.CONNECTION_HOOK, connectionHook);
    }

    /** Overrides the pool's verdict on what an error means for its connection. */
    public CisternBuilder errorClassifier(ErrorClassifier errorClassifier) {
        return set(JdbcSettings.ERROR_CLASSIFIER, errorClassifier);
    }

    /** What {@code start()} does about the first connection. */
    public CisternBuilder startCheck(StartCheck startCheck) {
        return set(JdbcSettings.START_CHECK, startCheck);
    }

    /** Counts {@code suspectTimeout} and {@code abandonTimeout} from the last database call, not from the borrow. */
    public CisternBuilder activityResetsHold(boolean activityResetsHold) {
        return set(PoolSettings.ACTIVITY_RESETS_HOLD, activityResetsHold);
    }

    /** Takes back a connection that is left idle inside a transaction for this long. Zero: never. */
    public CisternBuilder idleInTransactionTimeout(Duration idleInTransactionTimeout) {
        return set(PoolSettings.IDLE_IN_TRANSACTION_TIMEOUT, idleInTransactionTimeout);
    }

    /** Fails one borrower once every holder has waited this long for another connection. Zero: only if the deadlock is certain. */
    public CisternBuilder deadlockTimeout(Duration deadlockTimeout) {
        return set(PoolSettings.DEADLOCK_TIMEOUT, deadlockTimeout);
    }

    /** Checks connections with this SQL, not with {@code isValid}. */
    public CisternBuilder validationQuery(String validationQuery) {
        return set(JdbcSettings.VALIDATION_QUERY, validationQuery);
    }

    /** Checks connections with this code, not with {@code isValid}. */
    public CisternBuilder validator(ConnectionValidator validator) {
        return set(JdbcSettings.VALIDATOR, validator);
    }

    /** Also checks each new connection. Failing counts as a failed attempt to connect. */
    public CisternBuilder validateOnConnect(boolean validateOnConnect) {
        return set(JdbcSettings.VALIDATE_ON_CONNECT, validateOnConnect);
    }

    /** The query timeout that each statement starts with, in whole seconds. Zero: none. */
    public CisternBuilder queryTimeout(Duration queryTimeout) {
        return set(JdbcSettings.QUERY_TIMEOUT, queryTimeout);
    }

    /** Logs executions that take this long, with their literals masked. Zero: none. */
    public CisternBuilder slowQueryThreshold(Duration slowQueryThreshold) {
        return set(JdbcSettings.SLOW_QUERY_THRESHOLD, slowQueryThreshold);
    }

    /** Logs executions that fail, with their literals masked. */
    public CisternBuilder logFailedQueries(boolean logFailedQueries) {
        return set(JdbcSettings.LOG_FAILED_QUERIES, logFailedQueries);
    }

    /** Keeps statistics for this many SQL texts, dropping the least recently run. Zero: none. */
    public CisternBuilder sqlStatisticsSize(int sqlStatisticsSize) {
        return set(JdbcSettings.SQL_STATISTICS_SIZE, sqlStatisticsSize);
    }

    /** Keeps this many prepared and callable statements per connection, across loans. Zero: none. */
    public CisternBuilder statementCacheSize(int statementCacheSize) {
        return set(JdbcSettings.STATEMENT_CACHE_SIZE, statementCacheSize);
    }

    /** Registers an MBean, named {@code dev.cistern:type=Pool,name=} and the quoted pool name. */
    public CisternBuilder jmx(boolean jmx) {
        return set(JdbcSettings.JMX, jmx);
    }

    /** How a proxy in front of PostgreSQL, such as PgBouncer, shares server sessions. */
    public CisternBuilder proxyPooling(ProxyPooling proxyPooling) {
        return set(JdbcSettings.PROXY_POOLING, proxyPooling);
    }

    /** Whether a handle keeps its physical connection until it is closed, or only while it needs one. */
    public CisternBuilder leaseMode(LeaseMode leaseMode) {
        return set(JdbcSettings.LEASE_MODE, leaseMode);
    }
}

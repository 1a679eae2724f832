package dev.cistern.internal.config;

import dev.cistern.ConnectionHook;
import dev.cistern.ConnectionValidator;
import dev.cistern.CredentialsProvider;
import dev.cistern.ErrorClassifier;
import dev.cistern.Isolation;
import dev.cistern.LeaseMode;
import dev.cistern.ProxyPooling;
import dev.cistern.SessionReset;
import dev.cistern.StartCheck;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import javax.sql.CommonDataSource;

/** The settings that only a pool of JDBC connections has. */
public final class JdbcSettings {
    public static final Setting<String> URL =
            Setting.of("url", String.class, null).secret();
    public static final Setting<String> USERNAME =
            Setting.of("username", String.class, null).live();
    public static final Setting<String> PASSWORD =
            Setting.of("password", String.class, null).secret().live();
    public static final Setting<String> DRIVER_CLASS_NAME = Setting.of("driverClassName", String.class, null);
    public static final Setting<CommonDataSource> DATA_SOURCE =
            Setting.of("dataSource", CommonDataSource.class, null).secret();
    public static final Setting<CredentialsProvider> CREDENTIALS_PROVIDER =
            Setting.of("credentialsProvider", CredentialsProvider.class, null);
    public static final Setting<Boolean> AUTO_COMMIT = Setting.of("autoCommit", Boolean.class, null);
    public static final Setting<Boolean> READ_ONLY = Setting.of("readOnly", Boolean.class, null);
    public static final Setting<Isolation> TRANSACTION_ISOLATION =
            Setting.of("transactionIsolation", Isolation.class, null);
    public static final Setting<String> CATALOG = Setting.of("catalog", String.class, null);
    public static final Setting<String> SCHEMA = Setting.of("schema", String.class, null);
    public static final Setting<String> INIT_SQL =
            Setting.of("initSql", String.class, null).secret();
    public static final Setting<SessionReset> SESSION_RESET =
            Setting.of("sessionReset", SessionReset.class, SessionReset.AUTO);
    public static final Setting<Boolean> REQUEST_BOUNDARIES = Setting.of("requestBoundaries", Boolean.class, null);
    public static final Setting<ConnectionHook> CONNECTION_HOOK =
            Setting.of("connectionHook", ConnectionHook.class, null);
    public static final Setting<ErrorClassifier> ERROR_CLASSIFIER =
            Setting.of("errorClassifier", ErrorClassifier.class, null);
    public static final Setting<StartCheck> START_CHECK = Setting.of("startCheck", StartCheck.class, StartCheck.FAIL);
    public static final Setting<String> VALIDATION_QUERY =
            Setting.of("validationQuery", String.class, null).secret();
    public static final Setting<ConnectionValidator> VALIDATOR =
            Setting.of("validator", ConnectionValidator.class, null);
    public static final Setting<Boolean> VALIDATE_ON_CONNECT = Setting.of("validateOnConnect", Boolean.class, false);
    public static final Setting<Duration> QUERY_TIMEOUT =
            Setting.of("queryTimeout", Duration.class, Duration.ZERO).live();
    public static final Setting<Duration> SLOW_QUERY_THRESHOLD =
            Setting.of("slowQueryThreshold", Duration.class, Duration.ZERO).live();
    public static final Setting<Boolean> LOG_FAILED_QUERIES =
            Setting.of("logFailedQueries", Boolean.class, false).live();
    public static final Setting<Integer> SQL_STATISTICS_SIZE =
            Setting.of("sqlStatisticsSize", Integer.class, 0).live();
    public static final Setting<Integer> STATEMENT_CACHE_SIZE = Setting.of("statementCacheSize", Integer.class, 0);
    public static final Setting<Boolean> JMX = Setting.of("jmx", Boolean.class, false);
    public static final Setting<LeaseMode> LEASE_MODE = Setting.of("leaseMode", LeaseMode.class, LeaseMode.SESSION);
    public static final Setting<ProxyPooling> PROXY_POOLING =
            Setting.of("proxyPooling", ProxyPooling.class, ProxyPooling.AUTO);

    /** Every setting of a data source, the engine's included. */
    public static final List<Setting<?>> ALL = withPoolSettings(
            URL,
            HostSettings.HOSTS,
            HostSettings.READ_FROM,
            HostSettings.MAX_REPLICA_LAG,
            USERNAME,
            PASSWORD,
            DRIVER_CLASS_NAME,
            DATA_SOURCE,
            CREDENTIALS_PROVIDER,
            AUTO_COMMIT,
            READ_ONLY,
            TRANSACTION_ISOLATION,
            CATALOG,
            SCHEMA,
            INIT_SQL,
            SESSION_RESET,
            PROXY_POOLING,
            REQUEST_BOUNDARIES,
            CONNECTION_HOOK,
            ERROR_CLASSIFIER,
            START_CHECK,
            VALIDATION_QUERY,
            VALIDATOR,
            VALIDATE_ON_CONNECT,
            QUERY_TIMEOUT,
            SLOW_QUERY_THRESHOLD,
            LOG_FAILED_QUERIES,
            SQL_STATISTICS_SIZE,
            STATEMENT_CACHE_SIZE,
            JMX,
            LEASE_MODE);

    private static final List<String> SECRET_WORDS = List.of("pass", "pwd", "secret", "token", "credential", "key");

    /** Names that have a secret's word in them, but tell where or of what kind it is, or are about SQL's keywords. */
    private static final Pattern ABOUT_A_SECRET =
            Pattern.compile("(?i).*(type|encoding|file|path|location|provider|timeout|keywords)");

    private static final Pattern PASSWORD_NAME = Pattern.compile("(?i).*(password|pwd)\\d?");
    private static final Pattern SWITCH = Pattern.compile("(?i)true|false|on|off|yes|no|\\d{1,3}");

    private JdbcSettings() {}

    /** Whether a driver's property is a secret. Options such as {@code foreign_keys=1} only have names like one. */
    public static boolean isSecret(String name, String value) {
        if (!isSecretName(name) || ABOUT_A_SECRET.matcher(name).matches()) {
            return false;
        }
        boolean flag = value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false");
        return PASSWORD_NAME.matcher(name).matches()
                ? !flag
                : !SWITCH.matcher(value).matches();
    }

    /** The URL or the class name that tells which database the settings are for. */
    public static String database(Settings settings) {
        CommonDataSource source = settings.get(DATA_SOURCE);
        return source != null
                ? source.getClass().getName()
                : settings.getOr(URL, settings.getOr(HostSettings.HOSTS, ""));
    }

    /** Whether a property of this name is likely to hold a secret. */
    public static boolean isSecretName(String name) {
        String lower = name.toLowerCase(Locale.ROOT);
        for (String word : SECRET_WORDS) {
            if (lower.contains(word)) {
                return true;
            }
        }
        return false;
    }

    /** Refuses values that contradict each other. */
    public static void checkTogether(Settings settings) {
        PoolSettings.checkTogether(settings);
        HostSettings.checkTogether(settings);
        if (!settings.isSet(URL) && !settings.isSet(DATA_SOURCE) && !settings.isSet(HostSettings.HOSTS)) {
            throw new IllegalArgumentException("Missing setting url: give a JDBC URL, or set dataSource");
        }
        String driver = settings.getOr(DRIVER_CLASS_NAME, "");
        if (driver.startsWith("jdbc:")) {
            // The error of loading it as a class would quote it, password and all.
            throw DRIVER_CLASS_NAME.refusal(driver, "that is a URL; give it as url");
        }
        Duration queryTimeout = settings.require(QUERY_TIMEOUT);
        if (queryTimeout.toNanosPart() != 0 || queryTimeout.toSeconds() > Integer.MAX_VALUE) {
            throw QUERY_TIMEOUT.refusal(Values.print(queryTimeout), "JDBC counts it in whole seconds, such as 30s");
        }
        requireNotBoth(settings, VALIDATION_QUERY, VALIDATOR);
        requireNotBoth(settings, URL, DATA_SOURCE);
        requireNotBoth(settings, URL, HostSettings.HOSTS);
        requireNotBoth(settings, HostSettings.HOSTS, DATA_SOURCE);
        requireNotBoth(settings, DRIVER_CLASS_NAME, DATA_SOURCE);
        requireNotBoth(settings, USERNAME, CREDENTIALS_PROVIDER);
        requireNotBoth(settings, PASSWORD, CREDENTIALS_PROVIDER);
        if (settings.isSet(DATA_SOURCE) && !settings.driverProperties().isEmpty()) {
            throw new IllegalArgumentException("Settings driver.* and dataSource exclude each other: set "
                    + settings.driverProperties().keySet() + " on the data source itself");
        }
        if (settings.isSet(DATA_SOURCE) && settings.isSet(PASSWORD) && !settings.isSet(USERNAME)) {
            throw new IllegalArgumentException("Missing setting username: a dataSource takes a password only with one");
        }
    }

    private static void requireNotBoth(Settings settings, Setting<?> one, Setting<?> other) {
        if (settings.isSet(one) && settings.isSet(other)) {
            throw new IllegalArgumentException("Settings " + one + " and " + other + " exclude each other: keep one");
        }
    }

    private static List<Setting<?>> withPoolSettings(Setting<?>... own) {
        List<Setting<?>> all = new ArrayList<>(List.of(own));
        all.addAll(PoolSettings.ALL);
        return List.copyOf(all);
    }
}

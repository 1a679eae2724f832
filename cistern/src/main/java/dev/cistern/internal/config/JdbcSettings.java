package dev.cistern.internal.config;

import java.time.Duration;
import java.util.List;
import java.util.Locale;
import javax.sql.CommonDataSource;

/** The settings that only a pool of JDBC connections has: the generated constants, and the rules about their values. */
public final class JdbcSettings extends JdbcConstants {

    private static final List<String> SECRET_WORDS = List.of("pass", "pwd", "secret", "token", "credential", "key");

    /** Matches names such as {@code keyStoreType} or {@code passwordFile}, which describe a secret but do not hold one. */
    private static final String ABOUT_A_SECRET = "(?i).*(type|encoding|file|path|location|provider|timeout|keywords)";

    private static final String PASSWORD_NAME = "(?i).*(password|pwd)\\d?";
    private static final String SWITCH = "(?i)true|false|on|off|yes|no|\\d{1,3}";

    private JdbcSettings() {}

    /** Whether a driver's property is a secret. Options such as {@code foreign_keys=1} only have names like one. */
    public static boolean isSecret(String name, String value) {
        if (!isSecretName(name) || name.matches(ABOUT_A_SECRET)) {
            return false;
        }
        boolean flag = value.equalsIgnoreCase("true") || value.equalsIgnoreCase("false");
        return name.matches(PASSWORD_NAME) ? !flag : !value.matches(SWITCH);
    }

    /** Returns the URL or the class name that tells which database the settings are for. */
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
            // Loading the URL as a class would fail with an error that quotes it, password included.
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
}

package dev.cistern.internal.dialect;

import java.sql.Driver;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The options that make a hung login end, for the drivers whose use of them is known. An unknown wrapper may count in other units
 * or log in again by itself, so it gets none.
 *
 * <p>A driver gives the login's socket timeout to every socket that it opens later, while {@code setNetworkTimeout} takes
 * it back from the current one only. So it is passed only where there will never be a second socket.
 */
public final class LoginOptions {
    public static final String SOCKET_TIMEOUT = "socketTimeout";

    private static final String CONNECT_TIMEOUT = "connectTimeout";
    private static final String AWS_MONITOR_MILLIS = "5000";
    private static final String HOSTS = "[^/?]*//([^/?]*)";
    private static final String ONE_HOST = "jdbc:(?:mysql|mariadb)://[^,/?]*(?:[/?].*)?";

    /** These turn reconnecting on, or bring in options that we cannot see. */
    private static final String MAY_RECONNECT =
            "(?i)autoReconnect\\w*+(?!=(?:false|no)\\b)|dnsSrv|useConfigs|propertiesTransform";

    private LoginOptions() {}

    /** The limit is for the whole attempt. A driver applies its own to each host in turn, so each gets a share. */
    public static Map<String, String> timeouts(Driver driver, String url, Properties given, int limitMillis) {
        String name = driver.getClass().getName();
        int millis = Math.max(1, limitMillis / hostsIn(url));
        // pgjdbc takes seconds, and turns them back into milliseconds in an int.
        long seconds =
                Math.max(1, Math.min((millis + (millis == limitMillis ? 999L : 0)) / 1000, Integer.MAX_VALUE / 1000));
        if (name.equals("org.postgresql.Driver")) {
            return Map.of(CONNECT_TIMEOUT, String.valueOf(seconds), SOCKET_TIMEOUT, String.valueOf(seconds));
        }
        if (name.equals("software.amazon.jdbc.Driver")) {
            return forAwsWrapper(url + " " + given, String.valueOf(seconds * 1000));
        }
        boolean mariadb = name.equals("org.mariadb.jdbc.Driver");
        if (!mariadb && !name.startsWith("com.mysql.")) {
            return Map.of();
        }
        String limit = String.valueOf(millis);
        // From version 3, MariaDB's driver applies its connect timeout to the whole login, and may follow a redirect.
        boolean needless = mariadb && driver.getMajorVersion() >= 3;
        boolean oneSocket = url.matches(ONE_HOST) && !mayReconnect(url + " " + given);
        return oneSocket && !needless
                ? Map.of(CONNECT_TIMEOUT, limit, SOCKET_TIMEOUT, limit)
                : Map.of(CONNECT_TIMEOUT, limit);
    }

    /**
     * It counts in milliseconds, and rounds them down to seconds for pgjdbc. When it moves to another socket it repeats
     * {@code setNetworkTimeout} there, unless it is told not to. Its topology monitor would take our limits for its own.
     */
    private static Map<String, String> forAwsWrapper(String options, String millis) {
        Map<String, String> timeouts = new HashMap<>();
        boolean mayStay = options.contains("transferSessionStateOnSwitch") || mayReconnect(options);
        for (String option : mayStay ? List.of(CONNECT_TIMEOUT) : List.of(CONNECT_TIMEOUT, SOCKET_TIMEOUT)) {
            if (!options.contains(option + "=")) {
                timeouts.put(option, millis);
                timeouts.put("topology-monitoring-" + option, AWS_MONITOR_MILLIS);
            }
        }
        return timeouts;
    }

    private static boolean mayReconnect(String options) {
        return Pattern.compile(MAY_RECONNECT).matcher(options).find();
    }

    /** MySQL's URLs may describe one host by a list in parentheses, whose commas separate no hosts. */
    private static int hostsIn(String url) {
        if (url.indexOf(',') < 0) {
            return 1;
        }
        Matcher hosts = Pattern.compile(HOSTS).matcher(url);
        return hosts.lookingAt() ? hosts.group(1).replaceAll("\\([^)]*\\)", "").split(",", -1).length : 1;
    }
}

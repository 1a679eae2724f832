package dev.cistern.internal.config;

import dev.cistern.Isolation;
import dev.cistern.ReadFrom;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings of a pool with several hosts: the generated constants, and the rules that involve more than one. */
public final class HostSettings extends HostConstants {

    /** Commas and spaces separate URLs only before the next {@code jdbc:}, because a URL may hold its own. */
    private static final String SEPARATOR = "[,\\s]+(?=jdbc:|$)";

    /** A replica's lag is polled several times within the limit, so a smaller limit would need too many polls. */
    private static final Duration LEAST_LAG_LIMIT = Duration.ofMillis(200);

    private HostSettings() {}

    /** Returns the URLs in {@code hosts}, or none if it is not set. */
    public static List<String> urls(Settings settings) {
        return settings.isSet(HOSTS) ? split(settings.require(HOSTS)) : List.of();
    }

    static List<String> split(String hosts) {
        return Pattern.compile(SEPARATOR)
                .splitAsStream(hosts)
                .map(Values::trim)
                .filter(url -> !url.isEmpty())
                .toList();
    }

    /** Returns the settings of an ordinary pool on one of the hosts. */
    public static Settings forHost(Settings settings, String url) {
        return settings.with(HOSTS, null)
                .with(READ_FROM, null)
                .with(MAX_REPLICA_LAG, null)
                .with(JdbcSettings.URL, url);
    }

    static void checkTogether(Settings settings) {
        List<String> urls = urls(settings);
        ReadFrom readFrom = settings.require(READ_FROM);
        Duration lag = settings.require(MAX_REPLICA_LAG);
        if (settings.isSet(HOSTS) && urls.size() < 2) {
            throw HOSTS.refusal("", "give two or more whole JDBC URLs, with commas between them; for one, set url");
        }
        if (Set.copyOf(urls).size() < urls.size()) {
            throw HOSTS.refusal("", "a URL is listed twice");
        }
        if (readFrom != ReadFrom.PRIMARY && urls.isEmpty()) {
            throw READ_FROM.refusal(Values.print(readFrom), "list the primary and its replicas in hosts");
        }
        if (readFrom != ReadFrom.PRIMARY
                && settings.get(JdbcSettings.TRANSACTION_ISOLATION) == Isolation.SERIALIZABLE) {
            throw READ_FROM.refusal(
                    Values.print(readFrom), "transactionIsolation is serializable, which only the primary can give");
        }
        if (!lag.isZero() && readFrom == ReadFrom.PRIMARY) {
            throw MAX_REPLICA_LAG.refusal(Values.print(lag), "no read goes to a replica until readFrom says so");
        }
        if (!lag.isZero() && lag.compareTo(LEAST_LAG_LIMIT) < 0) {
            throw MAX_REPLICA_LAG.refusal(
                    Values.print(lag), "use " + Values.print(LEAST_LAG_LIMIT) + " or more, or 0 for no limit");
        }
    }
}

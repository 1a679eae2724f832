package dev.cistern.internal.config;

import dev.cistern.Isolation;
import dev.cistern.ReadFrom;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;

/** The settings of a pool with several hosts. */
public final class HostSettings {
    public static final Setting<String> HOSTS =
            Setting.of("hosts", String.class, null).secret();
    public static final Setting<ReadFrom> READ_FROM = Setting.of("readFrom", ReadFrom.class, ReadFrom.PRIMARY);
    public static final Setting<Duration> MAX_REPLICA_LAG = Setting.of("maxReplicaLag", Duration.class, Duration.ZERO);

    /** A URL may hold commas and spaces of its own. */
    private static final Pattern SEPARATOR = Pattern.compile("[,\\s]+(?=jdbc:|$)");

    /** Lag is found by polling, which must be several times as frequent. */
    private static final Duration LEAST_LAG_LIMIT = Duration.ofMillis(200);

    private HostSettings() {}

    /** Empty if {@code hosts} is not set. */
    public static List<String> urls(Settings settings) {
        return split(settings.getOr(HOSTS, ""));
    }

    static List<String> split(String hosts) {
        return SEPARATOR
                .splitAsStream(hosts)
                .map(Values::trim)
                .filter(url -> !url.isEmpty())
                .toList();
    }

    /** The settings of an ordinary pool on one of the hosts. */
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

package dev.cistern.migration;

import dev.cistern.internal.config.Values;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Translates {@code jdbcInterceptors}, which is written {@code A;B(name=value,name=value)}. */
final class TomcatInterceptors {
    private static final Pattern INTERCEPTOR = Pattern.compile(
            "(?s)(?:org\\.apache\\.tomcat\\.jdbc\\.pool\\.(?:interceptor\\.)?)?([\\w.$]+)\\s*(?:\\((.*)\\))?");

    private final String key;
    private final Map<String, Value> unread = new HashMap<>();

    private TomcatInterceptors(String key, String parameters) {
        this.key = key;
        for (String parameter : parameters.split(",", -1)) {
            String[] parts = parameter.split("=", 2);
            if (parts.length == 2) {
                String name = Values.trim(parts[0]);
                unread.put(name, new Value(key + " " + name, parts[1]));
            } else if (!parameter.isBlank()) {
                throw new Refusal(key, "write its parameters as (name=value,name=value)");
            }
        }
    }

    static Outcome translate(Value list, int maxActive) {
        Outcome outcome = Outcome.NOTHING;
        for (String item : list.text().split(";", -1)) {
            Matcher parts = INTERCEPTOR.matcher(Values.trim(item));
            if (parts.matches()) {
                String name = parts.group(1);
                var interceptor =
                        new TomcatInterceptors(list.key() + " " + name, parts.group(2) == null ? "" : parts.group(2));
                outcome = interceptor.addTo(outcome, name, maxActive);
                for (String parameter : interceptor.unread.keySet()) {
                    outcome = outcome.remark(name + "'s " + parameter + " has no effect");
                }
            } else if (!item.isBlank()) {
                throw list.bad("write it as Name;Name(name=value,name=value)");
            }
        }
        return outcome.equals(Outcome.NOTHING) ? Outcome.needless("it is empty") : outcome;
    }

    private Outcome addTo(Outcome outcome, String name, int maxActive) {
        return switch (name) {
            case "ConnectionState", "StatementFinalizer", "StatementDecoratorInterceptor", "TrapException" ->
                outcome.remark(name + " is needless");
            case "ResetAbandonedTimer" -> outcome.and("activityResetsHold", true);
            case "QueryTimeoutInterceptor" ->
                outcome.and(
                        "queryTimeout",
                        Duration.ofSeconds(Math.max(0, read("queryTimeout", 1).number())));
            case "StatementCache" -> statementCache(outcome, maxActive);
            case "SlowQueryReport" -> slowQueries(outcome);
            case "SlowQueryReportJmx" -> slowQueries(outcome).and("jmx", true);
            default ->
                throw new Refusal(
                        key,
                        "Cistern cannot run this interceptor. Rewrite it as a StatementListener or a ConnectionHook");
        };
    }

    private Outcome statementCache(Outcome outcome, int maxActive) {
        boolean prepared = read("prepared", true).flag();
        boolean callable = read("callable", false).flag();
        int total = read("max", 50).number();
        return outcome.and("statementCacheSize", (prepared || callable) && total > 0 ? (total - 1) / maxActive + 1 : 0)
                .remark("StatementCache's max is for the whole pool, and is shared out among its connections");
    }

    private Outcome slowQueries(Outcome outcome) {
        int texts = Math.max(0, read("maxQueries", 1000).number());
        Duration threshold = read("threshold", 1000).millis();
        boolean logSlow = read("logSlow", true).flag() && texts > 0;
        boolean logFailed = read("logFailed", false).flag() && texts > 0;
        Duration least = threshold.isZero() ? Duration.ofMillis(1) : threshold; // To Cistern, zero means off.
        return outcome.and("slowQueryThreshold", logSlow ? least : Duration.ZERO)
                .and("logFailedQueries", logFailed)
                .and("sqlStatisticsSize", texts);
    }

    private Value read(String parameter, Object tomcatsDefault) {
        Value value = unread.remove(parameter);
        return value != null ? value : new Value(parameter, tomcatsDefault);
    }
}

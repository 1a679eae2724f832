package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.flag;
import static dev.cistern.migration.Rules.text;
import static dev.cistern.migration.Rules.unless;

import dev.cistern.migration.Table.Rule;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;

/** HikariCP's settings. A value that HikariCP corrects at its start is corrected in the same way, with a remark. */
final class HikariTable {
    private static final String SOURCES = "dataSource dataSourceClassName";
    private static final String PROVIDERS = "credentialsProvider credentialsProviderClassName";
    private static final int MAXIMUM = 10;
    private static final Duration LIFETIME = Duration.ofMinutes(30);
    private static final Duration CISTERNS_CONNECT_TIMEOUT = Duration.ofSeconds(10);

    static final Table TABLE = build();

    private HikariTable() {}

    private static Table build() {
        Table table = new Table();
        connecting(table);
        sizesAndTimes(table);
        session(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        table.row("jdbcUrl", "`url`", unless(SOURCES, text("url")));
        table.row("driverClassName", "`driverClassName`", forDriver(text("driverClassName")));
        table.row("dataSource", "`dataSource`, in place of the URL", Rules::dataSource);
        table.row(
                "dataSourceClassName",
                "`dataSource`, made and given its properties",
                unless("dataSource", HikariTable::bean));
        table.row(
                "dataSourceJNDI",
                "`dataSource`, looked up, if there is no other source",
                unless(SOURCES + " jdbcUrl", Rules::lookUp));
        table.row(
                "dataSourceProperties",
                "`driver.*`, or the properties of the data source's class. Also written dataSource.name=value",
                HikariTable::properties);
        table.entries("dataSourceProperties", "dataSourceProperties").entries("dataSource", "dataSourceProperties");
        table.row("username", "`username`", unless(PROVIDERS + " credentials", text("username")));
        table.row("password", "`password`", unless(PROVIDERS + " credentials", HikariTable::password));
        table.row(
                "credentials",
                "`username` and `password`",
                unless(
                        PROVIDERS,
                        (value, given) -> to("username", part(value, "getUsername"))
                                .and("password", part(value, "getPassword"))));
        Rule provider = (value, given) -> to("credentialsProvider", Adapters.credentialsProvider(value))
                .remark("adapted; its class still needs HikariCP's jar");
        table.row(
                "credentialsProvider",
                "`credentialsProvider`, through an adapter. It is asked again when the server rejects a login",
                provider);
        table.row("credentialsProviderClassName", "As above", unless("credentialsProvider", provider));
        table.row("poolName", "`name`", text("name"));
        table.row(
                "initializationFailTimeout",
                "Above 0: `startCheck=fail`, with this as `startTimeout`. Otherwise `startCheck=continue`",
                (value, given) -> value.millis().isZero()
                        ? to("startCheck", "continue")
                        : to("startCheck", "fail").and("startTimeout", value.millis()));
    }

    private static void sizesAndTimes(Table table) {
        table.row("maximumPoolSize", "`maxSize`", (value, given) -> to("maxSize", maximum(given)));
        table.row(
                        "minimumIdle",
                        "`minSize`, which also counts connections in use. At most `maxSize`. Unset: `maxSize`, or 2 with the starter",
                        (value, given) -> Rules.size("minSize", value.atLeast(0), maximum(given)))
                .unset(given -> Rules.defaultSize(given, maximum(given)));
        table.row(
                "connectionTimeout",
                "`acquireTimeout`. If it is above 10 s, also `connectTimeout`. 0: wait for ever",
                HikariTable::connectionTimeout);
        table.row(
                "loginTimeout",
                "`connectTimeout`, read as seconds. 0: Cistern's 10 s",
                (value, given) -> value.seconds().isZero()
                        ? needless("Cistern never lets a login hang; see connectTimeout")
                        : to("connectTimeout", value.seconds()));
        table.row("validationTimeout", "`validationTimeout`. Unset: Cistern's 3 s", (value, given) -> {
            if (value.millis().isZero()) {
                throw value.bad("use a time above 0");
            }
            return to("validationTimeout", value.millis());
        });
        table.row(
                "idleTimeout",
                "`idleTimeout`. As in HikariCP, under 10 s becomes 10 min, and a value above `maxLifetime` minus 1 s turns it off",
                HikariTable::idleTimeout);
        table.row(
                "maxLifetime",
                "`maxLifetime`. As in HikariCP, a value under 30 s becomes 30 min",
                (value, given) -> corrected("maxLifetime", value, lifetime(given)));
        table.row(
                "keepaliveTime",
                "`keepAlive`. If it is under 30 s, or not under `maxLifetime`, you get Cistern's 2 min",
                (value, given) ->
                        isUnder(value.millis(), 30) || outlives(value.millis().plusMillis(1), given)
                                ? needless("HikariCP turned this value off; Cistern's own keepAlive holds")
                                : to("keepAlive", value.millis()));
        table.row(
                "leakDetectionThreshold",
                "`suspectTimeout` and `traceBorrows`. As in HikariCP, it is off if under 2 s or over `maxLifetime`",
                (value, given) ->
                        value.millis().isZero() || isUnder(value.millis(), 2) || outlives(value.millis(), given)
                                ? needless("at this value it was off")
                                : to("suspectTimeout", value.millis()).and("traceBorrows", true));
    }

    private static void session(Table table) {
        table.row("autoCommit", "`autoCommit`", flag("autoCommit"));
        table.row("readOnly", "`readOnly`", flag("readOnly"));
        table.row("transactionIsolation", "`transactionIsolation`", Rules::isolation);
        table.row(
                "catalog",
                "`catalog`. Needless on PostgreSQL, H2, Oracle and SQLite, whose drivers ignore it",
                Rules::catalog);
        table.row(
                "schema",
                "`schema`. Needless on MySQL, MariaDB, SQL Server and SQLite, whose drivers ignore it",
                Rules::schema);
        table.row("connectionInitSql", "`initSql`. It also runs after each session reset", text("initSql"));
        table.row("connectionTestQuery", "`validationQuery`", text("validationQuery"));
        table.row("isolateInternalQueries", needless("Cistern's own SQL runs under auto-commit"));
        Rule override = (value, given) -> to("errorClassifier", Adapters.errorClassifier(value))
                .remark("adapted; its class still needs HikariCP's jar");
        table.row("exceptionOverride", "`errorClassifier`, through an adapter", override);
        table.row("exceptionOverrideClassName", "As above", unless("exceptionOverride", override));
    }

    private static void others(Table table) {
        table.row("registerMbeans", "`jmx`", flag("jmx"));
        table.row("allowPoolSuspension", needless("pause() and resume() always work"));
        table.row("metricRegistry metricsTrackerFactory", ignored("use cistern-micrometer, or add a PoolListener"));
        table.row("healthCheckRegistry healthCheckProperties", ignored("call health() from your health check"));
        table.entries("healthCheckProperties", "healthCheckProperties");
        table.row(
                "threadFactory scheduledExecutor",
                ignored("Cistern runs its own daemon threads, and ends them when it closes"));
        table.row("logWriter", needless("Cistern logs through System.Logger"));
        table.leftovers("type", needless("only the framework reads it"));
    }

    private static boolean usesSource(Given given) {
        return given.has("dataSource")
                || given.has("dataSourceClassName")
                || (given.has("dataSourceJNDI") && !given.has("jdbcUrl"));
    }

    private static Rule forDriver(Rule rule) {
        return (value, given) ->
                usesSource(given) ? needless("connections come from a data source") : rule.apply(value, given);
    }

    private static Outcome bean(Value className, Given given) {
        return to(
                        "dataSource",
                        Sources.bean(
                                className,
                                given.or("dataSourceProperties", Map.of()).entries()))
                .remark("a new " + className.text());
    }

    private static Outcome properties(Value value, Given given) {
        if (given.has("dataSourceClassName") && !given.has("dataSource")) {
            return bean(given.or("dataSourceClassName", ""), given)
                    .remark("with " + value.entries().keySet());
        }
        return forDriver((properties, all) -> Rules.driverProperties(properties.entries()))
                .apply(value, given);
    }

    private static Outcome password(Value value, Given given) {
        return usesSource(given) && !given.has("username")
                ? needless("a data source was given it only with a user")
                : Rules.password(value);
    }

    private static String part(Value credentials, String getter) {
        return Objects.toString(Adapters.read(credentials, credentials.raw(), getter), "");
    }

    private static int maximum(Given given) {
        return given.or("maximumPoolSize", MAXIMUM).atLeast(1);
    }

    /** HikariCP gives a login this long too, so a slow one that worked there must work here. */
    private static Outcome connectionTimeout(Value value, Given given) {
        if (value.isText() && value.isNegative()) {
            throw value.bad("use 0 or more");
        }
        Outcome outcome = Rules.acquireTimeout(value.millis());
        return value.millis().compareTo(CISTERNS_CONNECT_TIMEOUT) > 0
                ? outcome.and("connectTimeout", value.millis())
                : outcome;
    }

    private static Outcome idleTimeout(Value value, Given given) {
        if (outlives(value.millis().plusSeconds(1), given)) {
            return corrected("idleTimeout", value, Duration.ZERO);
        }
        return corrected("idleTimeout", value, isUnder(value.millis(), 10) ? Duration.ofMinutes(10) : value.millis());
    }

    /** A negative lifetime is corrected like a short one: only 0 means for ever. */
    private static Duration lifetime(Given given) {
        Value value = given.or("maxLifetime", LIFETIME);
        return isUnder(value.millis(), 30) || (value.isText() && value.isNegative()) ? LIFETIME : value.millis();
    }

    private static boolean outlives(Duration time, Given given) {
        return !lifetime(given).isZero() && time.compareTo(lifetime(given)) > 0;
    }

    private static boolean isUnder(Duration time, int seconds) {
        return !time.isZero() && time.toSeconds() < seconds;
    }

    private static Outcome corrected(String setting, Value asked, Duration used) {
        return used.equals(asked.millis())
                ? to(setting, used)
                : to(setting, used).remark("as HikariCP corrected it");
    }
}

package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.refused;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.flag;
import static dev.cistern.migration.Rules.text;
import static dev.cistern.migration.Rules.unless;

import java.time.Duration;
import java.util.stream.Stream;

/** The settings of Commons DBCP2, which is also the pool behind a Tomcat resource that names no factory. */
final class Dbcp2Table {
    private static final int MAX_TOTAL = 8;
    private static final int IN_PLACE_OF_NO_LIMIT = 1000;
    private static final int STATEMENTS = 100;
    private static final String PERIODS = "timeBetweenEvictionRunsMillis durationBetweenEvictionRuns";
    private static final String IDLE_TIMES =
            "minEvictableIdleTimeMillis minEvictableIdle softMinEvictableIdleTimeMillis softMinEvictableIdle";

    static final Table TABLE = build();

    private Dbcp2Table() {}

    private static Table build() {
        Table table = new Table().ignoringUnknownKeys();
        connecting(table);
        sizesAndTimes(table);
        validation(table);
        session(table);
        longLoans(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        DbcpFamily.login(table);
        table.row(
                "connectionProperties",
                "`driver.*`",
                (value, given) -> Rules.driverProperties(DbcpFamily.connectionProperties(value)));
        table.row("connectionFactoryClassName", refused("give Cistern a dataSource that makes the connections"));
        table.row("loginTimeout", ignored("DBCP2 never supported it; Cistern's is connectTimeout"));
    }

    private static void sizesAndTimes(Table table) {
        table.row("maxTotal", "`maxSize`. Unset: 8. Below 0, which was no limit: 1000", Dbcp2Table::maxSize)
                .unset(given -> given.has("maxActive")
                        ? null
                        : Rules.defaultMaximum(given, MAX_TOTAL, "initialSize", "minIdle"));
        table.leftovers(
                "maxActive", "The first DBCP's name for the cap: `maxSize`", unless("maxTotal", Dbcp2Table::maxSize));
        table.row(
                "initialSize",
                "`initialSize`, at most `maxSize`",
                (value, given) -> Rules.size("initialSize", value.number(), mostIdle(given)));
        table.row(
                "minIdle",
                "`minSize`, at most `maxSize`",
                (value, given) -> Rules.size("minSize", value.number(), mostIdle(given)));
        table.row(
                "maxIdle",
                "`maxIdle`. Unset or below 0: no limit",
                (value, given) -> value.number() < 0
                        ? needless("Cistern has no limit by default")
                        : fewestIdle(to("maxIdle", mostIdle(given)), given));
        table.row(
                "maxWait maxWaitMillis",
                "`acquireTimeout`. Below 0: for ever. Unset: Cistern's 30 s",
                (value, given) -> value.isNegative()
                        ? Rules.acquireTimeout(Duration.ZERO)
                        : to("acquireTimeout", value.millis()));
        table.row(
                "maxConnLifetimeMillis maxConn",
                "`maxLifetime`. 0 or less: never. Unset: Cistern's 30 min",
                Rules.millis("maxLifetime"));
        table.row(
                IDLE_TIMES,
                "`idleTimeout`, the shortest that is above 0, if the evictor ran. Otherwise Cistern's 10 min",
                Dbcp2Table::idleTimeout);
        table.row(PERIODS, needless("Cistern does each task when it is due"));
        table.row("numTestsPerEvictionRun evictionPolicyClassName lifo", needless("it tunes DBCP2's internals"));
    }

    private static void validation(Table table) {
        table.row("testOnBorrow", Rules.TEST_ON_BORROW, Rules::testOnBorrow);
        table.row("testOnReturn", "`validateOnReturn`", flag("validateOnReturn"));
        table.row("testOnCreate", "`validateOnConnect`", flag("validateOnConnect"));
        table.row(
                "testWhileIdle",
                "True: `keepAlive`, at the evictor's period. Otherwise Cistern's 2 min",
                (value, given) -> value.flag() && !period(given).isZero()
                        ? to("keepAlive", period(given))
                        : needless("Cistern checks idle connections in any case; see keepAlive"));
        table.row("validationQuery", "`validationQuery`", text("validationQuery"));
        table.row("validationQueryTimeout", Rules.VALIDATION_SECONDS, Rules::validationSeconds);
        table.row("fastFailValidation", needless("Cistern closes a connection after a fatal error"));
        table.row(
                "disconnectionSqlCodes disconnectionIgnoreSqlCodes",
                ignored("Cistern knows each driver's fatal errors; add your own with an errorClassifier"));
        table.entries("disconnectionSqlCodes", "disconnectionSqlCodes")
                .entries("disconnectionIgnoreSqlCodes", "disconnectionIgnoreSqlCodes");
    }

    private static void session(Table table) {
        DbcpFamily.sessionDefaults(table);
        table.row("defaultSchema", "`schema`, where the driver has schemas", Rules::schema);
        table.row("defaultQueryTimeout", "`queryTimeout`, read as seconds", Rules.seconds("queryTimeout"));
        DbcpFamily.initSql(table, "connectionInitSqls");
        table.row(
                "rollbackOnReturn",
                "Refused if false, when the return committed open work. Otherwise needless",
                (value, given) -> !value.flag()
                                && given.or("enableAutoCommitOnReturn", true).flag()
                                && given.or("autoCommitOnReturn", true).flag()
                                && !given.or("defaultAutoCommit", true).flag()
                        ? Rules.COMMITS_ON_RETURN
                        : needless("Cistern always rolls back open work on return"));
        table.row(
                "enableAutoCommitOnReturn autoCommitOnReturn cacheState",
                needless("each borrower starts with the pool's settings"));
        table.row(
                "poolPreparedStatements maxOpenPreparedStatements",
                "`statementCacheSize`, if pooling is on. No limit: 100",
                (value, given) -> {
                    int size = given.or("maxOpenPreparedStatements", -1).number();
                    return given.isOn("poolPreparedStatements")
                            ? to("statementCacheSize", size > 0 ? size : STATEMENTS)
                            : needless("statements are not pooled");
                });
        table.row("clearStatementPoolOnReturn", needless("Cistern clears its cache when a session changes"));
    }

    private static void longLoans(Table table) {
        table.row(
                "removeAbandonedOnBorrow removeAbandonedOnMaintenance removeAbandonedTimeout",
                "`abandonTimeout` with `activityResetsHold`, read as seconds, if removal is on. Unset: 300 s."
                        + " On borrow alone: only when the pool is full",
                Dbcp2Table::removeAbandoned);
        table.leftovers("removeAbandoned", ignored("DBCP2 ignored it too; it reads removeAbandonedOnBorrow"));
        table.row("logAbandoned", "`traceBorrows`", flag("traceBorrows"));
        table.row("abandonedUsageTracking", needless("Cistern reports where a loan was borrowed"));
    }

    private static void others(Table table) {
        table.row("jmxName", "`jmx`, under Cistern's own object name", (value, given) -> to("jmx", true));
        table.row("registerConnectionMBean", needless("Cistern has one MBean for the pool"));
        table.row("accessToUnderlyingConnectionAllowed", needless("unwrap always gives the driver's connection"));
        table.row("logWriter abandonedLogWriter logExpiredConnections", needless("Cistern logs through System.Logger"));
        Rules.containersAttributes(table);
    }

    private static int maximum(Given given) {
        Value cap = given.or(given.has("maxTotal") ? "maxTotal" : "maxActive", MAX_TOTAL);
        return cap.number() < 0 ? IN_PLACE_OF_NO_LIMIT : cap.atLeast(1);
    }

    private static Outcome maxSize(Value value, Given given) {
        Outcome outcome = to("maxSize", maximum(given));
        return value.number() < 0 ? outcome.remark("Cistern always has a limit") : outcome;
    }

    private static int mostIdle(Given given) {
        int maxIdle = given.or("maxIdle", -1).number();
        return maxIdle < 0 ? maximum(given) : Math.min(maxIdle, maximum(given));
    }

    /** Cistern's default minimum must not be above the most that may be idle. */
    private static Outcome fewestIdle(Outcome maxIdle, Given given) {
        return mostIdle(given) < 2 && !given.has("minIdle") ? maxIdle.and("minSize", 0) : maxIdle;
    }

    private static Duration period(Given given) {
        return shortest(PERIODS, given);
    }

    /** The shortest of these times that is above zero, or else zero. */
    private static Duration shortest(String names, Given given) {
        return Stream.of(names.split(" "))
                .map(name -> given.or(name, 0).millis())
                .filter(time -> !time.isZero())
                .min(Duration::compareTo)
                .orElse(Duration.ZERO);
    }

    private static Outcome idleTimeout(Value value, Given given) {
        return period(given).isZero()
                ? needless("it had no effect, as no evictor ran; Cistern's own idleTimeout holds")
                : to("idleTimeout", shortest(IDLE_TIMES, given));
    }

    private static Outcome removeAbandoned(Value value, Given given) {
        boolean byEvictor =
                given.isOn("removeAbandonedOnMaintenance") && !period(given).isZero();
        if (!byEvictor && !given.isOn("removeAbandonedOnBorrow")) {
            return needless("removal was off, and Cistern takes nothing back by time unless asked");
        }
        // DBCP2 counts from a connection's last use.
        Outcome outcome = to(
                        "abandonTimeout",
                        given.or("removeAbandonedTimeout", 300).seconds())
                .and("activityResetsHold", true);
        return byEvictor ? outcome : outcome.and("abandonWhenPercentFull", 100);
    }
}

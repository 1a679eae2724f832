package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.refused;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.flag;
import static dev.cistern.migration.Rules.text;

import java.time.Duration;

/** The settings of Druid's pool and of its Spring Boot starter. */
final class DruidTable {
    private static final int MAX_ACTIVE = 8;
    private static final int STATEMENTS = 10;

    static final Table TABLE = build();

    private DruidTable() {}

    private static Table build() {
        Table table = new Table().ignoringUnknownKeys();
        connecting(table);
        sizesAndTimes(table);
        validation(table);
        session(table);
        longLoans(table);
        monitoring(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        DbcpFamily.login(table);
        table.row("name", "`name`", text("name"));
        table.row(
                "connectionProperties connectProperties",
                "`driver.*`, but for Druid's own. An encrypted password is refused",
                DruidFilters::properties);
        table.entries("connectionProperties", "connectionProperties").entries("connectProperties", "connectProperties");
        table.row(
                "passwordCallback passwordCallbackClassName userCallback",
                refused("Cistern would log in with the wrong credentials. Give it a credentialsProvider"));
        table.row("loginTimeout", ignored("it set DriverManager's; Cistern's is connectTimeout"));
        table.row(
                "connectTimeout",
                "`connectTimeout`. 0 or less: Cistern's 10 s",
                (value, given) -> value.millis().isZero()
                        ? needless("Cistern never lets a login hang")
                        : to("connectTimeout", value.millis()));
        table.row(
                "socketTimeout",
                "The driver's read timeout, on MySQL, MariaDB, PostgreSQL, SQL Server and Oracle. Otherwise ignored",
                DruidTable::socketTimeout);
        table.row(
                "initExceptionThrow",
                "`startCheck`",
                (value, given) -> to("startCheck", value.flag() ? "fail" : "continue"));
        table.row("failFast", "`failFast`", flag("failFast"));
        table.row(
                "connectionErrorRetryAttempts timeBetweenConnectErrorMillis breakAfterAcquireFailure",
                needless("Cistern tries again, with growing pauses, until the server is back"));
    }

    private static void sizesAndTimes(Table table) {
        Rules.maxActive(table, "`maxSize`. Unset: 8", MAX_ACTIVE, DruidTable::maximum);
        table.row(
                "initialSize",
                "`initialSize`, at most `maxSize`",
                (value, given) -> Rules.size("initialSize", value.number(), maximum(given)));
        table.row(
                "minIdle",
                "`minSize`, at most `maxSize`",
                (value, given) -> Rules.size("minSize", value.number(), maximum(given)));
        table.row(
                "maxWait",
                "`acquireTimeout`. 0 or less: for ever. Unset: Cistern's 30 s",
                (value, given) -> Rules.acquireTimeout(value.millis()));
        table.row(
                "maxWaitThreadCount",
                "`maxWaiters`, if above 0",
                (value, given) -> value.number() > 0 ? to("maxWaiters", value.number()) : needless("it sets no limit"));
        table.row("minEvictableIdleTimeMillis", "`idleTimeout`. Unset: Cistern's 10 min", Rules.millis("idleTimeout"));
        table.row("maxEvictableIdleTimeMillis", needless("Cistern checks and renews the connections that it keeps"));
        table.row(
                "phyTimeoutMillis",
                "`maxLifetime`. 0 or less: never. Unset: Cistern's 30 min",
                Rules.millis("maxLifetime"));
        table.row("phyMaxUseCount", "`maxUses`", (value, given) -> to("maxUses", value.count()));
        table.row("timeBetweenEvictionRunsMillis", needless("Cistern does each task when it is due"));
        table.row("maxIdle numTestsPerEvictionRun", needless("Druid never used it"));
    }

    private static void validation(Table table) {
        table.row("testOnBorrow", Rules.TEST_ON_BORROW, Rules::testOnBorrow);
        table.row("testOnReturn", "`validateOnReturn`", flag("validateOnReturn"));
        table.row(
                "testWhileIdle",
                needless("Cistern checks any connection that has not answered within validationInterval"));
        table.row(
                "keepAlive keepAliveBetweenTimeMillis",
                "`keepAlive`, if it is on. Otherwise Cistern's 2 min",
                (value, given) -> given.isOn("keepAlive")
                        ? to(
                                "keepAlive",
                                given.or("keepAliveBetweenTimeMillis", 120_000).millis())
                        : needless("Cistern checks idle connections in any case"));
        table.row("validationQuery", "`validationQuery`", text("validationQuery"));
        table.row("validationQueryTimeout", Rules.VALIDATION_SECONDS, Rules::validationSeconds);
        table.row(
                "validConnectionChecker validConnectionCheckerClassName exceptionSorter exceptionSorterClassName",
                ignored("Cistern knows each driver; for rules of your own, give it a validator or an errorClassifier"));
    }

    private static void session(Table table) {
        DbcpFamily.sessionDefaults(table);
        DbcpFamily.initSql(table, "connectionInitSqls initConnectionSqls");
        table.row("queryTimeout", "`queryTimeout`, read as seconds", Rules.seconds("queryTimeout"));
        table.row("transactionQueryTimeout", ignored("Cistern has one queryTimeout, in a transaction or not"));
        table.row(
                "poolPreparedStatements maxPoolPreparedStatementPerConnectionSize maxOpenPreparedStatements",
                "`statementCacheSize`. Pooling without a size: 10",
                DruidTable::statementCache);
        table.row(
                "keepConnectionUnderlyingTransactionIsolation useLocalSessionState",
                needless("each borrower starts with the pool's settings"));
    }

    private static void longLoans(Table table) {
        table.row(
                "removeAbandoned removeAbandonedTimeout removeAbandonedTimeoutMillis",
                "`abandonTimeout` with `activityResetsHold`, if removal is on. Unset: 300 s",
                DruidTable::removeAbandoned);
        table.row("logAbandoned", "`traceBorrows`", flag("traceBorrows"));
    }

    private static void monitoring(Table table) {
        table.row("filters filter", "See [Filters](#filters)", DruidFilters::filters);
        table.entries("filter", "filter");
        table.row("proxyFilters", ignored("Cistern runs no filter of Druid's; add a StatementListener"));
        table.row(
                "statViewServlet webStatFilter aopPatterns",
                ignored("Druid's console does not show a Cistern pool; use cistern-report or cistern-micrometer"));
        for (String group : new String[] {"statViewServlet", "webStatFilter", "aopPatterns"}) {
            table.entries(group, group);
        }
        table.row(
                "statLogger statLoggerClassName timeBetweenLogStatsMillis transactionThresholdMillis",
                ignored("use cistern-micrometer, or add a PoolListener"));
        table.row(
                "useGlobalDataSourceStat resetStatEnable clearFiltersEnable loadSpifilterSkip checkExecuteTime objectName",
                needless("it serves Druid's own statistics"));
    }

    private static void others(Table table) {
        table.row("dbType oracle usePingMethod", needless("Cistern tells the database from its driver"));
        table.row(
                "init asyncInit enable useUnfairLock notFullTimeoutRetryCount onFatalErrorMaxActive maxCreateTaskCount"
                        + " createScheduler destroyScheduler asyncCloseConnectionEnable killWhenSocketReadTimeout"
                        + " initVariants initGlobalVariants sharePreparedStatements useOracleImplicitCache",
                needless("it tunes Druid's internals"));
        table.row("accessToUnderlyingConnectionAllowed", needless("unwrap always gives the driver's connection"));
        table.row("logWriter logDifferentThread dupCloseLogEnable", needless("Cistern logs through System.Logger"));
        Rules.containersAttributes(table);
    }

    private static int maximum(Given given) {
        return Rules.givenMaxActive(given, MAX_ACTIVE).atLeast(1);
    }

    private static Outcome socketTimeout(Value value, Given given) {
        long millis = value.millis().toMillis();
        if (millis == 0) {
            return needless("it sets no limit");
        }
        if (Rules.isOneOf(given, "postgresql")) {
            return to(Rules.DRIVER + "socketTimeout", (millis + 999) / 1000).remark("in seconds");
        }
        if (Rules.isOneOf(given, "oracle")) {
            return to(Rules.DRIVER + "oracle.jdbc.ReadTimeout", millis);
        }
        return Rules.isOneOf(given, "mysql|mariadb|sqlserver")
                ? to(Rules.DRIVER + "socketTimeout", millis)
                : ignored("set the driver's own read timeout in the URL");
    }

    /** A size above zero turns Druid's cache on by itself. */
    private static Outcome statementCache(Value value, Given given) {
        String size = given.has("maxPoolPreparedStatementPerConnectionSize")
                ? "maxPoolPreparedStatementPerConnectionSize"
                : "maxOpenPreparedStatements";
        boolean on = given.or("poolPreparedStatements", given.has(size)).flag();
        return to(
                "statementCacheSize",
                on ? Math.max(0, given.or(size, STATEMENTS).number()) : 0);
    }

    /** Druid spares a connection while it runs a statement, so a long query must not count as a leak here. */
    private static Outcome removeAbandoned(Value value, Given given) {
        Duration timeout = given.has("removeAbandonedTimeoutMillis")
                ? given.or("removeAbandonedTimeoutMillis", 0).millis()
                : given.or("removeAbandonedTimeout", 300).seconds();
        return given.isOn("removeAbandoned")
                ? to("abandonTimeout", timeout).and("activityResetsHold", true)
                : needless("removeAbandoned is off, and Cistern takes nothing back by time unless asked");
    }
}

package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.refused;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.text;
import static dev.cistern.migration.Rules.unless;

import java.time.Duration;

/** The settings of XAPool's pools, and of the data sources under them. */
final class XaPoolTable {
    private static final int MAX_SIZE = 50;
    private static final int WAIT_MILLIS = 300_000;

    static final Table TABLE = build();

    private XaPoolTable() {}

    private static Table build() {
        Table table = new Table();
        connecting(table);
        sizesAndTimes(table);
        transactions(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        table.row("url", "`url`", unless("dataSource", text("url")));
        table.row(
                "driverName",
                "`driverClassName`",
                (value, given) -> !given.has("url") && given.has("dataSourceName")
                        ? needless("connections come from a data source")
                        : unless("dataSource", text("driverClassName")).apply(value, given));
        table.row("user", "`username`", text("username"));
        table.row("password", "`password`", (value, given) -> Rules.password(value));
        table.row(
                "dataSource",
                "`dataSource`, if it is a driver's own. One of XAPool's is refused: give its settings",
                (value, given) -> value.raw().getClass().getName().startsWith("org.enhydra.")
                        ? refused("give its url and driverName, or the driver's own XADataSource")
                        : Rules.dataSource(value, given));
        table.row(
                "dataSourceName",
                "`dataSource`, looked up, if there is no other source",
                unless("dataSource url", Rules::lookUp));
        table.row("transactionIsolation", "`transactionIsolation`. Below 0: the driver's", Rules::isolation);
        table.row(
                "preparedStmtCacheSize",
                "`statementCacheSize`. Unset: none, as XAPool's lasted for one loan only",
                (value, given) -> to("statementCacheSize", value.atLeast(0)));
    }

    private static void sizesAndTimes(Table table) {
        table.row("maxSize", "`maxSize`. Unset: 50", (value, given) -> to("maxSize", maximum(given)))
                .unset(given -> given.has("initSize") ? null : Rules.defaultMaximum(given, MAX_SIZE, "minSize"));
        table.row(
                "initSize",
                "`maxSize`, which is what this constructor argument sets",
                unless("maxSize", (value, given) -> to("maxSize", maximum(given))));
        table.row("minSize", "`minSize`", (value, given) -> {
            if (value.number() > poolsMaximum(given)) {
                throw value.bad("it is above maxSize (" + poolsMaximum(given) + "); lower one or raise the other");
            }
            return Rules.size("minSize", value.atLeast(0), maximum(given));
        });
        table.row(
                "lifeTime",
                "`idleTimeout`: it is idle time, not age. 0 or less: 1 ms",
                (value, given) -> value.millis().isZero()
                        ? to("idleTimeout", Duration.ofMillis(1)).remark("at once; in Cistern 0 means never")
                        : to("idleTimeout", value.millis()));
        table.row(
                "maxLifeTime", "`maxLifetime`. 0 or less: never. Unset: Cistern's 30 min", Rules.millis("maxLifetime"));
        table.row("deadLockMaxWait", "`acquireTimeout`. 0 or less: no wait. Unset: 5 min", XaPoolTable::acquireTimeout)
                .unset(given -> given.withDefaults() ? WAIT_MILLIS : null);
        table.row(
                "deadLockRetryWait",
                "0 makes `acquireTimeout` endless, as it did. Otherwise needless",
                (value, given) -> value.millis().isZero()
                        ? acquireTimeout(value, given)
                        : needless("a waiter is woken when there is a connection for it"));
        table.row("sleepTime", needless("Cistern does each task when it is due"));
        table.row(
                "checkLevelObject",
                "2 or 4: a `validationInterval` of 0. Others: Cistern's 500 ms",
                (value, given) -> runsTestStatement(given)
                        ? to("validationInterval", Duration.ZERO)
                        : needless("Cistern checks any connection that has not answered within validationInterval"));
        table.row(
                "jdbcTestStmt",
                "`validationQuery`, at check level 2 or 4",
                (value, given) -> runsTestStatement(given)
                        ? to("validationQuery", value.text())
                        : needless("it never ran at this checkLevelObject; Cistern checks with isValid"));
    }

    private static void transactions(Table table) {
        table.row(
                "transactionManager transactionManagerName",
                refused(
                        "without a manager, work would commit outside its transaction. Remove this, add cistern-jta, and call"
                                + " dev.cistern.jta.Jta.attach(pool, transactionManager) with the driver's XADataSource, or"
                                + " Jta.attachAsLastResource with a plain driver"));
        table.row(
                "maxCon",
                "`maxSize`, if above 0 and smaller",
                (value, given) -> maximum(given) < poolsMaximum(given)
                        ? to("maxSize", maximum(given))
                        : needless("maxSize bounds every connection, those that transactions hold too"));
        table.row("minCon", needless("XAPool never used it"));
        table.row(
                "dataSource.deadLockMaxWait dataSource.deadLockRetryWait",
                needless("a transaction waits for its connection within acquireTimeout"));
        table.row(
                "commitOnPrepare",
                "Refused if true: attach a plain driver as the last resource",
                (value, given) -> value.flag()
                        ? refused(
                                "Cistern never commits in prepare. Remove this, and make a plain driver the last resource with Jta.attachAsLastResource")
                        : needless("Cistern never commits in prepare"));
        table.row("transactionTimeout", ignored("XAPool never enforced it; set it on the transaction manager"));
    }

    private static void others(Table table) {
        table.row("description", needless("it was only a label; Cistern's is name"));
        table.row("loginTimeout", ignored("XAPool never applied it; Cistern's is connectTimeout"));
        table.row("generation", needless("Cistern counts generations itself; purge() starts a new one"));
        table.row("GC", needless("Cistern never calls System.gc()"));
        table.row("threadFactory", ignored("Cistern runs its own daemon threads, and ends them when it closes"));
        table.row("debug verbose logWriter logger", needless("Cistern logs through System.Logger"));
    }

    private static int poolsMaximum(Given given) {
        return given.or(given.has("maxSize") ? "maxSize" : "initSize", MAX_SIZE).atLeast(1);
    }

    private static int maximum(Given given) {
        int physical = given.or("maxCon", 0).number();
        return physical > 0 ? Math.min(physical, poolsMaximum(given)) : poolsMaximum(given);
    }

    /** XAPool adds up its retry waits until they pass the limit, which waits of 0 never do. */
    private static Outcome acquireTimeout(Value value, Given given) {
        Duration limit = given.or("deadLockMaxWait", WAIT_MILLIS).millis();
        return !limit.isZero() && given.or("deadLockRetryWait", 10_000).millis().isZero()
                ? to("acquireTimeout", Outcome.FOR_EVER).remark("for ever, as deadLockRetryWait is 0")
                : to("acquireTimeout", limit);
    }

    private static boolean runsTestStatement(Given given) {
        int level = given.or("checkLevelObject", 0).number();
        return level == 2 || level == 4;
    }
}

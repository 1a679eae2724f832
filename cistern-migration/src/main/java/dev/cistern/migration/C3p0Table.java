package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.refused;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.flag;
import static dev.cistern.migration.Rules.seconds;
import static dev.cistern.migration.Rules.text;
import static dev.cistern.migration.Rules.unless;

/** The settings of c3p0. Where Hibernate has a name of its own for one, it stands second and wins, as it did. */
final class C3p0Table {
    private static final int MAX_POOL_SIZE = 15;
    private static final int MIN_POOL_SIZE = 3;

    static final Table TABLE = build();

    private C3p0Table() {}

    private static Table build() {
        Table table = new Table().ignoringUnknownKeys();
        connecting(table);
        sizesAndTimes(table);
        validation(table);
        session(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        table.row("jdbcUrl", "`url`", text("url"));
        table.row("driverClass", "`driverClassName`", text("driverClassName"));
        table.row("user overrideDefaultUser", "`username`", text("username"));
        table.row("password overrideDefaultPassword", "`password`", (value, given) -> Rules.password(value));
        table.row("properties", "`driver.*`", (value, given) -> Rules.driverProperties(value.entries()));
        table.entries("properties", "properties");
        table.row("dataSourceName", "`name`", text("name"));
        table.row("connectionPoolDataSource", refused("give the driver's own data source as cistern.dataSource"));
        table.row("loginTimeout", ignored("Cistern's is connectTimeout"));
        table.row(
                "acquireRetryAttempts acquireRetryDelay breakAfterAcquireFailure",
                needless("Cistern tries again, with growing pauses, until the server is back"));
        table.row("userOverridesAsString", ignored("all users share the pool's settings"));
    }

    private static void sizesAndTimes(Table table) {
        table.row("maxPoolSize max_size", "`maxSize`. Unset: 15", (value, given) -> to("maxSize", maximum(given)))
                .unset(given -> given.has("max_size")
                        ? null
                        : Rules.defaultMaximum(given, MAX_POOL_SIZE, "minPoolSize", "min_size", "initialPoolSize"));
        table.row(
                        "minPoolSize min_size",
                        "`minSize`, at most `maxSize`. Unset: 3",
                        (value, given) -> Rules.size("minSize", value.number(), maximum(given)))
                .unset(given -> given.has("min_size") ? null : Rules.defaultSize(given, MIN_POOL_SIZE));
        table.row(
                "initialPoolSize",
                "`initialSize`, at most `maxSize`",
                (value, given) -> Rules.size("initialSize", value.number(), maximum(given)));
        table.row("acquireIncrement", needless("Cistern opens as many as borrowers wait for"));
        table.row(
                "checkoutTimeout",
                "`acquireTimeout`. 0: for ever. Unset: Cistern's 30 s",
                (value, given) -> Rules.acquireTimeout(value.millis()));
        table.row(
                "maxIdleTime timeout",
                "`idleTimeout`, read as seconds. 0: never. Unset: Cistern's 10 min",
                seconds("idleTimeout"));
        table.row(
                "maxIdleTimeExcessConnections",
                "`idleTimeout`, read as seconds, if above 0",
                (value, given) ->
                        value.seconds().isZero() ? needless("it sets no limit") : to("idleTimeout", value.seconds()));
        table.row(
                "maxConnectionAge",
                "`maxLifetime`, read as seconds. 0: never. Unset: Cistern's 30 min",
                seconds("maxLifetime"));
        table.row(
                "unreturnedConnectionTimeout",
                "`abandonTimeout`, read as seconds. 0: never",
                seconds("abandonTimeout"));
        table.row("debugUnreturnedConnectionStackTraces", "`traceBorrows`", flag("traceBorrows"));
    }

    private static void validation(Table table) {
        table.row("testConnectionOnCheckout validate", Rules.TEST_ON_BORROW, Rules::testOnBorrow);
        table.row("testConnectionOnCheckin", "`validateOnReturn`", flag("validateOnReturn"));
        table.row(
                "idleConnectionTestPeriod idle_test_period",
                "`keepAlive`, read as seconds. 0: Cistern's 2 min",
                (value, given) -> value.seconds().isZero()
                        ? needless("Cistern checks idle connections in any case; see keepAlive")
                        : to("keepAlive", value.seconds()));
        table.row("preferredTestQuery", "`validationQuery`", unless("automaticTestTable", text("validationQuery")));
        table.row("automaticTestTable", needless("Cistern checks with isValid"));
        table.row("connectionIsValidTimeout", Rules.VALIDATION_SECONDS, Rules::validationSeconds);
        table.row(
                "connectionTesterClassName",
                ignored("Cistern knows each driver; for rules of your own, give it a validator or an errorClassifier"));
    }

    private static void session(Table table) {
        table.row(
                "autoCommitOnClose",
                "Refused if true. Otherwise needless",
                (value, given) ->
                        value.flag() ? Rules.COMMITS_ON_RETURN : needless("Cistern rolls back open work on return"));
        table.row(
                "forceIgnoreUnresolvedTransactions",
                "Refused if true. Otherwise needless",
                (value, given) -> value.flag()
                        ? refused("Cistern rolls back on return. End each transaction in its own loan, then remove it")
                        : needless("Cistern rolls back open work on return"));
        table.row(
                "connectionCustomizerClassName",
                refused("connections would lack its set-up. Move that to initSql or a connectionHook"));
        table.row(
                "markSessionBoundaries",
                "`requestBoundaries`",
                (value, given) -> to("requestBoundaries", !value.text().equalsIgnoreCase("never")));
        table.row(
                "maxStatements maxStatementsPerConnection",
                "`statementCacheSize`: the limit per connection, or each connection's share of the total if that is less",
                C3p0Table::statementCache);
    }

    private static void others(Table table) {
        table.row(
                "numHelperThreads maxAdministrativeTaskTime propertyCycle forceSynchronousCheckins"
                        + " attemptResurrectOnCheckin statementCacheNumDeferredCloseThreads"
                        + " cancelAutomaticallyClosedStatements taskRunnerFactoryClassName contextClassLoaderSource"
                        + " privilegeSpawnedThreads forceUseNamedDriverClass usesTraditionalReflectiveProxies"
                        + " factoryClassLocation identityToken",
                needless("it tunes c3p0's internals"));
        table.row("extensions", needless("only a customizer reads it"));
        table.entries("extensions", "extensions");
        table.row("logWriter", needless("Cistern logs through System.Logger"));
        Rules.containersAttributes(table);
    }

    private static int maximum(Given given) {
        return given.or(given.has("max_size") ? "max_size" : "maxPoolSize", MAX_POOL_SIZE)
                .atLeast(1);
    }

    private static Outcome statementCache(Value value, Given given) {
        int each = given.or("maxStatementsPerConnection", 0).atLeast(0);
        int total = given.or("maxStatements", 0).atLeast(0);
        int share = total / maximum(given);
        return to("statementCacheSize", total == 0 || (each > 0 && each < share) ? each : share);
    }
}

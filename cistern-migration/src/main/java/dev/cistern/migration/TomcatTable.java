package dev.cistern.migration;

import static dev.cistern.migration.Outcome.ignored;
import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.refused;
import static dev.cistern.migration.Outcome.to;
import static dev.cistern.migration.Rules.flag;
import static dev.cistern.migration.Rules.text;
import static dev.cistern.migration.Rules.unless;

import dev.cistern.migration.Table.Rule;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.stream.Stream;

/** Tomcat JDBC's settings. One that had no effect there, for want of another, is not brought to life here. */
final class TomcatTable {
    private static final String SOURCES = "dataSource dataSourceJNDI";
    private static final int MAX_ACTIVE = 100;
    private static final int INITIAL_SIZE = 10;
    private static final int IDLE_MILLIS = 60_000;
    private static final int ABANDON_SECONDS = 60;
    private static final Outcome NO_CLEANER =
            needless("it had no effect, as timeBetweenEvictionRunsMillis is 0 or less");

    static final Table TABLE = build();

    private TomcatTable() {}

    private static Table build() {
        Table table = new Table().ignoringUnknownKeys();
        connecting(table);
        sizes(table);
        validation(table);
        session(table);
        longLoans(table);
        others(table);
        return table;
    }

    private static void connecting(Table table) {
        table.row("url", "`url`", unless(SOURCES, text("url")));
        table.row("driverClassName", "`driverClassName`", unless(SOURCES, text("driverClassName")));
        table.row(
                "username", "`username`. With a data source, only if there is a password too", login(text("username")));
        table.row(
                "password",
                "`password`. With a data source, only if there is a user too",
                login((value, given) -> Rules.password(value)));
        table.row(
                "dbProperties",
                "`driver.*`",
                unless(SOURCES, (value, given) -> Rules.driverProperties(value.entries())));
        table.entries("dbProperties", "dbProperties");
        table.row("connectionProperties", "`driver.*`", unless(SOURCES, TomcatTable::connectionProperties));
        table.row("dataSource", "`dataSource`, in place of the URL", Rules::dataSource);
        table.row(
                "dataSourceJNDI",
                "`dataSource`, looked up. A name that is not found is an error",
                unless("dataSource", Rules::lookUp));
        table.row("name", "`name`", text("name"));
        table.row("object_name", "`name`", unless("name", text("name")));
        table.row(
                "ignoreExceptionOnPreLoad",
                "`startCheck`",
                (value, given) -> to("startCheck", value.flag() ? "continue" : "fail"));
        table.row(
                "alternateUsernameAllowed",
                "Needless if true, ignored if false: Cistern always honours `getConnection(user, password)`",
                (value, given) -> value.flag()
                        ? needless("Cistern always honours getConnection(user, password)")
                        : ignored(
                                "Cistern logs in with what getConnection(user, password) is given; Tomcat JDBC ignored it"));
    }

    private static void sizes(Table table) {
        Rules.maxActive(table, "`maxSize`. Unset or below 1: 100", MAX_ACTIVE, TomcatTable::maxActive);
        table.row(
                        "initialSize",
                        "`initialSize`, at most `maxSize`. Unset: 10",
                        (value, given) -> Rules.size("initialSize", value.number(), mostIdle(given)))
                .unset(given -> Rules.defaultSize(given, INITIAL_SIZE));
        table.row(
                        "minIdle",
                        "`minSize`, at most `maxSize`. Unset: 10, or a smaller initial size",
                        (value, given) -> Rules.size("minSize", value.number(), maxActive(given)))
                .unset(given -> Rules.defaultSize(
                        given,
                        Math.min(
                                INITIAL_SIZE,
                                given.or("initialSize", INITIAL_SIZE).number())));
        table.row(
                "maxIdle",
                "`maxIdle` if the cleaner is off. Otherwise needless, as it had no effect",
                (value, given) -> cleanerRuns(given)
                        ? needless("it had no effect while the cleaner ran; idleTimeout shrinks the pool")
                        : to("maxIdle", mostIdle(given)));
        table.row(
                "maxWait",
                "`acquireTimeout`. 0 or less: for ever",
                (value, given) -> Rules.acquireTimeout(value.millis()));
        table.row(
                "loginTimeout",
                "`acquireTimeout`, read as seconds",
                unless("maxWait", (value, given) -> Rules.acquireTimeout(value.seconds())));
        table.row(
                "fairQueue",
                "True: a `turnLength` of 0. False: needless",
                (value, given) -> value.flag()
                        ? to("turnLength", Duration.ZERO)
                                .remark("a strict queue; without it Cistern is faster, and starves nobody")
                        : needless("Cistern lets running threads overtake, for a millisecond at a time"));
        table.row(
                        "minEvictableIdleTimeMillis",
                        "`idleTimeout`. Unset: 60 s. 0 or less, or no cleaner: never",
                        (value, given) -> to("idleTimeout", hasPeriod(given) ? value.millis() : Duration.ZERO))
                .unset(given -> given.withDefaults() ? IDLE_MILLIS : null);
        table.row("maxAge", "`maxLifetime`. 0 or less: never. Unset: Cistern's 30 min", Rules.millis("maxLifetime"));
        table.row(
                "timeBetweenEvictionRunsMillis",
                "The period for `keepAlive`. 0 or less turns off what the cleaner did",
                (value, given) -> needless("Cistern does each task when it is due"));
    }

    private static void validation(Table table) {
        table.row(
                "testOnBorrow",
                needless("Cistern checks any connection that has not answered within validationInterval"));
        table.row("testOnReturn", "`validateOnReturn`", flag("validateOnReturn"));
        table.row("testOnConnect", "`validateOnConnect`", flag("validateOnConnect"));
        table.row(
                "testWhileIdle",
                "True: `keepAlive`, at the longer of the cleaner's period and the validation interval. False: Cistern's 2 min",
                TomcatTable::testWhileIdle);
        table.row(
                "validationInterval",
                "`validationInterval`, if tests on borrow are on. Otherwise, or unset: Cistern's 500 ms",
                (value, given) -> given.isOn("testOnBorrow")
                        ? to("validationInterval", value.millis())
                        : needless("testOnBorrow is off, so Cistern's own interval holds"));
        table.row(
                "validationQuery",
                "`validationQuery`, if some test is on and there is no validator",
                unless("validator validatorClassName", ifTested(text("validationQuery"))));
        Rule validator = ifTested((value, given) ->
                to("validator", Adapters.validator(value)).remark("adapted; its class still needs tomcat-jdbc.jar"));
        table.row("validator", "`validator`, through an adapter, if some test is on", validator);
        table.row(
                "validatorClassName",
                "As above. A class that cannot be loaded is an error",
                unless("validator", validator));
        table.row("validationQueryTimeout", Rules.VALIDATION_SECONDS, Rules::validationSeconds);
        table.row("logValidationErrors", ignored("add a PoolListener, which is told why each connection is closed"));
    }

    private static void session(Table table) {
        DbcpFamily.sessionDefaults(table);
        table.row(
                "initSQL", "`initSql`. It also runs after each session reset, and beside a validator", text("initSql"));
        table.row("rollbackOnReturn", needless("Cistern always rolls back open work on return"));
        table.row("commitOnReturn", "Refused if it was in force. Otherwise needless", TomcatTable::commitOnReturn);
    }

    private static void longLoans(Table table) {
        table.row("removeAbandoned", "True: `abandonTimeout`, if there is a cleaner", TomcatTable::removeAbandoned);
        table.row(
                "removeAbandonedTimeout",
                "`abandonTimeout`, read as seconds, if removal is on. Unset: 60 s",
                TomcatTable::removeAbandoned);
        table.row(
                "abandonWhenPercentageFull",
                "`abandonWhenPercentFull`, kept between 0 and 100",
                (value, given) -> Rules.size("abandonWhenPercentFull", value.number(), 100));
        table.row(
                "suspectTimeout",
                "`suspectTimeout`, read as seconds, if there is a cleaner",
                (value, given) -> hasPeriod(given) ? to("suspectTimeout", value.seconds()) : NO_CLEANER);
        table.row("logAbandoned", "`traceBorrows`", flag("traceBorrows"));
    }

    private static void others(Table table) {
        table.row(
                "jmxEnabled", "`jmx`. Unset: on in a Resource, as the container registered the old pool", flag("jmx"));
        table.row(
                "jdbcInterceptors",
                "See [Interceptors](#interceptors)",
                (value, given) -> TomcatInterceptors.translate(value, maxActive(given)));
        table.row("propagateInterruptState", needless("an interrupted borrower always keeps its interrupt flag"));
        table.row(
                "useDisposableConnectionFacade useStatementFacade",
                needless("a closed handle always stays dead, and statements always lead back to their handle"));
        table.row("useEquals useLock", needless("it tunes Tomcat JDBC's internals"));
        table.row("accessToUnderlyingConnectionAllowed", needless("unwrap always gives the driver's connection"));
        table.row("numTestsPerEvictionRun", needless("Tomcat JDBC never used it"));
        table.row("logWriter", needless("Cistern logs through System.Logger"));
        table.row("poolProperties", refused("give the settings themselves"));
        Rules.containersAttributes(table);
        table.leftovers(
                "poolPreparedStatements maxOpenPreparedStatements",
                ignored("it is DBCP's, and Tomcat JDBC ignored it too; Cistern's is statementCacheSize"));
        table.leftovers(
                "maxWaitMillis maxConnLifetimeMillis removeAbandonedOnBorrow removeAbandonedOnMaintenance connectionInitSqls defaultSchema defaultQueryTimeout softMinEvictableIdleTimeMillis testOnCreate lifo",
                ignored("it is DBCP's, and Tomcat JDBC ignored it too"));
    }

    private static Rule login(Rule rule) {
        return (value, given) -> (given.has("dataSource") || given.has("dataSourceJNDI"))
                        && !(given.has("username") && given.has("password"))
                ? needless("a data source was given the user and the password only together")
                : rule.apply(value, given);
    }

    private static Outcome connectionProperties(Value value, Given given) {
        return Rules.driverProperties(DbcpFamily.connectionProperties(value));
    }

    private static int maxActive(Given given) {
        int maxActive = Rules.givenMaxActive(given, MAX_ACTIVE).number();
        return maxActive < 1 ? MAX_ACTIVE : maxActive;
    }

    /** Tomcat JDBC keeps {@code maxIdle} between {@code minIdle} and {@code maxActive}. */
    private static int mostIdle(Given given) {
        if (!given.has("maxIdle") || cleanerRuns(given)) {
            return maxActive(given);
        }
        int least = Math.max(0, given.or("minIdle", INITIAL_SIZE).number());
        return Math.min(maxActive(given), Math.max(least, given.or("maxIdle", 0).number()));
    }

    private static Duration period(Given given) {
        return given.or("timeBetweenEvictionRunsMillis", 5000).millis();
    }

    private static boolean hasPeriod(Given given) {
        return !period(given).isZero();
    }

    private static boolean cleanerRuns(Given given) {
        boolean hasWork = given.isOn("testWhileIdle")
                || Stream.of(
                                abandonTimeout(given),
                                given.or("suspectTimeout", 0).seconds(),
                                given.or("minEvictableIdleTimeMillis", IDLE_MILLIS)
                                        .millis(),
                                given.or("maxAge", 0).millis())
                        .anyMatch(limit -> !limit.isZero());
        return hasPeriod(given) && hasWork;
    }

    private static Duration abandonTimeout(Given given) {
        Duration timeout = given.or("removeAbandonedTimeout", ABANDON_SECONDS).seconds();
        return given.isOn("removeAbandoned") ? timeout : Duration.ZERO;
    }

    private static Outcome removeAbandoned(Value value, Given given) {
        Duration timeout = abandonTimeout(given);
        if (!given.isOn("removeAbandoned")) {
            return needless("removeAbandoned is off, and Cistern takes nothing back by time unless asked");
        }
        return hasPeriod(given) ? to("abandonTimeout", timeout) : NO_CLEANER;
    }

    private static Outcome testWhileIdle(Value value, Given given) {
        if (!value.flag() || !hasPeriod(given)) {
            return needless("Cistern checks idle connections in any case; see keepAlive");
        }
        return to(
                "keepAlive",
                Collections.max(List.of(
                        period(given), given.or("validationInterval", 3000).millis())));
    }

    /** A query that never ran may well be wrong for the database, and would then fail every check. */
    private static Rule ifTested(Rule rule) {
        return (value, given) -> Stream.of("testOnBorrow", "testOnReturn", "testOnConnect", "testWhileIdle")
                        .anyMatch(given::isOn)
                ? rule.apply(value, given)
                : needless("it never ran, as no test is on; Cistern checks with isValid");
    }

    private static Outcome commitOnReturn(Value value, Given given) {
        return value.flag() && !given.or("defaultAutoCommit", true).flag() && !given.isOn("rollbackOnReturn")
                ? Rules.COMMITS_ON_RETURN
                : needless("it was not in force, and Cistern commits nothing unasked");
    }
}

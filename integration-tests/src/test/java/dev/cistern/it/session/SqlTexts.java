package dev.cistern.it.session;

import dev.cistern.it.RealDriver;
import java.util.List;

/**
 * What scripts can say to one kind of server.
 *
 * @param probe shows the settings that the server session really has
 * @param transactional begins, ends or shapes a transaction behind the driver's back
 * @param lasting changes the session behind the driver's back
 */
record SqlTexts(String probe, List<String> transactional, List<String> lasting) {
    static final String READ = "select id, n from items order by id";
    static final String UPDATE = "update items set n = n + 1";

    /** The second of two equal inserts fails. */
    static final List<String> WRITES = List.of(
            UPDATE,
            "insert into items values (1, 0)",
            "insert into items values (2, 0)",
            "delete from items where id < 3");

    static final List<String> FAILING = List.of("select * from missing", "select from from", "nonsense");

    static SqlTexts of(Sandbox sandbox) {
        return switch (sandbox.driver) {
            case POSTGRESQL -> postgres(sandbox);
            case MARIADB, MYSQL -> mySqlFamily(sandbox);
            case H2 -> h2(sandbox);
            case HSQLDB ->
                new SqlTexts(
                        "values (current_schema, isolation_level(), is_autocommit(), is_readonly_transaction(), transaction_size())",
                        List.of(
                                "start transaction",
                                "commit",
                                "rollback",
                                "set autocommit false",
                                "set transaction read only"),
                        List.of(
                                "set schema " + sandbox.other,
                                "set session characteristics as transaction isolation level serializable",
                                "declare local temporary table scratch (id int)"));
            case DERBY ->
                new SqlTexts(
                        "values (current schema, current isolation)",
                        List.of("savepoint here on rollback retain cursors", "rollback to savepoint here"),
                        List.of(
                                "set schema " + sandbox.other,
                                "set isolation serializable",
                                "declare global temporary table scratch (id int) not logged"));
            case DUCKDB ->
                new SqlTexts(
                        "select current_schema(), current_catalog(), getvariable('mine')",
                        List.of("begin", "commit", "rollback"),
                        List.of(
                                "set schema = '" + sandbox.other + "'",
                                "set variable mine = 1",
                                "create temporary table items (id int primary key, n int)"));
            case FIREBIRD ->
                new SqlTexts(
                        "select rdb$get_context('SYSTEM', 'ISOLATION_LEVEL'), rdb$get_context('SYSTEM', 'READ_ONLY'),"
                                + " rdb$get_context('USER_SESSION', 'mine'), current_role from rdb$database",
                        List.of("savepoint here", "rollback to savepoint here"),
                        List.of(
                                "set role rdb$admin",
                                "execute block as begin rdb$set_context('USER_SESSION', 'mine', '1'); end"));
        };
    }

    private static SqlTexts postgres(Sandbox sandbox) {
        return new SqlTexts(
                "select current_setting('transaction_isolation'), current_setting('transaction_read_only'),"
                        + " current_setting('search_path'), current_setting('application_name'),"
                        + " current_setting('lock_timeout')",
                List.of(
                        "begin",
                        "begin isolation level repeatable read read only",
                        "commit",
                        "commit and chain",
                        "rollback",
                        "set transaction isolation level serializable",
                        "set transaction read only",
                        "set local search_path = " + sandbox.other,
                        "set local transaction_isolation = 'repeatable read'",
                        "set local application_name = 'local'"),
                List.of(
                        "set search_path = " + sandbox.other + ", " + sandbox.home,
                        "set session characteristics as transaction isolation level repeatable read",
                        "set default_transaction_read_only = on",
                        "set application_name = 'sql'",
                        "select set_config('lock_timeout', '50s', false)",
                        "reset all",
                        "create temporary table items (id int primary key, n int)"));
    }

    private static SqlTexts mySqlFamily(Sandbox sandbox) {
        RealDriver driver = RealDriver.valueOf(sandbox.driver.name());
        return new SqlTexts(
                "select %s, %s, @@autocommit, database(), @@lock_wait_timeout"
                                .formatted(
                                        driver.transactionVariable("isolation"),
                                        driver.transactionVariable("read_only"))
                        + (driver.hasMySqlServer() ? "" : ", @@in_transaction"),
                List.of(
                        "begin",
                        "start transaction read only",
                        "commit",
                        "commit and chain",
                        "rollback",
                        "set autocommit = 0",
                        "set autocommit = 1",
                        "set transaction isolation level serializable",
                        "set transaction read only"),
                List.of(
                        "use " + sandbox.other,
                        "use " + sandbox.home,
                        "set session transaction isolation level read committed",
                        "set session transaction read only",
                        "set session transaction read write",
                        "set lock_wait_timeout = 50",
                        "select @counter := coalesce(@counter, 0) + 1",
                        "create temporary table items (id int primary key, n int)"));
    }

    private static SqlTexts h2(Sandbox sandbox) {
        return new SqlTexts(
                "select isolation_level, contains_uncommitted, current_schema, autocommit(), readonly(), lock_timeout()"
                        + " from information_schema.sessions where session_id = session_id()",
                List.of(
                        "begin",
                        "commit",
                        "rollback",
                        "set autocommit off",
                        "set autocommit on",
                        "set transaction isolation level serializable"),
                List.of(
                        "set schema " + sandbox.other,
                        "use " + sandbox.home,
                        "set session characteristics as transaction isolation level repeatable read",
                        "set lock_timeout 5000",
                        "select @counter := coalesce(@counter, 0) + 1"));
    }
}

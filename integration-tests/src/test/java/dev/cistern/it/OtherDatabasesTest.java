package dev.cistern.it;

import static dev.cistern.it.Loans.outcomeOf;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.testkit.server.FirebirdServer;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Embedded databases, and those for which the pool has no shortcuts, at default settings. */
class OtherDatabasesTest {
    private final CisternDataSource pool = new CisternDataSource();

    @TempDir
    Path folder;

    @AfterEach
    void closePool() {
        pool.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"jdbc:hsqldb:mem:%s;shutdown=true", "jdbc:derby:memory:%s;create=true", "jdbc:duckdb:"})
    void tenRolledBackSpringTransactionsLeaveNoRow(String url) {
        pool.setUrl(url.formatted(UUID.randomUUID()));
        JdbcTemplate jdbc = new JdbcTemplate(pool);
        jdbc.execute("create table items (id int)");

        for (int i = 0; i < 10; i++) {
            new TransactionTemplate(new DataSourceTransactionManager(pool)).executeWithoutResult(transaction -> {
                assertThat(jdbc.update("insert into items values (1)")).isOne();
                transaction.setRollbackOnly();
            });
        }

        assertThat(jdbc.queryForObject("select count(*) from items", Long.class))
                .isZero();
    }

    @Test
    void aGlobalTemporaryTableCostsNoReplacementOnHsqldb() throws SQLException {
        pool.setUrl("jdbc:hsqldb:mem:" + UUID.randomUUID() + ";shutdown=true");

        Loans.run(pool, "create global temporary table scratch (id int)", "insert into scratch values (1)");

        assertThat(pool.resetStats().resets()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            false | insert into items values ('a')
            false | /* tagged */ update public.items i set scratch = 'items'
            false | delete from items where scratch in (select scratch from other.items)
            true  | insert into scratch values ('a')
            true  | insert into "OTHER"."ITEMS" select * from items
            true  | update other.items set scratch = 'a'
            true  | insert into items values ('a'); insert into scratch values ('a')
            """)
    void onlyAWriteToATemporaryTableChangesTheSession(boolean changes, String sql) throws SQLException {
        String url = "jdbc:hsqldb:mem:" + UUID.randomUUID() + ";shutdown=true";
        pool.setUrl(url);
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        pool.setMaxSize(1);
        try (Connection owner = DriverManager.getConnection(url)) {
            Sql.execute(owner, "create schema other");
            Sql.execute(owner, "create table items (scratch varchar(9))");
            for (String table : new String[] {"scratch", "other.items"}) {
                Sql.execute(
                        owner,
                        "create global temporary table " + table + " (scratch varchar(9)) on commit preserve rows");
            }

            Loans.run(pool, sql);

            assertThat(Loans.read(pool, outcomeOf("select count(*) from scratch")))
                    .isEqualTo("0");
            assertThat(pool.stats().opened()).isEqualTo(changes ? 2 : 1);
        }
    }

    /** Each kind of table goes when its database is left without a connection. */
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            jdbc:duckdb:                          | table                  | set threads = 1
            jdbc:duckdb::memory:kept              | table                  | set threads = 1
            jdbc:hsqldb:mem:kept;shutdown=true    | table                  | set schema public
            jdbc:hsqldb:file:%s/db;shutdown=true  | table                  | set schema public
            jdbc:derby:memory:kept;create=true    | table                  | set schema app
            jdbc:h2:file:%s/db                    | global temporary table | set @a = 1
            """)
    void dataOutlivesAResetAnAbortAndAnEviction(String url, String kind, String sessionSql) throws SQLException {
        pool.setUrl(url.formatted(folder));
        pool.setMaxSize(1);
        Loans.run(pool, "create " + kind + " kept (id int)", "insert into kept values (7)");

        for (Loans.Change ending : new Loans.Change[] {
            connection -> Sql.execute(connection, sessionSql),
            connection -> connection.abort(Runnable::run),
            pool::evict
        }) {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                Sql.insert(connection, "kept", 1);
                ending.make(connection);
            }
            assertThat(Loans.read(pool, outcomeOf("select sum(id) from kept"))).isEqualTo("7");
        }
        assertThat(pool.stats().opened()).isEqualTo(4);
    }

    @Test
    void aTransactionThatSqlBeganOnDuckDbIsRolledBackOnItsOnlyConnection() throws SQLException {
        pool.setUrl("jdbc:duckdb:");
        Loans.run(pool, "create table kept as select 7 as id");

        Loans.run(pool, "begin", "delete from kept");

        assertThat(Loans.read(pool, outcomeOf("select sum(id) from kept"))).isEqualTo("7");
    }

    @Test
    void aCheckDoesNotTakeTheSnapshotThatADuckDbBorrowerReadsFrom() throws SQLException {
        String url = "jdbc:duckdb::memory:snapshot";
        pool.setUrl(url);
        pool.setMaxSize(1);
        pool.setAutoCommit(false);
        pool.setValidationInterval(Duration.ZERO);
        try (Connection writer = DriverManager.getConnection(url)) {
            Sql.execute(writer, "create table news (id int)");
            for (int published = 1; published <= 3; published++) {
                try (Connection connection = pool.getConnection()) {
                    Sql.insert(writer, "news", published);
                    assertThat(Sql.rows(connection, "news")).isEqualTo(published);
                    connection.commit();
                }
            }
        }
    }

    @Test
    void aTransactionThatFirebirdBeganToPrepareAStatementEndsWithTheLoan() throws SQLException {
        pool.setUrl(FirebirdServer.shared().newDatabaseUrl());
        pool.setUsername(FirebirdServer.USER);
        pool.setPassword(FirebirdServer.PASSWORD);
        pool.setMaxSize(1);
        pool.setAutoCommit(false);

        for (int loan = 0; loan < 3; loan++) {
            try (Connection connection = pool.getConnection()) {
                connection.setReadOnly(false);
                connection.prepareStatement("select 1 from rdb$database").close();
            }
        }

        Loans.assertConnectionKept(pool);
    }

    @Test
    void firebirdConnectionsAreLentAndKeptWithNoTransactionOpen() throws SQLException {
        String url = FirebirdServer.shared().newDatabaseUrl();
        pool.setUrl(url);
        pool.setUsername(FirebirdServer.USER);
        pool.setPassword(FirebirdServer.PASSWORD);
        pool.setMaxSize(1);
        try (Connection onlooker = DriverManager.getConnection(url, FirebirdServer.USER, FirebirdServer.PASSWORD)) {
            for (int round = 0; round < 2; round++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setReadOnly(true);
                    connection.setReadOnly(false);
                    assertThat(connection.getClientInfo("tenant")).isNull();
                    connection.setClientInfo("tenant", "7");
                }
                assertThat(Sql.rows(onlooker, "mon$transactions where mon$attachment_id <> current_connection"))
                        .isZero();
            }
        }
        Loans.assertConnectionKept(pool);
    }
}

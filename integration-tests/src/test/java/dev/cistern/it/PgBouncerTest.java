package dev.cistern.it;

import static dev.cistern.it.Sql.execute;
import static dev.cistern.it.Sql.number;
import static dev.cistern.it.Sql.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.Isolation;
import dev.cistern.LeaseMode;
import dev.cistern.ProxyPooling;
import dev.cistern.SessionReset;
import dev.cistern.testkit.server.PgBouncer;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Two pools share one server session through PgBouncer. Whatever one does, the other finds that session untouched. */
class PgBouncerTest {
    private static final String SETTINGS = """
            select concat_ws('|', current_setting('transaction_isolation'), current_setting('transaction_read_only'),
              current_schema(), current_setting('application_name'))""";

    private static final String SESSION = """
            select concat_ws('|', pg_backend_pid(), (%s), current_setting('search_path'), current_setting('lock_timeout'),
              (select count(*) from pg_prepared_statements), pg_my_temp_schema(),
              (select count(*) from pg_locks where locktype = 'advisory' and pid = pg_backend_pid()))""".formatted(SETTINGS);

    private static PgBouncer bouncer;

    private CisternDataSource pool;
    private CisternDataSource neighbour;
    private String untouched;

    @BeforeAll
    static void launch() throws SQLException {
        PostgresServer server = PostgresServer.shared();
        bouncer = PgBouncer.launch(server, "transaction", 1);
        server.execute(
                "create schema \"Bounced's\" authorization " + server.user(),
                "create table bounced (id serial primary key, n int unique deferrable initially deferred)",
                "alter table bounced owner to " + server.user());
    }

    @AfterAll
    static void stop() {
        if (bouncer != null) {
            bouncer.close();
        }
    }

    @BeforeEach
    void open() throws SQLException {
        pool = poolThrough(bouncer.port());
        neighbour = poolThrough(bouncer.port());
        untouched = neighboursSession();
    }

    @AfterEach
    void leavesNothingBehind() throws SQLException {
        try {
            assertThat(neighboursSession()).isEqualTo(untouched);
        } finally {
            pool.close();
            neighbour.close();
        }
    }

    @ParameterizedTest
    @CsvSource({"SESSION,true", "SESSION,false", "TRANSACTION,true", "TRANSACTION,false"})
    void aBorrowersSettingsHoldInEachOfItsTransactionsAndInNobodyElses(LeaseMode mode, boolean autoCommit)
            throws SQLException {
        pool.setLeaseMode(mode);
        for (int loan = 0; loan < 2; loan++) {
            try (Connection connection = pool.getConnection()) {
                assertThat(text(connection, SETTINGS)).startsWith("read committed|off|public|");
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                connection.setSchema("Bounced's");
                connection.setClientInfo("ApplicationName", "m'i\\ne");
                connection.setReadOnly(true);
                connection.setAutoCommit(autoCommit);
                for (int transaction = 0; transaction < 2; transaction++) {
                    connection.getMetaData().getSchemas().close();
                    assertThat(text(connection, SETTINGS))
                            .isEqualTo("serializable|%s|Bounced's|m'i\\ne", autoCommit ? "off" : "on");
                    assertThat(connection.getSchema()).isEqualTo("Bounced's");
                    assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                    if (!autoCommit) {
                        connection.commit();
                    }
                    assertThat(neighboursSession()).isEqualTo(untouched);
                }
            }
        }
    }

    @Test
    void anotherThreadMayInsertAfterAKeyWasAskedFor() throws Exception {
        PostgresServer server = PostgresServer.shared();
        server.execute("create table keyed (id serial, n int)", "alter table keyed owner to " + server.user());
        pool.setMaxSize(1);
        Callable<Long> insert = () -> {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                execute(connection, "insert into keyed (n) select 1");
                long key = number(connection, "select lastval()");
                connection.commit();
                return key;
            }
        };
        assertThat(insert.call()).isOne();

        FutureTask<Long> other = new FutureTask<>(insert);
        new Thread(other).start();

        assertThat(other.get()).isEqualTo(2);
    }

    @Test
    void thePoolsOwnSettingsHoldForItsBorrowersAlone() throws SQLException {
        pool.setSchema("Bounced's");
        pool.setTransactionIsolation(Isolation.REPEATABLE_READ);
        for (int loan = 0; loan < 2; loan++) {
            try (Connection connection = pool.getConnection()) {
                assertThat(text(connection, SETTINGS)).startsWith("repeatable read|off|Bounced's|");
                connection.setAutoCommit(false);
                execute(connection, "select 1");
                connection.setSchema("public");
                assertThat(text(connection, SETTINGS)).startsWith("repeatable read|off|public|");
                assertThatThrownBy(() -> execute(connection, "commit")).hasMessageContaining("Use setAutoCommit");
            }
        }
    }

    @Test
    void underAutoCommitEachStatementStillCommitsOrFailsByItself() throws SQLException {
        pool.setTransactionIsolation(Isolation.SERIALIZABLE);
        try (Connection connection = pool.getConnection();
                Connection other = neighbour.getConnection()) {
            execute(connection, "insert into bounced (n) values (-1)");
            assertThatThrownBy(() -> execute(connection, "select 1 / 0")).hasMessageContaining("division by zero");
            assertThatThrownBy(() -> execute(connection, "insert into bounced (n) values (-1)"))
                    .hasMessageContaining("duplicate key");
            assertThat(number(other, "select count(*) from bounced where n = -1"))
                    .isEqualTo(1);
        }
    }

    @Test
    void statementsUsedOftenAreNotPreparedInTheServer() throws SQLException {
        try (Connection connection = pool.getConnection();
                PreparedStatement query = connection.prepareStatement("select generate_series(1, ?)");
                PreparedStatement insert =
                        connection.prepareStatement("insert into bounced (n) values (?)", new String[] {"id"})) {
            connection.setAutoCommit(false);
            query.setFetchSize(1);
            query.setInt(1, 3);
            for (int round = 0; round < 10; round++) {
                try (ResultSet rows = query.executeQuery()) {
                    assertThat(List.of(rows.next(), rows.next(), rows.next(), rows.next()))
                            .containsExactly(true, true, true, false);
                }
                for (int row = 0; row < 2; row++) {
                    insert.setInt(1, round * 2 + row);
                    insert.addBatch();
                }
                assertThat(insert.executeBatch()).containsExactly(1, 1);
                assertThat(insert.getParameterMetaData().getParameterCount()).isEqualTo(1);
                connection.commit();
                assertThat(neighboursSession()).isEqualTo(untouched);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "set lock_timeout = '5s'",
                "select set_config('lock_timeout', '5s', false)",
                "select set_config('lock_timeout', '5s', 'off')",
                "set local search_path = pg_temp, public",
                "select pg_advisory_lock(1)",
                "create temporary table mine (n int)",
                "create temporary table mine (n int) on commit delete rows",
                "create temporary table mine (n int) on commit drop; listen news",
                "do $$ begin set lock_timeout = '5s'; end $$",
                "do $$ begin perform pg_advisory_lock(1); end $$",
                "do $$ begin execute 'create temp table mine (n int)'; end $$",
                "declare mine cursor with hold for select 1",
                "prepare mine as select 1"
            })
    void sqlThatChangesTheSessionIsRefused(String sql) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                PreparedStatement prepared = connection.prepareStatement(sql)) {
            assertThatThrownBy(() -> statement.execute(sql)).hasMessageContaining("SET LOCAL");
            assertThatThrownBy(() -> statement.addBatch(sql)).hasMessageContaining("SET LOCAL");
            assertThatThrownBy(prepared::execute).hasMessageContaining("SET LOCAL");
        }
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "set local lock_timeout = '5s'");
            assertThat(text(connection, "show lock_timeout")).isEqualTo("5s");
            connection.commit();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            do $$ begin set local lock_timeout = 7; end $$                     | select rtrim(current_setting('lock_timeout'), 'ms')
            DO $$ BEGIN CREATE TEMP TABLE t ON COMMIT DROP AS SELECT 7; END $$ | table t
            create temp table t (n int) on commit drop; insert into t values (7) | table t
            declare mine cursor for select 7                                   | fetch mine
            set local search_path = public, pg_temp                            | select strpos(current_setting('search_path'), ',')
            select set_config('app.t', '7', 'true')                            | show app.t
            select set_config('app.t', '7', 'Yes'::boolean)                    | show app.t
            """)
    void whatEndsWithItsTransactionIsAllowed(String sql, String query) throws SQLException {
        // The shared session keeps an empty schema for temporary tables once it has had one.
        try (PgBouncer own = PgBouncer.launch(PostgresServer.shared(), "transaction", 1);
                CisternDataSource through = poolThrough(own.port());
                Connection connection = through.getConnection()) {
            connection.setAutoCommit(false);
            for (int transaction = 0; transaction < 2; transaction++) {
                execute(connection, sql);
                assertThat(number(connection, query)).isEqualTo(7);
                connection.commit();
            }
        }
    }

    @Test
    void aKeyCanBeAskedForOnlyInTheTransactionThatGeneratedIt() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            long key = number(connection, "insert into bounced (n) values (-2) returning id");
            assertThat(number(connection, "select lastval()")).isEqualTo(key);
            connection.commit();
            assertThatThrownBy(() -> number(connection, "select lastval()")).hasMessageContaining("RETURNING");
        }
    }

    @Test
    void aBatchOfTextsGeneratesAndAsksAsItsTextsDo() throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement batch = connection.createStatement()) {
            connection.setAutoCommit(false);
            batch.addBatch("delete from bounced where n = -3");
            batch.addBatch("insert into bounced (n) values (-3)");
            batch.executeBatch();
            assertThat(number(connection, "select currval('bounced_id_seq')"))
                    .isEqualTo(number(connection, "select id from bounced where n = -3"));
            connection.commit();

            batch.addBatch("insert into bounced (n) values (-4)");
            batch.clearBatch();
            batch.addBatch("delete from bounced where id = lastval()");
            assertThatThrownBy(batch::executeBatch).hasMessageContaining("RETURNING");
        }
    }

    @Test
    void aSetUpThatNeedsASessionOfItsOwnIsRefusedAtTheStart() {
        assertRefusedAtStart(refused -> refused.setInitSql("set lock_timeout = '5s'"), "initSql");
        assertRefusedAtStart(refused -> refused.setSessionReset(SessionReset.ALWAYS), "sessionReset");
        assertRefusedAtStart(refused -> refused.setUrl(refused.getUrl() + "?readOnlyMode=always"), "readOnlyMode");
    }

    @Test
    void theSettingOverrulesWhatThePoolWouldFindOut() throws SQLException {
        try (PgBouncer perSession = PgBouncer.launch(PostgresServer.shared(), "session", 1);
                CisternDataSource trusting = poolThrough(perSession.port());
                CisternDataSource wary = RealDriver.POSTGRESQL.pool()) {
            trusting.setProxyPooling(ProxyPooling.SESSION);
            wary.setProxyPooling(ProxyPooling.TRANSACTION);
            try (Connection free = trusting.getConnection();
                    Connection guarded = wary.getConnection()) {
                execute(free, "set lock_timeout = '5s'");
                assertThat(text(free, "show lock_timeout")).isEqualTo("5s");
                assertThatThrownBy(() -> execute(guarded, "set lock_timeout = '5s'"))
                        .hasMessageContaining("proxyPooling");
            }
        }
    }

    private static void assertRefusedAtStart(Consumer<CisternDataSource> setUp, String culprit) {
        try (CisternDataSource refused = poolThrough(bouncer.port())) {
            setUp.accept(refused);
            assertThatThrownBy(refused::start).hasMessageContaining(culprit).hasMessageContaining("transaction mode");
        }
    }

    private static CisternDataSource poolThrough(int port) {
        CisternDataSource through = RealDriver.POSTGRESQL.pool(port);
        through.setMaxSize(1);
        return through;
    }

    private String neighboursSession() throws SQLException {
        try (Connection connection = neighbour.getConnection()) {
            return text(connection, SESSION);
        }
    }
}

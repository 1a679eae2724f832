package dev.cistern.it.session;

import static dev.cistern.it.Sql.execute;
import static dev.cistern.it.Sql.text;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.it.RealDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.assertj.core.api.ThrowingConsumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** PostgreSQL refuses a prepared query whose columns have changed, and in a transaction the driver cannot try again. */
class PlansAfterDdlTest {
    private static final int USES_UNTIL_PREPARED_ON_SERVER = 6;
    private static final String ADD_COLUMN = "alter table shaped add b int";

    private final CisternDataSource pool = RealDriver.POSTGRESQL.pool();

    @BeforeEach
    void createTable() throws SQLException {
        var server = RealDriver.POSTGRESQL.server();
        server.execute(
                "drop table if exists shaped",
                "create table shaped (a int)",
                "alter table shaped owner to " + server.user());
        pool.setMaxSize(3);
    }

    @AfterEach
    void closePool() {
        pool.close();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            SESSION     | alter table shaped add b int
            TRANSACTION | alter table shaped add b int
            SESSION     | /* V2 */ ALTER TABLE IF EXISTS shaped ADD COLUMN b text
            SESSION     | drop table shaped; create unlogged table shaped (a int, b int)
            SESSION     | do $$ begin execute 'alter table shaped add b int'; end $$
            SESSION     | select 1; alter table shaped add b int
            """)
    void neitherAnIdleConnectionNorALentOneFails(LeaseMode mode, String ddl) throws SQLException {
        pool.setLeaseMode(mode);
        try (Connection lent = pool.getConnection();
                Connection changer = pool.getConnection()) {
            try (Connection idle = pool.getConnection()) {
                assertColumns(1, lent, changer, idle);
            }

            changer.setAutoCommit(true);
            execute(changer, ddl);

            try (Connection idle = pool.getConnection()) {
                assertColumns(2, lent, changer, idle);
            }
        }
        assertThat(pool.stats().closedTotal()).isZero();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            select reshape()                           | alter table shaped add b int
            select reshape()                           | execute format('alter table %I add b int', 'shaped')
            select reshape()                           | drop table shaped; create table shaped (a int, b int)
            select reshape()                           | execute 'drop table shaped'; execute 'create table shaped (a int, b int)'
            select reshape()                           | alter table shaped add check (a > 0), add column b int
            call reshape_indirectly()                  | alter table shaped add b int
            do $$ begin perform reshape(); end $$      | alter table shaped add b int
            """)
    void ddlInARoutineCounts(String call, String body) throws SQLException {
        defineReshape(body);
        try (Connection reader = pool.getConnection();
                Connection changer = pool.getConnection()) {
            assertColumns(1, reader);
            execute(changer, call);
            assertColumns(2, reader, changer);
        }
    }

    @Test
    void aRoutineThatThePoolHasNotReadCostsOtherConnectionsNoPlan() throws SQLException {
        String name = "unread_" + System.nanoTime();
        assertNoPlanIsLost(other -> {
            RealDriver.POSTGRESQL.server().execute("create function " + name + "() returns int return 1");
            execute(other, "select " + name + "()");
        });
    }

    /** Triggers that make partitions run with every insert. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "create table shaped_child () inherits (shaped); drop table shaped_child",
                "if false then create table part partition of shaped default; end if",
                "if false then alter table shaped detach partition part; end if",
                "if false then create table part (like shaped); alter table part inherit shaped; end if",
                "if false then execute format('alter table %I add check (a > 0), owner to me', 'part'); end if",
                "if false then alter table part no inherit shaped; drop table part; end if",
                "create temp table staging (n int) on commit drop",
                "create index on shaped (a)"
            })
    void otherRoutinesCostOtherConnectionsNoPlan(String body) throws SQLException {
        defineReshape(body);
        otherSqlCostsOtherConnectionsNoPlan("select reshape()");
    }

    @Test
    void ddlInABatchCounts() throws SQLException {
        try (Connection reader = pool.getConnection();
                Connection changer = pool.getConnection();
                Statement batch = changer.createStatement()) {
            assertColumns(1, reader);
            changer.setAutoCommit(false);
            batch.addBatch(ADD_COLUMN);
            batch.addBatch("insert into shaped values (1, 2)");
            batch.executeBatch();
            changer.commit();

            assertColumns(2, reader);
        }
    }

    @Test
    void aPlanForDdlThatWasRolledBackDoesNotReachTheNextBorrower() throws SQLException {
        pool.setMaxSize(1);
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, ADD_COLUMN);
            assertThat(columns(connection)).isEqualTo(2);
        }
        try (Connection connection = pool.getConnection()) {
            assertColumns(1, connection);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "create temp table staging (n int); drop table staging",
                "create index on shaped (a)",
                "truncate shaped cascade",
                "insert into shaped select length('alter table');"
            })
    void otherSqlCostsOtherConnectionsNoPlan(String sql) throws SQLException {
        assertNoPlanIsLost(other -> execute(other, sql));
    }

    private void assertNoPlanIsLost(ThrowingConsumer<Connection> change) throws SQLException {
        String plans =
                "select string_agg(name, ' ') from pg_prepared_statements where statement = 'select * from shaped'";
        try (Connection reader = pool.getConnection()) {
            assertColumns(1, reader);
            String before = text(reader, plans);
            reader.commit();

            try (Connection other = pool.getConnection()) {
                change.accept(other);
            }

            assertColumns(1, reader);
            assertThat(text(reader, plans)).startsWith("S_").isEqualTo(before);
        }
    }

    private static void defineReshape(String body) throws SQLException {
        RealDriver.POSTGRESQL
                .server()
                .execute(
                        "create or replace function reshape() returns void language plpgsql as $$ begin " + body
                                + "; end $$",
                        "create or replace procedure reshape_indirectly() language plpgsql as"
                                + " $$ begin perform reshape(); end $$");
    }

    private static void assertColumns(int expected, Connection... connections) throws SQLException {
        for (Connection connection : connections) {
            connection.setAutoCommit(false);
            assertThat(columns(connection)).isEqualTo(expected);
            connection.commit();
        }
    }

    private static int columns(Connection connection) throws SQLException {
        int count = 0;
        for (int use = 0; use < USES_UNTIL_PREPARED_ON_SERVER; use++) {
            try (PreparedStatement query = connection.prepareStatement("select * from shaped");
                    ResultSet rows = query.executeQuery()) {
                count = rows.getMetaData().getColumnCount();
            }
        }
        return count;
    }
}

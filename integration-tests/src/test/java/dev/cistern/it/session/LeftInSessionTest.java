package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.PinReason;
import dev.cistern.it.session.MovingClient.Layer;
import dev.cistern.it.session.Sandbox.Driver;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Under leases and JTA, the keys and the temporary rows that a write leaves in its session are its own handle's or nobody's. */
class LeftInSessionTest extends MovingFixture {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | select lastval()
            POSTGRESQL | select currval('orders_id_seq')
            POSTGRESQL | select currval(pg_get_serial_sequence('orders', 'id'))
            MARIADB    | select last_insert_id()
            MYSQL      | select last_insert_id()
            DERBY      | values identity_val_local()
            """)
    void aKeyIsGivenAfterItsOwnInsertAndNeverAnothers(Driver driver, String question) throws SQLException {
        start(driver, Layer.LEASES);
        createKeyedTable("tickets");
        try (Connection handle = moving.connect()) {
            commit(handle, "insert into tickets (n) values (1)");
            commit(handle, "insert into orders (n) values (1)");
            try (Connection other = moving.connect()) {
                ask(other, "insert into orders (n) values (2)");
            }
            assertRefused(handle, question);
            // This table has no generated key, so the session's is still the other borrower's.
            ask(handle, "insert into news values (1)");
            assertRefused(handle, question);

            ask(handle, "insert into orders (n) values (3)");
            assertThat(ask(handle, question)).isEqualTo("(3)");
            handle.commit();
        }
    }

    @Test
    void anInsertAnswersOnlyForItsOwnSequence() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        sandbox.execute("create sequence numbers start 50; create table orders_id (id int default nextval('numbers'))");
        try (Connection handle = moving.connect()) {
            commit(handle, "insert into orders (n) values (1)");
            ask(handle, "insert into orders_id default values");
            assertRefused(handle, "select currval('orders_id_seq')");
            assertThat(ask(handle, "select currval('numbers')")).isEqualTo("(50)");
        }
    }

    @Test
    void aFunctionsInsertCountsInAndOutOfATransaction() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        sandbox.execute("create function place() returns void language sql as 'insert into orders default values'");
        for (int key = 1; key <= 4; key++) {
            try (Connection handle = moving.connect()) {
                handle.setAutoCommit(key % 2 == 0);
                ask(handle, "select place()");
                moving.afterCall();
                assertThat(ask(handle, "select currval('orders_id_seq')")).isEqualTo("(" + key + ")");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HSQLDB", "FIREBIRD"})
    void theRowsOfAGlobalTemporaryTableOutliveTheCommit(Driver driver) throws SQLException {
        start(driver, Layer.LEASES);
        sandbox.execute("create global temporary table scratch (n int) on commit preserve rows");
        try (Connection handle = moving.connect()) {
            commit(handle, "insert into scratch values (7)");
            assertThat(ask(handle, "select n from scratch")).isEqualTo("(7)");
        }
        assertThat(moving.pool().pins()).containsOnlyKeys(PinReason.TEMPORARY_ROWS);
    }

    @ParameterizedTest
    @CsvSource({"HSQLDB, JTA", "HSQLDB, JTA_WITH_LEASES", "FIREBIRD, JTA", "FIREBIRD, JTA_WITH_LEASES", "H2, JTA"})
    void theyFollowTheirHandleFromOneGlobalTransactionToTheNext(Driver driver, Layer layer) throws SQLException {
        start(driver, layer);
        sandbox.execute("create global temporary table scratch (n int)"
                + (driver == Driver.H2 ? "" : " on commit preserve rows"));
        try (Connection handle = moving.connect()) {
            inGlobalTransaction(handle, "insert into \"SCRATCH\" values (7)");
            inGlobalTransaction(handle, "select n from news");
            assertThat(inGlobalTransaction(handle, "select n from scratch")).isEqualTo("(7)");
            assertThat(ask(handle, "select n from scratch")).isEqualTo("(7)");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"HSQLDB", "FIREBIRD"})
    void aHandleWithSuchRowsRefusesAnotherConnectionAndOneWithoutDoesNot(Driver driver) throws SQLException {
        start(driver, Layer.JTA_WITH_LEASES);
        moving.pool().setMaxSize(3);
        try (Connection handle = moving.connect()) {
            inGlobalTransaction(handle, "insert into news values (1)");
            assertHoldsNoConnection();
            // The pool has read the catalog by now.
            inGlobalTransaction(handle, "create global temporary table scratch (n int) on commit preserve rows");
            commit(handle, "insert into scratch values (7)");
            moving.begin(handle);
            try (Connection other = moving.connect()) {
                assertThat(ask(other, "select count(*) from scratch")).isEqualTo("(0)");
                assertThatThrownBy(() -> ask(handle, "select n from scratch"))
                        .hasMessageContaining("a temporary table");
            } finally {
                moving.end(handle, false, true);
            }
            assertThat(inGlobalTransaction(handle, "select n from scratch")).isEqualTo("(7)");
        }
    }

    @ParameterizedTest
    @CsvSource({"HSQLDB, LEASES, false", "HSQLDB, JTA, false", "HSQLDB, JTA, true", "FIREBIRD, JTA_WITH_LEASES, true"})
    void suchRowsDoNotReachTheNextBorrower(Driver driver, Layer layer, boolean closesFirst) throws SQLException {
        start(driver, layer);
        sandbox.execute("create global temporary table scratch (n int) on commit preserve rows");
        Connection handle = moving.connect();
        moving.begin(handle);
        ask(handle, "insert into scratch values (7)");
        if (closesFirst) {
            handle.close();
        }
        moving.end(handle, true, true);
        handle.close();
        // The rival has not swapped, so this borrower gets the same place in the pool.
        try (Connection next = moving.connect()) {
            assertThat(ask(next, "select count(*) from scratch")).isEqualTo("(0)");
        }
    }

    @Test
    void aTableThatInitSqlMakesTiesOnlyTheHandlesThatWriteToIt() throws SQLException {
        sandbox = new Sandbox(Driver.POSTGRESQL);
        moving = new MovingClient(
                sandbox,
                Layer.JTA_WITH_LEASES,
                Defaults.OF_THE_DRIVER,
                false,
                "CREATE TEMP TABLE IF NOT EXISTS Scratch(n int)");
        try (Connection handle = moving.connect()) {
            inGlobalTransaction(handle, "insert into news values (1)");
            assertHoldsNoConnection();
            inGlobalTransaction(handle, "insert into pg_temp.scratch values (7)");
            assertThat(inGlobalTransaction(handle, "select n from scratch")).isEqualTo("(7)");
        }
    }

    @Test
    void theRowsOfATableThatInitSqlMakesOutliveTheCommit() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        try (CisternDataSource pool = sandbox.pool()) {
            pool.setLeaseMode(LeaseMode.TRANSACTION);
            pool.setInitSql("create temp table scratch (n int)");
            try (Connection handle = pool.getConnection()) {
                commit(handle, "insert into scratch values (7)");
                pool.purge();
                assertThat(ask(handle, "select n from scratch")).isEqualTo("(7)");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "H2", "DERBY"})
    void aWritePinsNothingWhereThereAreNoSuchTables(Driver driver) throws SQLException {
        start(driver, Layer.LEASES);
        try (Connection handle = moving.connect()) {
            commit(handle, "insert into news values (1)");
            assertHoldsNoConnection();
        }
    }

    private String inGlobalTransaction(Connection handle, String sql) throws SQLException {
        moving.begin(handle);
        try {
            return ask(handle, sql);
        } finally {
            moving.end(handle, true, true);
            moving.afterCall();
        }
    }

    private static void assertRefused(Connection handle, String question) {
        assertThatThrownBy(() -> ask(handle, question)).hasMessageContaining("asks about an earlier statement");
    }
}

package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.it.session.MovingClient.Layer;
import dev.cistern.it.session.Sandbox.Driver;
import java.io.StringReader;
import java.sql.Array;
import java.sql.BatchUpdateException;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.SQLWarning;
import java.sql.Statement;
import java.sql.Timestamp;
import java.sql.Types;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Uses of a statement that the random programs of {@link StatementDifferentialTest} would seldom or never make. */
class MovedStatementTest extends MovingFixture {
    /** Derby is left out, because by itself it gives such keys in one run and none in another. */
    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "HSQLDB"})
    void aFailedBatchHasTheKeysOfItsStoredRows(Driver driver) throws SQLException {
        start(driver, Layer.LEASES);
        assertAsOnTheDriver(connection -> {
            sandbox.execute("delete from orders");
            PreparedStatement insert =
                    connection.prepareStatement("insert into orders (n) values (?)", Statement.RETURN_GENERATED_KEYS);
            for (int n = 0; n <= 1200; n++) {
                insert.setInt(1, n % 1200);
                insert.addBatch();
            }
            assertThatThrownBy(insert::executeBatch).isInstanceOf(BatchUpdateException.class);
            int keys = Rows.of(insert.getGeneratedKeys()).split(" ", -1).length;
            insert.close();
            return keys + " keys, rows " + sandbox.rows("select count(*) from orders");
        });
    }

    @Test
    void aRefusedSetterCanBeFollowedByAnother() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        for (boolean inTransaction : List.of(false, true, false)) {
            try (Connection handle = moving.connect()) {
                handle.setAutoCommit(!inTransaction);
                ask(handle, "select 1");
                PreparedStatement query = handle.prepareStatement("select now() > ?::timestamptz");
                assertThatThrownBy(() -> query.setObject(1, Instant.EPOCH)).hasMessageContaining("Instant");
                assertThatThrownBy(() -> query.setLargeMaxRows(1)).hasMessageContaining("not yet implemented");
                query.setObject(1, Timestamp.from(Instant.EPOCH));
                assertThat(Rows.of(query.executeQuery())).isEqualTo("(t)");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, select 1; select 2", "POSTGRESQL, select 1", "MARIADB, select 1", "H2, select 1"})
    void theDriverDecidesWhenAStatementIsComplete(Driver driver, String sql) throws SQLException {
        start(driver, Layer.LEASES);
        for (boolean closesFirstResult : List.of(true, false)) {
            assertAsOnTheDriver(connection -> {
                Statement statement = connection.createStatement();
                statement.closeOnCompletion();
                statement.execute(sql);
                ResultSet first = statement.getResultSet();
                if (closesFirstResult) {
                    first.close();
                }
                List<Boolean> seen = new ArrayList<>(List.of(statement.isClosed()));
                for (int i = 0; i < 3 && !statement.isClosed(); i++) {
                    seen.addAll(List.of(statement.getMoreResults(), statement.isClosed()));
                }
                return seen;
            });
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
    void aStatementShowsItsSqlAndMetadataItsStatement(Driver driver) throws SQLException {
        start(driver, Layer.LEASES);
        assertAsOnTheDriver(connection -> {
            assertThat(connection.prepareStatement("select 42").toString()).contains("select 42");
            try (ResultSet types = connection.getMetaData().getTableTypes();
                    Statement behind = types.getStatement()) {
                return behind != null && behind.getConnection() == connection;
            }
        });
    }

    @Test
    void anUpdateThatLeavesRowsGivesThem() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        assertAsOnTheDriver(connection -> {
            sandbox.execute("delete from orders");
            Statement statement = connection.createStatement();
            statement.executeUpdate(
                    "with o as (insert into orders (n) values (1) returning n) select * from o", new String[] {"n"});
            return statement.getResultSet() != null;
        });
    }

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, LEASES, select 1 as aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgggggggggg",
        "POSTGRESQL, JTA, select 1 as aaaaaaaaaabbbbbbbbbbccccccccccddddddddddeeeeeeeeeeffffffffffgggggggggg",
        "MARIADB, LEASES, select 1 / 0",
        "MYSQL, LEASES, select 1 / 0"
    })
    void aStatementsWarningsOutliveItsConnection(Driver driver, Layer layer, String sql) throws SQLException {
        start(driver, layer);
        try (Connection handle = moving.connect();
                Statement statement = handle.createStatement()) {
            if (layer.isGlobal()) {
                moving.begin(handle);
            }
            statement.executeQuery(sql).close();
            if (layer.isGlobal()) {
                moving.end(handle, true, true);
            }
            assertHoldsNoConnection();
            assertThat(statement.getWarnings().getMessage()).containsAnyOf("truncated", "Division by 0");
            statement.clearWarnings();
            assertThat((Object) statement.getWarnings()).isNull();
        }
    }

    @Test
    void aHandlesWarningsAddUpOverItsConnections() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        sandbox.execute("create function tell() returns trigger language plpgsql"
                + " as 'begin raise warning ''stored %'', new.n; return new; end'");
        sandbox.execute(
                "create constraint trigger tell after insert on orders initially deferred for each row execute function tell()");
        try (Connection handle = moving.connect()) {
            commit(handle, "insert into orders (n) values (1)");
            commit(handle, "insert into orders (n) values (2)");
            assertHoldsNoConnection();
            SQLWarning first = handle.getWarnings();
            assertThat(List.of(first.getMessage(), first.getNextWarning().getMessage()))
                    .containsExactly("stored 1", "stored 2");
            handle.clearWarnings();
            assertThat((Object) handle.getWarnings()).isNull();
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | select count(*) from items where id = any(?)
            H2         | select count(*) from items where id = any(?)
            HSQLDB     | select count(*) from items where id in (unnest(?))
            """)
    void aCreatedArrayPinsNothingAndOutlivesItsConnection(Driver driver, String sql) throws SQLException {
        start(driver, Layer.LEASES);
        sandbox.restoreRows();
        try (Connection handle = moving.connect()) {
            Array ids = handle.createArrayOf("integer", new Integer[] {10, 11, 99});
            assertHoldsNoConnection();
            moving.pool().purge();
            try (PreparedStatement query = handle.prepareStatement(sql)) {
                query.setArray(1, ids);
                assertThat(Rows.of(query.executeQuery())).isEqualTo("(2)");
            }
            assertThat((Object[]) ids.getArray()).containsExactly(10, 11, 99);
            assertThat(moving.pool().pins()).isEmpty();
            // pgjdbc's array is the driver's own, and makes a result only while its connection is open.
            if (driver != Driver.POSTGRESQL) {
                assertThat(Rows.of(ids.getResultSet())).isEqualTo("(1,10) (2,11) (3,99)");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
    void aStreamMustBeSetAgainInTheNextGlobalTransactionAndCanBe(Driver driver) throws SQLException {
        start(driver, Layer.JTA_WITH_LEASES);
        sandbox.execute("create table notes (body varchar(9))");
        try (Connection handle = moving.connect();
                PreparedStatement insert = handle.prepareStatement("insert into notes values (?)")) {
            for (String body : List.of("a", "b")) {
                moving.begin(handle);
                insert.setCharacterStream(1, new StringReader(body), 1);
                insert.execute();
                insert.setCharacterStream(1, new StringReader("late"), 4);
                insert.addBatch();
                moving.end(handle, true, true);
                moving.afterCall();
                assertThatThrownBy(insert::execute).hasMessageContaining("Set the stream");
                assertThatThrownBy(insert::executeBatch).hasMessageContaining("in this batch");
            }
        }
        assertThat(sandbox.rows("select body from notes order by 1")).isEqualTo("(a) (b)");
    }

    @Test
    void anArrayGivesItsRowsWhileAnotherBorrowerHasItsConnection() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        try (Connection handle = moving.connect();
                Connection other = moving.connect()) {
            Array ids = handle.createArrayOf("uuid", new UUID[] {new UUID(0, 1)});
            // Any query that the array made in this failed transaction would fail too.
            other.setAutoCommit(false);
            assertThatThrownBy(() -> ask(other, "select 1 / 0")).hasMessageContaining("zero");
            assertThat(Rows.of(ids.getResultSet())).isEqualTo("(1," + new UUID(0, 1) + ")");
        }
    }

    @Test
    void aQueryTimeoutDoesNotKeepAHandleFromJoining() throws SQLException {
        sandbox = new Sandbox(Driver.H2);
        moving = new MovingClient(sandbox, Layer.JTA, Defaults.MANUAL_COMMIT, false);
        try (Connection handle = moving.connect();
                Statement statement = handle.createStatement()) {
            for (int n = 1; n <= 2; n++) {
                statement.setQueryTimeout(n);
                moving.begin(handle);
                try {
                    statement.setQueryTimeout(n + 10);
                    statement.execute("insert into news values (" + n + ")");
                } finally {
                    moving.end(handle, n == 1, false);
                }
                statement.execute("select 1");
                handle.commit();
            }
        }
        assertThat(sandbox.rows("select n from news")).isEqualTo("(1)");
    }

    @Test
    void anErrorAfterAStreamWasReadDoesNotKeepAHandleFromJoining() throws SQLException {
        start(Driver.MARIADB, Layer.JTA);
        try (Connection handle = moving.connect();
                Statement statement = handle.createStatement()) {
            ResultSet rows = statement.executeQuery("select 'text'");
            rows.next();
            assertThat(rows.getBinaryStream(1)).hasContent("text");
            assertThatThrownBy(() -> ask(handle, "insert into absent values (1)"))
                    .hasMessageContaining("absent");
            moving.begin(handle);
            try {
                ask(handle, "insert into news values (1)");
            } finally {
                moving.end(handle, true, true);
            }
        }
        assertThat(sandbox.rows("select n from news")).isEqualTo("(1)");
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, false", "H2, false", "H2, true"})
    void aRowOfSeveralStatementsIsJudgedAtOnceAndLosesNoEarlierRow(Driver driver, boolean connectedFirst)
            throws SQLException {
        start(driver, Layer.LEASES);
        assertAsOnTheDriver(connection -> {
            connection.setAutoCommit(false);
            if (connectedFirst) {
                ask(connection, "select 1");
            }
            Statement statement = connection.createStatement();
            statement.addBatch("insert into news values (1)");
            statement.execute("insert into news values (2)");
            Throwable refusal = catchThrowable(
                    () -> statement.addBatch("insert into news values (3); insert into news values (4)"));
            statement.executeBatch();
            String rows = ask(connection, "select n from news order by n");
            connection.rollback();
            return (refusal != null) + rows;
        });
    }

    @Test
    void aResultThatEndedUnreadWithItsGlobalTransactionIsNotTakenForNone() throws SQLException {
        start(Driver.H2, Layer.JTA);
        try (Connection handle = moving.connect();
                Statement statement = handle.createStatement()) {
            moving.begin(handle);
            statement.execute("select 1");
            moving.end(handle, true, true);
            // This makes the statement again on the handle's own connection.
            statement.setFetchSize(5);
            assertThatThrownBy(statement::getResultSet).hasMessageContaining("gone back to the pool");
        }
    }

    @Test
    void aCallKeepsItsNamedValuesAndItsOutParametersFromOneConnectionToTheNext() throws SQLException {
        start(Driver.MARIADB, Layer.LEASES);
        sandbox.execute("create procedure twice(in given int, out answer int) set answer = 2 * given");
        try (Connection handle = moving.connect();
                CallableStatement call = handle.prepareCall("{call twice(?, ?)}")) {
            call.registerOutParameter(2, Types.INTEGER);
            call.setInt("given", 1);
            call.clearParameters();
            call.setInt("given", 21);
            assertHoldsNoConnection();
            moving.afterCall();
            call.execute();
            assertThat(call.getInt(2)).isEqualTo(42);
        }
    }

    @Test
    void aStatementsMetadataKeepsItsConnectionUntilTheStatementCloses() throws SQLException {
        start(Driver.POSTGRESQL, Layer.LEASES);
        try (Connection handle = moving.connect()) {
            try (PreparedStatement query = handle.prepareStatement("select id from orders")) {
                ResultSetMetaData columns = query.getMetaData();
                moving.afterCall();
                // The driver looks this up only now.
                assertThat(columns.isAutoIncrement(1)).isTrue();
            }
            assertHoldsNoConnection();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "H2"})
    void noSpellingOfCommitSurvivesAGlobalRollback(Driver driver) throws SQLException {
        start(driver, Layer.JTA);
        List<String> spellings = new ArrayList<>(List.of("/* a /* b */ c */ commit", "select 1;commit work"));
        spellings.addAll(
                driver == Driver.H2
                        ? List.of("// done\ncommit", "set autocommit true", "SET AUTOCOMMIT = ON")
                        : List.of("select 1; end", "select 1; END transaction", "select $$;$$; commit and chain"));
        for (String sql : spellings) {
            try (Connection handle = moving.connect();
                    Statement statement = handle.createStatement()) {
                moving.begin(handle);
                try {
                    statement.execute("insert into orders (n) values (1)");
                    assertThatThrownBy(() -> statement.execute(sql), sql).hasMessageContaining("global transaction");
                } finally {
                    moving.end(handle, false, true);
                }
            }
        }
        assertThat(sandbox.rows("select n from orders")).isEmpty();
    }
}

package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.ClockedPools;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A loan that asks for a row count or for warnings gets those of its own thread, or an error. */
class DiagnosticsAcrossLoansTest {
    private static final String ROWS = "(select 1 n union select 2 union select 3) numbers";
    private static final String COUNTING = "select sql_calc_found_rows n from " + ROWS + " limit 1";
    private static final String WARNING = "select cast('secret' as signed) from " + ROWS;

    @AutoClose
    private final Worker other = new Worker();

    @ParameterizedTest
    @EnumSource
    void anotherThreadsAnswersAreRefused(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pool(pairing)) {
            other.alone(pool, WARNING);
            for (String question : List.of(
                    "SHOW WARNINGS",
                    "show errors limit 1",
                    "show count(*) warnings",
                    "select @@warning_count",
                    "select 1, @@session.error_count",
                    "get diagnostics condition 1 @text = message_text",
                    "select found_rows()",
                    "select Row_Count ( )")) {
                assertRefused(() -> alone(pool, question));
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aThreadThatBorrowsForEachStatementGetsItsOwn(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pool(pairing)) {
            String table = Backend.newName();
            other.alone(pool, "create table " + table + " (n int)");
            alone(pool, "insert into " + table + " values (1), (2)");
            assertThat(alone(pool, "select row_count()")).isEqualTo("2");

            other.alone(pool, WARNING);
            alone(pool, COUNTING);
            assertThat(alone(pool, "select found_rows()")).isEqualTo("3");

            other.alone(pool, COUNTING);
            alone(pool, "select 1 / 0");
            assertThat(alone(pool, "show warnings")).isEqualTo("Warning");

            other.alone(pool, COUNTING);
            assertThatThrownBy(() -> alone(pool, "select no_such_column")).isInstanceOf(SQLException.class);
            assertThat(alone(pool, "show errors")).isEqualTo("Error");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStatementThatLeavesTheAnswersInPlaceDoesNotUncoverThem(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pool(pairing)) {
            for (String sql : List.of("select 1", "select 1 from dual", "select trim('a' from 'ab')", "commit")) {
                other.alone(pool, WARNING);
                try (Connection connection = pool.getConnection()) {
                    connection.setAutoCommit(false);
                    Sql.execute(connection, sql);
                    assertThat(Sql.text(connection, "show count(*) warnings"))
                            .as(sql)
                            .isEqualTo("0");
                }
            }
            other.alone(pool, COUNTING);
            alone(pool, "commit");
            assertRefused(() -> alone(pool, "select found_rows()"));
        }
    }

    @Test
    void clearingTheWarningsKeepsTheCount() throws SQLException {
        try (CisternDataSource pool = pool(MySqlPairing.MARIADB)) {
            other.alone(pool, WARNING);
            alone(pool, "select sql_calc_found_rows 1 union select 2 union select 3 limit 1");
            assertThat(alone(pool, "show warnings")).isNull();
            assertThat(alone(pool, "select found_rows()")).isEqualTo("3");
        }
    }

    @Test
    void anOlderAnswerOfItsOwnIsRefusedToo() throws SQLException {
        try (CisternDataSource pool = pool(MySqlPairing.MARIADB)) {
            pool.setMaxSize(2);
            try (Connection second = pool.getConnection()) {
                alone(pool, "select 1");
                Sql.execute(second, COUNTING);

                assertRefused(() -> alone(pool, "select found_rows()"));
                assertThat(other.call(() -> Sql.text(second, "select found_rows()")))
                        .as("in the same loan, on any thread")
                        .isEqualTo("3");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void soIsOneThatThePoolsOwnQueriesHaveReplaced(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pool(pairing)) {
            Loans.run(pool, "set sql_notes = 0", COUNTING);
            assertRefused(() -> alone(pool, "select found_rows()"));
        }
    }

    @Test
    void aPingReplacesOnlyTheRowCount() throws SQLException {
        try (CisternDataSource pool = pool(MySqlPairing.MARIADB)) {
            pool.setValidationInterval(Duration.ZERO);
            alone(pool, COUNTING);
            assertRefused(() -> alone(pool, "select row_count()"));
            assertThat(alone(pool, "select found_rows()")).isEqualTo("3");
        }
    }

    @Test
    void aDueReadingOfTheCatalogWaitsForTheQuestion() throws SQLException {
        FakeClock clock = new FakeClock();
        DatabaseServer server = RealDriver.MARIADB.server();
        try (CisternDataSource pool = ClockedPools.on(clock)) {
            pool.setUrl(server.url(server.port(), server.createDatabase()));
            pool.setUsername(server.user());
            pool.setPassword(server.password());
            pool.setMaxSize(1);
            pool.setValidationInterval(Duration.ofHours(1));
            pool.setValidationTimeout(Duration.ofSeconds(30));
            for (int i = 0; i < 20; i++) {
                alone(pool, COUNTING);
                assertThat(alone(pool, "select found_rows()")).isEqualTo("3");
                // This waits for a reading, so that time does not pass while it runs.
                pool.getConnection().close();
                clock.advance(Duration.ofSeconds(10));
            }
        }
    }

    @Test
    void aRoutineThatWillAskMayBeDefined() throws SQLException {
        try (CisternDataSource pool = pool(MySqlPairing.MARIADB)) {
            String name = Backend.newName();
            other.alone(pool, "select last_insert_id(7)");
            alone(pool, "create procedure " + name + "() begin do 1; select found_rows(), last_insert_id(); end");
            assertThat(alone(pool, "show create procedure " + name)).isEqualTo(name);
            alone(pool, "drop procedure " + name);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void theyCostNoRoundTrip(MySqlPairing pairing) throws SQLException {
        try (FaultProxy relay = new FaultProxy(pairing.server().port());
                CisternDataSource pool = pairing.poolOfOne(relay.port())) {
            pool.setValidationInterval(Duration.ofHours(1));
            alone(pool, "select 1");
            relay.resetCounters();

            other.alone(pool, "select 1");
            alone(pool, COUNTING);
            alone(pool, "select found_rows()");
            other.alone(pool, "select 1");

            assertThat(relay.roundTrips()).isEqualTo(4);
        }
    }

    @ParameterizedTest
    @EnumSource
    void aStatementOfTheDriversOwnMayBeAskedAbout(MySqlPairing pairing) throws Exception {
        try (CisternDataSource pool = pool(pairing)) {
            String table = Backend.newName();
            alone(pool, "create table " + table + " (n int)");
            Class<? extends Statement> type = Class.forName(
                            pool.getUrl().startsWith("jdbc:mysql")
                                    ? "com.mysql.cj.jdbc.JdbcStatement"
                                    : "org.mariadb.jdbc.Statement")
                    .asSubclass(Statement.class);
            for (String question : List.of("select row_count()", "show count(*) warnings")) {
                other.alone(pool, WARNING);
                try (Connection connection = pool.getConnection();
                        Statement statement = connection.createStatement()) {
                    statement.unwrap(type).execute("insert ignore into " + table + " values ('a'), ('b')");
                    assertThat(Sql.text(connection, question)).isEqualTo("2");
                }
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aBatchMayAskAboutItsOwnStatements(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pool(pairing)) {
            String table = Backend.newName();
            other.alone(pool, "create table " + table + " (n int)");
            String write = "insert into " + table + " values (0), (0)";
            String question = "insert into " + table + " values (row_count())";
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.addBatch(write);
                statement.addBatch(question);
                statement.executeBatch();
                assertThat(Sql.text(connection, "select max(n) from " + table)).isEqualTo("2");
            }

            other.alone(pool, write);
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.addBatch(write);
                assertRefused(() -> Sql.text(connection, "select row_count()"));
                statement.clearBatch();
                assertRefused(() -> {
                    statement.addBatch(question);
                    statement.executeBatch();
                });
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_DRIVER_ON_MARIADB", "MARIADB_WITH_LEASES"})
    void aQuestionForBothCountsKeepsTheRowCount(MySqlPairing pairing, @TempDir Path folder) throws Exception {
        try (CisternDataSource pool = pool(pairing)) {
            pool.setUrl(pool.getUrl() + "&allowLoadLocalInfile=true");
            String table = Backend.newName();
            String write = "insert into " + table + " values (1), (2)";
            Loans.run(pool, "create table " + table + " (n int)", "create procedure " + table + "() " + write);
            Path file = Files.writeString(folder.resolve("rows"), "1\n2\n");
            List<Loans.Change> changes = List.of(
                    connection -> Sql.execute(connection, "load data local infile '" + file + "' into table " + table),
                    connection -> Sql.execute(connection, "call " + table + "()"),
                    connection -> {
                        try (Statement statement = connection.createStatement()) {
                            statement.addBatch(write);
                            statement.executeBatch();
                        }
                    });
            for (Loans.Change change : changes) {
                other.alone(pool, WARNING);
                try (Connection connection = pool.getConnection()) {
                    change.make(connection);
                    assertThat(Sql.text(connection, "select concat(row_count(), ' ', @@warning_count)"))
                            .isEqualTo("2 0");
                }
                other.alone(pool, WARNING);
                try (Connection connection = pool.getConnection()) {
                    change.make(connection);
                    Sql.execute(connection, "get diagnostics @n = row_count");
                    assertThat(Sql.text(connection, "select @n")).isEqualTo("2");
                }
            }
            alone(pool, "drop procedure " + table);

            other.alone(pool, WARNING);
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                Sql.execute(connection, "do 1", "get diagnostics condition 1 @row_count = message_text");
                assertThat(Sql.text(connection, "select @row_count")).isNull();
            }
        }
    }

    /** A check between two loans would replace the row count. */
    private static CisternDataSource pool(MySqlPairing pairing) {
        CisternDataSource pool = pairing.poolOfOne();
        pool.setValidationInterval(Duration.ofHours(1));
        return pool;
    }

    private static void assertRefused(ThrowingCallable question) {
        assertThatThrownBy(question)
                .isInstanceOfSatisfying(
                        SQLException.class,
                        error -> assertThat(error.getSQLState()).isEqualTo("55000"));
    }
}

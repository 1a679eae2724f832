package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.net.FaultProxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A loan that asks for a generated key, having drawn none, gets its own thread's or an error. */
class KeyAcrossLoansTest {
    private final String table = Backend.newName();

    @ParameterizedTest
    @EnumSource
    void aThreadGetsItsOwnKeyAndNeverAnothers(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend);
                Worker other = new Worker()) {
            alone(pool, insert());
            assertThat(alone(pool, lastKey(backend))).isEqualTo("1");
            assertRefused(() -> other.alone(pool, lastKey(backend)));

            other.alone(pool, insert());

            assertRefused(() -> alone(pool, lastKey(backend)));
            assertThat(other.alone(pool, lastKey(backend))).isEqualTo("2");
        }
    }

    @ParameterizedTest
    @EnumSource
    void anOlderKeyOfItsOwnIsRefusedToo(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend)) {
            pool.setMaxSize(2);
            try (Connection second = pool.getConnection()) {
                alone(pool, insert());
                Sql.execute(second, insert());

                assertRefused(() -> alone(pool, lastKey(backend)));
                assertThat(Sql.text(second, lastKey(backend))).isEqualTo("2");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aLoanThatDrewAKeyMayAskOnAnyThread(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend);
                Worker other = new Worker();
                Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement(insert())) {
            insert.addBatch();
            insert.executeBatch();

            assertThat(other.call(() -> Sql.text(connection, lastKey(backend)))).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void aFailedInsertDrawsNoKey(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend);
                Worker other = new Worker()) {
            other.alone(pool, insert());
            try (Connection connection = pool.getConnection()) {
                assertThatThrownBy(() -> Sql.execute(connection, "insert into " + table + " (id) values (1)"))
                        .isInstanceOf(SQLException.class);

                assertRefused(() -> Sql.text(connection, lastKey(backend)));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aKeyThatAResetHasClearedIsRefused(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend)) {
            Loans.run(pool, insert(), backend.isMySqlFamily() ? "set sql_notes = 0" : "set statement_timeout = 0");

            assertRefused(() -> alone(pool, lastKey(backend)));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void anInsertThatDrawsNothingDoesNotUncoverAnothersKey(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend);
                Worker other = new Worker()) {
            other.alone(pool, insert());
            other.alone(pool, lastKey(backend));

            alone(pool, "insert ignore into " + table + " (id) values (1)");

            assertThat(alone(pool, lastKey(backend))).isEqualTo("0");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void norDoesItWhereTheKeyIsAskedForInTheSameLoan(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend);
                Worker other = new Worker()) {
            String duplicate = " into " + table + " (id) values (1)";
            other.call(() -> keyAfter(pool, backend, "insert ignore into " + table + " (tag) values (0)"));

            for (String sql : List.of(
                    "insert ignore" + duplicate,
                    "insert" + duplicate + " on duplicate key update tag = 0",
                    "insert into " + table + " (tag) select 1 from dual where false")) {
                assertThat(other.call(() -> keyAfter(pool, backend, insert()))).isNotEqualTo("0");
                assertThat(keyAfter(pool, backend, sql)).as(sql).isEqualTo("0");
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void norDoesItAtThePoolsFirstQuestionOrWhenItSuppliesItsKey(MySqlPairing pairing) throws Exception {
        try (CisternDataSource pool = pairing.poolOfOne();
                Worker other = new Worker()) {
            alone(pool, "create table " + table + " (id int auto_increment primary key, tag int)");
            alone(pool, "create table " + table + "_plain (id int)");
            for (String sql : List.of(
                    "insert into " + table + "_plain values (1)",
                    "insert into " + table + " values (100, 0)",
                    "insert into " + table + " values (1, 0) on duplicate key update tag = 5")) {
                other.alone(pool, insert());
                assertThat(keyAfter(pool, Backend.MARIADB, sql)).as(sql).isEqualTo("0");
            }

            other.alone(pool, insert());
            try (Connection connection = pool.getConnection();
                    PreparedStatement generating =
                            connection.prepareStatement("insert into " + table + " values (?, 0), (null, 0)")) {
                generating.setObject(1, null);
                generating.executeUpdate();
                Sql.execute(connection, "insert into " + table + " values (50, 0)");
                assertThat(Sql.text(connection, "select last_insert_id()")).isEqualTo("103");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL_DRIVER_ON_MARIADB"})
    void aKeyThatTheServerDoesNotReportIsKept(MySqlPairing pairing) throws Exception {
        try (CisternDataSource pool = pairing.poolOfOne();
                Worker other = new Worker()) {
            alone(pool, "create table " + table + " (id int auto_increment primary key, tag int)");
            other.alone(pool, insert());
            assertThat(keyAfter(pool, Backend.MARIADB, insert() + " returning tag"))
                    .isEqualTo("2");

            other.alone(pool, insert());
            try (Connection connection = pool.getConnection();
                    PreparedStatement batch = connection.prepareStatement("insert into " + table + " values (?, 0)")) {
                for (Integer id : new Integer[] {100, null, 200}) {
                    batch.setObject(1, id);
                    batch.addBatch();
                }
                batch.executeBatch();
                assertThat(Sql.text(connection, "select last_insert_id()")).isEqualTo("101");
            }

            other.alone(pool, insert());
            try (Connection connection = pool.getConnection()) {
                Sql.execute(connection, "insert into " + table + " (tag) values (1), (2)");
                assertThat(Sql.text(connection, "select concat(last_insert_id(), ' ', row_count())"))
                        .isEqualTo("202 2");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void anInsertThatGeneratesItsKeyIsCheckedOnlyOnce(MySqlPairing pairing) throws Exception {
        try (FaultProxy relay = new FaultProxy(pairing.server().port());
                CisternDataSource pool = pairing.poolOfOne(relay.port());
                Worker other = new Worker()) {
            pool.setValidationInterval(Duration.ofHours(1));
            alone(pool, "create table " + table + " (id int auto_increment primary key, tag int)");
            other.alone(pool, insert());
            assertThat(keyAfter(pool, Backend.MARIADB, insert())).isEqualTo("2");
            relay.resetCounters();
            keyAfter(pool, Backend.MARIADB, insert());
            long onOneThread = relay.roundTrips();
            relay.resetCounters();

            assertThat(other.call(() -> keyAfter(pool, Backend.MARIADB, insert().replace("(0)", "(9)"))))
                    .isEqualTo("4");
            assertThat(relay.roundTrips()).isEqualTo(onOneThread);
        }
    }

    @Test
    void anInsertThatThePoolCannotSeeCountsToo() throws Exception {
        try (CisternDataSource pool = pool(Backend.POSTGRESQL);
                Worker other = new Worker()) {
            other.alone(pool, insert());
            try (Connection connection = pool.getConnection()) {
                Sql.execute(connection, "do 'begin " + insert() + "; end'");
                assertThat(Sql.text(connection, "select lastval()")).isEqualTo("2");
            }
            other.alone(pool, insert());
            try (Connection connection = pool.getConnection()) {
                Sql.execute(Backend.POSTGRESQL.unwrap(connection), insert());
                assertThat(Sql.text(connection, "select lastval()")).isEqualTo("4");
            }
        }
    }

    private CisternDataSource pool(Backend backend) throws SQLException {
        CisternDataSource pool = backend.poolOfOne();
        if (backend == Backend.H2) {
            alone(pool, "create sequence " + table + "_id");
        }
        String key = switch (backend) {
            case H2 -> "int default next value for " + table + "_id";
            case POSTGRESQL -> "serial";
            case MARIADB, MYSQL -> "int auto_increment";
        };
        alone(pool, "create table " + table + " (id " + key + " primary key, tag int)");
        return pool;
    }

    private String keyAfter(CisternDataSource pool, Backend backend, String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            Sql.execute(connection, sql);
            return Sql.text(connection, lastKey(backend));
        }
    }

    private String insert() {
        return "insert into " + table + " (tag) values (0)";
    }

    private String lastKey(Backend backend) {
        return switch (backend) {
            case H2 -> "select current value for " + table + "_id";
            case POSTGRESQL -> "select currval('" + table + "_id_seq')";
            case MARIADB -> "select last_insert_id()";
            case MYSQL -> "SELECT @@IDENTITY";
        };
    }

    private static void assertRefused(ThrowingCallable question) {
        assertThatThrownBy(question).isInstanceOfSatisfying(SQLException.class, error -> {
            assertThat(error.getSQLState()).isEqualTo("55000");
            assertThat(error.getMessage()).contains("getGeneratedKeys");
        });
    }
}

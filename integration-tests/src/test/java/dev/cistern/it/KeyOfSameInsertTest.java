package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.testkit.server.PgBouncer;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** An insert on PostgreSQL may ask for the key that its own column default draws, but gets nobody else's. */
class KeyOfSameInsertTest {
    private static PgBouncer bouncer;

    @BeforeAll
    static void launch() throws SQLException {
        bouncer = PgBouncer.launch(PostgresServer.shared(), "transaction", 1);
    }

    @AfterAll
    static void stop() {
        if (bouncer != null) {
            bouncer.close();
        }
    }

    @ParameterizedTest
    @CsvSource({
        "false, SESSION, true",
        "false, SESSION, false",
        "false, TRANSACTION, true",
        "false, TRANSACTION, false",
        "true, SESSION, true",
        "true, SESSION, false",
        "true, TRANSACTION, false"
    })
    void itGetsItsOwnKeyAndNoOtherBorrowers(boolean proxied, LeaseMode mode, boolean autoCommit) throws Exception {
        String node = Backend.newName();
        String child = Backend.POSTGRESQL.newTable();
        String current = "currval('" + node + "_id_seq')";
        try (CisternDataSource pool =
                        proxied ? RealDriver.POSTGRESQL.pool(bouncer.port()) : RealDriver.POSTGRESQL.pool();
                Worker other = new Worker()) {
            pool.setMaxSize(1);
            pool.setLeaseMode(mode);
            alone(pool, "create table " + node + " (id serial, path text)");
            String insert = "insert into " + node + " (path) values ";
            long key = 0;
            for (String sql : List.of(
                    insert + "(" + current + "::text) returning path",
                    insert + "('') returning " + current,
                    insert + "('') returning currval(pg_get_serial_sequence('" + node + "', 'id'))",
                    insert + "('') returning lastval()")) {
                other.alone(pool, insert + "('')");
                key += 2;
                assertThat(number(pool, autoCommit, sql)).as(sql).isEqualTo(key);
            }
            for (String sql : List.of(
                    "insert into " + child + " values (" + current + ") returning id",
                    "insert into " + child + " values (lastval()) returning id",
                    "insert into " + node + " values (0, '') returning " + current)) {
                other.alone(pool, insert + "('')");
                assertThatThrownBy(() -> number(pool, autoCommit, sql))
                        .isInstanceOfSatisfying(
                                SQLException.class,
                                error -> assertThat(error.getSQLState()).isEqualTo("55000"));
            }
            assertThat(Backend.POSTGRESQL.committedRows(node)).isEqualTo(11);
            Loans.assertConnectionKept(pool);
        }
    }

    private static long number(CisternDataSource pool, boolean autoCommit, String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(autoCommit);
            long number = Sql.number(connection, sql);
            connection.setAutoCommit(true);
            return number;
        }
    }
}

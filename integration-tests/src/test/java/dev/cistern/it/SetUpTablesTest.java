package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.ConnectionHook;
import dev.cistern.LeaseMode;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows in a temporary table that {@code initSql} or a hook has made belong to the borrower who wrote them. */
class SetUpTablesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            POSTGRESQL | set lock_timeout = 9000; create temp table scratch (n int) | insert into scratch values (1)
            POSTGRESQL | CREATE TEMPORARY TABLE IF NOT EXISTS "Scratch" (n int); create temp view scratch as table "Scratch" | with w as (insert into "Scratch" values (1)) select 1
            MARIADB    | create temporary table `scratch` (n int)                   | insert into scratch values (@n := 1)
            MYSQL      | create temporary table scratch (n int)                     | REPLACE scratch SET n = 1
            H2         | create local temporary table scratch (n int)               | insert into SCRATCH values (1)
            """)
    void theyDoNotReachTheNextBorrower(Backend backend, String initSql, String write) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setInitSql(initSql);
            assertThat(alone(pool, "select count(*) from scratch")).isEqualTo("0");
            assertThat(pool.resetStats().resets()).as("after a read").isZero();

            alone(pool, write);
            assertThat(alone(pool, "select count(*) from scratch")).isEqualTo("0");
        }
    }

    @Test
    void norDoThoseOfATableThatIsNamedInAString(@TempDir Path folder) throws SQLException {
        try (CisternDataSource pool = new CisternDataSource()) {
            pool.setUrl("jdbc:sqlite:" + folder.resolve("db"));
            pool.setMaxSize(1);
            pool.setInitSql("create temp table scratch (n int)");
            alone(pool, "insert into 'scratch' values (1)");
            assertThat(alone(pool, "select count(*) from scratch")).isEqualTo("0");
        }
    }

    @ParameterizedTest
    @EnumSource
    void norDoThoseOfAHooksTableOnMariaDbAndMySql(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pairing.poolOfOne()) {
            assertOnlyItsWritesAreUndone(pool, "create temporary table Scratch (n int)", "`Scratch`");
        }
    }

    @ParameterizedTest
    @CsvSource({"POSTGRESQL, SESSION", "POSTGRESQL, TRANSACTION", "H2, SESSION", "H2, TRANSACTION"})
    void norDoThoseOfAHooksTable(Backend backend, LeaseMode mode) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setLeaseMode(mode);
            String name = "\"It's mine\"";
            assertOnlyItsWritesAreUndone(pool, "create local temporary table " + name + " (n int not null)", name);
        }
    }

    @Test
    void norDoThoseOfAHooksTableOnSqlite(@TempDir Path folder) throws SQLException {
        try (CisternDataSource pool = new CisternDataSource()) {
            pool.setUrl("jdbc:sqlite:" + folder.resolve("db"));
            pool.setMaxSize(1);
            assertOnlyItsWritesAreUndone(pool, "create temp table scratch (n int)", "scratch");
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "H2"})
    void aHooksTableThatEachCommitEmptiesCostsNoReset(Backend backend) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            onOpen(pool, "create local temporary table scratch (n int primary key) on commit delete rows");
            alone(pool, "insert into scratch values (1)");
            assertThat(pool.resetStats().resets()).isZero();
        }
    }

    @Test
    void aTableThatEachCommitEmptiesCostsNoReset() throws SQLException {
        try (CisternDataSource pool = Backend.POSTGRESQL.poolOfOne()) {
            pool.setInitSql("create temp table scratch (n int) on commit delete rows");
            alone(pool, "insert into scratch values (1)");
            assertThat(pool.resetStats().resets()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "H2"})
    void aWriteToAnotherTableCostsNoReset(Backend backend) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setInitSql("create " + (backend == Backend.H2 ? "local " : "") + "temporary table scratch (n int)");
            String orders = Backend.newName();
            alone(pool, "create table " + orders + " (scratch int)");
            long resets = pool.resetStats().resets();
            alone(pool, "insert into " + orders + " (scratch) values (1)");
            alone(pool, "update " + orders + " set scratch = 2 where 1 in (select n from scratch)");
            alone(pool, "delete from " + orders + " where 1 in (select n from scratch)");
            assertThat(pool.resetStats().resets()).isEqualTo(resets);
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            MARIADB | update ignore scratch set n = 2
            MARIADB | update low_priority scratch set n = 2
            MARIADB | delete from s using scratch as s
            """)
    void aWriteThatSeemsToHaveAnotherTargetIsUndone(Backend backend, String write) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setInitSql("create temporary table scratch as select 1 n");
            alone(pool, write);
            assertThat(alone(pool, "select n from scratch")).isEqualTo("1");
        }
    }

    @ParameterizedTest
    @EnumSource
    void lookingUpATableKeepsTheRowCount(MySqlPairing pairing) throws SQLException {
        try (CisternDataSource pool = pairing.poolOfOne()) {
            // Otherwise MySQL's driver replaces the count itself, by asking before each write whether it is read-only.
            pool.setUrl(pool.getUrl() + "&useLocalSessionState=true");
            onOpen(pool, "create temporary table scratch (n int)");
            String orders = Backend.newName();
            String audit = Backend.newName();
            Loans.run(pool, "create table " + orders + " (n int)", "create table " + audit + " (n int)");
            String write = "insert into " + orders + " values (1), (2)";
            for (String table : List.of(audit, "scratch")) {
                try (Connection connection = pool.getConnection()) {
                    Sql.execute(connection, write, "insert into " + table + " values (row_count())");
                    assertThat(Sql.text(connection, "select row_count()")).isEqualTo("1");
                    assertThat(Sql.text(connection, "select n from " + table)).isEqualTo("2");
                }
            }
            assertThat(alone(pool, "select count(*) from scratch")).isEqualTo("0");

            long resets = pool.resetStats().resets();
            Loans.run(pool, write, "insert into " + audit + " values (row_count())");
            assertThat(pool.resetStats().resets()).isEqualTo(resets);
        }
    }

    private static void assertOnlyItsWritesAreUndone(CisternDataSource pool, String creation, String name)
            throws SQLException {
        onOpen(pool, creation);
        String ordinary = Backend.newName();
        alone(pool, "create table " + ordinary + " (n int)");
        long resets = pool.resetStats().resets();
        alone(pool, "insert into " + ordinary + " values (1)");
        assertThat(alone(pool, "select count(*) from " + name)).isEqualTo("0");
        assertThat(pool.resetStats().resets()).as("after other SQL").isEqualTo(resets);

        for (int round = 0; round < 2; round++) {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                Sql.execute(connection, "insert into " + name + " values (1)");
                connection.commit();
                assertThat(Sql.rows(connection, name)).as("in the same loan").isOne();
            }
            assertThat(alone(pool, "select count(*) from " + name)).isEqualTo("0");
        }
    }

    private static void onOpen(CisternDataSource pool, String sql) {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onOpen(Connection connection) throws SQLException {
                Sql.execute(connection, sql);
                return true;
            }
        });
    }
}

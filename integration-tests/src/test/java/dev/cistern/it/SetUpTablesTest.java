package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import java.nio.file.Path;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows in a temporary table that {@code initSql} has made belong to the borrower who wrote them. */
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

    @Test
    void aTableThatEachCommitEmptiesCostsNoReset() throws SQLException {
        try (CisternDataSource pool = Backend.POSTGRESQL.poolOfOne()) {
            pool.setInitSql("create temp table scratch (n int) on commit delete rows");
            alone(pool, "insert into scratch values (1)");
            assertThat(pool.resetStats().resets()).isZero();
        }
    }
}

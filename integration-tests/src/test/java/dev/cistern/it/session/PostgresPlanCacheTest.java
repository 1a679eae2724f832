package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The server refuses a prepared query whose columns have changed, so the driver must forget it once names mean what they did. */
class PostgresPlanCacheTest {
    private static final int USES_UNTIL_PREPARED_ON_SERVER = 6;

    @ParameterizedTest
    @ValueSource(
            strings = {
                "setSchema",
                "set search_path = other",
                "set schema 'other'",
                "set local search_path = other",
                "select set_config('search_path', 'other', false)",
                "select set_config('search_path', 'other', true)",
                "select set_config('search' || '_path', 'other', true)",
                "do 'begin set search_path = other; end'",
                "create temp table items as table other.items"
            })
    void aQueryPreparedInOneBorrowersSchemaWorksInTheNextOnes(String change) throws SQLException {
        try (Sandbox sandbox = new Sandbox(Sandbox.Driver.POSTGRESQL);
                CisternDataSource pool = sandbox.pool()) {
            sandbox.restoreRows();
            sandbox.execute("alter table other.items add column extra int default 5");
            pool.setMaxSize(1);
            for (int round = 0; round < 3; round++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setAutoCommit(change.equals("setSchema"));
                    changeSchema(connection, change);
                    assertRepeatedQueryGives(connection, "(20,0,5)");
                }
                try (Connection connection = pool.getConnection()) {
                    assertRepeatedQueryGives(connection, "(10,0)");
                }
            }
            assertThat(pool.stats().opened()).isOne();
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"set app.role = 7", "set local lock_timeout = 500", "select set_config('app.tenant', '7', true)"
            })
    void otherSettingsCostNoPlan(String change) throws SQLException {
        try (Sandbox sandbox = new Sandbox(Sandbox.Driver.POSTGRESQL);
                CisternDataSource pool = sandbox.pool()) {
            sandbox.restoreRows();
            pool.setMaxSize(1);
            List<String> names = new ArrayList<>();
            for (int round = 0; round < 3; round++) {
                try (Connection connection = pool.getConnection();
                        Statement statement = connection.createStatement()) {
                    connection.setAutoCommit(false);
                    statement.execute(change);
                    assertRepeatedQueryGives(connection, "(10,0)");
                    names.add(Rows.of(statement.executeQuery(
                            "select name from pg_prepared_statements where statement like 'select * from items%'")));
                }
            }
            // The driver drops them at a connection's first RESET ALL.
            assertThat(names.get(2)).contains("S_").isEqualTo(names.get(1));
        }
    }

    private static void changeSchema(Connection connection, String change) throws SQLException {
        if (change.equals("setSchema")) {
            connection.setSchema("other");
            return;
        }
        try (Statement statement = connection.createStatement()) {
            statement.execute(change);
        }
    }

    /** Late in a transaction, where the driver cannot hide the failure by trying again. */
    private static void assertRepeatedQueryGives(Connection connection, String row) throws SQLException {
        connection.setAutoCommit(false);
        connection.setSavepoint();
        for (int i = 0; i < USES_UNTIL_PREPARED_ON_SERVER; i++) {
            try (PreparedStatement query = connection.prepareStatement("select * from items order by id limit 1")) {
                assertThat(Rows.of(query.executeQuery())).isEqualTo(row);
            }
        }
        connection.commit();
    }
}

package dev.cistern.it.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The pool's statement cache on real drivers. */
class CachedStatementTest {
    private static final String QUERY = "select * from items where id >= ? order by id";

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL", "H2"})
    void aCachedStatementFollowsTheSchemaAndForgetsItsOptionsAndParameters(Sandbox.Driver driver) throws SQLException {
        try (Sandbox sandbox = new Sandbox(driver);
                CisternDataSource pool = cachingPool(sandbox)) {
            for (int round = 0; round < 3; round++) {
                try (Connection connection = pool.getConnection();
                        PreparedStatement query = connection.prepareStatement(QUERY)) {
                    query.setMaxRows(1);
                    query.setInt(1, 11);
                    query.execute();
                }
                try (Connection connection = pool.getConnection()) {
                    assertThat(rows(connection)).isEqualTo("(10,0) (11,0) (12,0)");
                    if (driver.usesCatalogs()) {
                        connection.setCatalog(sandbox.other);
                    } else {
                        connection.setSchema(sandbox.other);
                    }
                    assertThat(rows(connection)).isEqualTo("(20,0) (21,0) (22,0)");
                }
            }
            try (Connection connection = pool.getConnection();
                    PreparedStatement unbound = connection.prepareStatement(QUERY)) {
                assertThatThrownBy(unbound::getResultSet).hasMessageContaining("not been executed");
                assertThatThrownBy(unbound::executeQuery).isInstanceOf(SQLException.class);
            }
            assertThat(pool.stats().opened()).isEqualTo(1);
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL", "H2"})
    void aCachedStatementSurvivesAChangeOfItsTableAndASessionReset(Sandbox.Driver driver) throws SQLException {
        try (Sandbox sandbox = new Sandbox(driver);
                CisternDataSource pool = cachingPool(sandbox)) {
            for (int i = 0; i < 10; i++) {
                try (Connection connection = pool.getConnection()) {
                    assertThat(rows(connection)).startsWith("(10,0)");
                }
            }
            sandbox.execute(
                    driver.usesCatalogs()
                            ? "alter table items modify n bigint"
                            : "alter table items alter column n set data type bigint");
            try (Connection connection = pool.getConnection();
                    Statement statement = connection.createStatement()) {
                assertThat(rows(connection)).startsWith("(10,0)");
                statement.execute(driver == Sandbox.Driver.POSTGRESQL ? "set work_mem = '8MB'" : "set @mine = 1");
            }
            try (Connection connection = pool.getConnection()) {
                assertThat(rows(connection)).startsWith("(10,0)");
            }
        }
    }

    private static CisternDataSource cachingPool(Sandbox sandbox) throws SQLException {
        sandbox.restoreRows();
        CisternDataSource pool = sandbox.pool();
        pool.setMaxSize(1);
        pool.setStatementCacheSize(8);
        return pool;
    }

    private static String rows(Connection connection) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement(QUERY)) {
            query.setInt(1, 0);
            return Rows.of(query.executeQuery());
        }
    }
}

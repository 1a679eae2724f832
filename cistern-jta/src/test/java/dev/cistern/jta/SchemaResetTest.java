package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An older pgjdbc does not see that {@code RESET ALL} changes the path. This module is the one that has such a driver. */
class SchemaResetTest {
    private static final int USES_UNTIL_PREPARED_ON_SERVER = 6;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRES", "OLD_POSTGRES"})
    void aResetThatUndoesASchemaLeavesNoPlanOfThatSchema(XaDriver driver) throws Exception {
        var server = driver.server();
        String database = server.createDatabase();
        server.execute("grant create on database " + database + " to " + server.user());
        try (CisternDataSource pool = new CisternDataSource()) {
            pool.setDataSource(driver.source(server.url(server.port(), database), server.user(), server.password()));
            pool.setMaxSize(1);
            try (Connection connection = pool.getConnection()) {
                UnderManager.run(connection, "create table items as select 1 a");
                UnderManager.run(connection, "create schema other; create table other.items as select 1 a, 2 b");
            }
            for (int round = 0; round < 3; round++) {
                try (Connection connection = pool.getConnection()) {
                    connection.setSchema("other");
                    UnderManager.run(connection, "set app.tenant = 7");
                    assertRepeatedQueryHasColumns(connection, 2);
                }
                try (Connection connection = pool.getConnection()) {
                    assertRepeatedQueryHasColumns(connection, 1);
                }
            }
            assertThat(pool.stats().opened()).isOne();
        }
    }

    /** Late in a transaction, where the driver cannot hide the failure by trying again. */
    private static void assertRepeatedQueryHasColumns(Connection connection, int columns) throws SQLException {
        connection.setAutoCommit(false);
        connection.setSavepoint();
        for (int i = 0; i < USES_UNTIL_PREPARED_ON_SERVER; i++) {
            try (PreparedStatement query = connection.prepareStatement("select * from items");
                    ResultSet rows = query.executeQuery()) {
                assertThat(rows.getMetaData().getColumnCount()).isEqualTo(columns);
            }
        }
        connection.commit();
    }
}

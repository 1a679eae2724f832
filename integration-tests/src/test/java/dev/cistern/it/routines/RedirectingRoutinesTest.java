package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** pgjdbc's plans are dropped for a routine that makes a name stand for another table, and for no other. */
class RedirectingRoutinesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            set search_path = other                                | 2
            perform set_config('search_path', 'other', true)       | 2
            create temp table items on commit drop as select 1 a, 2 b | 2
            set app.tenant = 'a'                                   | 1
            """)
    void aPlanServesOnlyTheTableThatItWasMadeFor(String body, int columns) throws SQLException {
        try (Stage stage = new Stage(RealDriver.POSTGRESQL)) {
            stage.define(
                    "create schema other; grant usage on schema other to public",
                    "create table items (a int); create table other.items (a int, b int)",
                    "create procedure enter() language plpgsql as $$begin " + body + "; end$$");
            CisternDataSource pool = stage.pool();
            pool.addDriverProperty("prepareThreshold", "1");
            // A connection's first reset drops every plan.
            Stage.loan(pool, "set app.other = 1");
            String plans = "select string_agg(name, ',') from pg_prepared_statements where statement = 'table items'";
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                assertThat(columnsOfItems(connection)).isOne();
                String before = Stage.run(connection, plans);
                Stage.run(connection, "call enter()");
                assertThat(columnsOfItems(connection)).isEqualTo(columns);
                assertThat(before.equals(Stage.run(connection, plans)))
                        .as("the plan is kept")
                        .isEqualTo(columns == 1);
                connection.commit();
            }
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                assertThat(columnsOfItems(connection)).isOne();
            }
        }
    }

    private static int columnsOfItems(Connection connection) throws SQLException {
        try (PreparedStatement query = connection.prepareStatement("table items");
                ResultSet rows = query.executeQuery()) {
            return rows.getMetaData().getColumnCount();
        }
    }
}

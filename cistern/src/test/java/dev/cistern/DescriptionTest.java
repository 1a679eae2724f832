package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import java.sql.Types;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.h2.jdbc.JdbcResultSetMetaData;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** pgjdbc answers some metadata with a catalog query, which could begin the next borrower's transaction for it. */
class DescriptionTest {
    @ParameterizedTest
    @EnumSource(LeaseMode.class)
    void metadataKeepsOnlyItsCountsAndNamesAfterTheLoan(LeaseMode mode) throws Exception {
        try (CisternDataSource pool =
                CisternDataSource.builder().url("jdbc:h2:mem:description").leaseMode(mode).build()) {
            ResultSetMetaData planned;
            ResultSetMetaData columns;
            ParameterMetaData parameters;
            try (Connection connection = pool.getConnection();
                    PreparedStatement query = connection.prepareStatement("select cast(? as int) as \"answer\"")) {
                planned = query.getMetaData();
                parameters = query.getParameterMetaData();
                query.setInt(1, 42);
                columns = query.executeQuery().getMetaData();

                assertThat(planned.getColumnType(1)).isEqualTo(Types.INTEGER);
                assertThat(columns.getColumnType(1)).isEqualTo(Types.INTEGER);
                assertThat(parameters.getParameterMode(1)).isEqualTo(ParameterMetaData.parameterModeIn);
                assertThat(columns.unwrap(JdbcResultSetMetaData.class).getColumnCount()).isEqualTo(1);
            }

            assertThat(columns.getColumnCount()).isEqualTo(1);
            assertThat(columns.getColumnLabel(1)).isEqualTo("answer");
            assertThat(parameters.getParameterCount()).isEqualTo(1);
            assertRefused(() -> planned.isNullable(1));
            assertRefused(() -> columns.isAutoIncrement(1));
            assertRefused(() -> columns.unwrap(JdbcResultSetMetaData.class));
            assertRefused(() -> parameters.getParameterTypeName(1));
        }
    }

    private static void assertRefused(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(SQLException.class).hasMessageContaining("gone back to the pool");
    }
}

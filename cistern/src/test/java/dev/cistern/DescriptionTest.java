package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.stub.StubConnection;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.ParameterMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSetMetaData;
import java.sql.SQLException;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** pgjdbc answers some metadata with a catalog query, which could begin the next borrower's transaction for it. */
class DescriptionTest extends PoolFixture {
    @ParameterizedTest
    @EnumSource(LeaseMode.class)
    void metadataKeepsOnlyItsCountsAndNamesAfterTheLoan(LeaseMode mode) throws Exception {
        pool.setLeaseMode(mode);
        StubConnection physical = startSingle();
        physical.answer("PreparedStatement.getMetaData", sevens(ResultSetMetaData.class));
        physical.answer("PreparedStatement.getParameterMetaData", sevens(ParameterMetaData.class));
        physical.answer("ResultSet.getMetaData", sevens(ResultSetMetaData.class));
        ResultSetMetaData planned;
        ResultSetMetaData columns;
        ParameterMetaData parameters;
        try (Connection connection = pool.getConnection();
                PreparedStatement query = connection.prepareStatement("select 1")) {
            planned = query.getMetaData();
            parameters = query.getParameterMetaData();
            columns = query.executeQuery().getMetaData();

            assertThat(planned.getScale(1)).isEqualTo(7);
            assertThat(columns.getScale(1)).isEqualTo(7);
            assertThat(parameters.getParameterTypeName(1)).isEqualTo("seven");
        }

        assertThat(columns.getColumnCount()).isEqualTo(7);
        assertThat(columns.getColumnLabel(1)).isEqualTo("seven");
        assertThat(parameters.getParameterCount()).isEqualTo(7);
        assertRefused(() -> planned.isNullable(1));
        assertRefused(() -> columns.isAutoIncrement(1));
        assertRefused(() -> columns.unwrap(Proxy.class));
        assertRefused(() -> parameters.getParameterTypeName(1));
    }

    private static Object sevens(Class<?> type) {
        return Proxy.newProxyInstance(
                type.getClassLoader(),
                new Class<?>[] {type},
                (proxy, method, arguments) -> method.getReturnType() == int.class ? 7 : "seven");
    }

    private static void assertRefused(ThrowingCallable call) {
        assertThatThrownBy(call).isInstanceOf(SQLException.class).hasMessageContaining("gone back to the pool");
    }
}

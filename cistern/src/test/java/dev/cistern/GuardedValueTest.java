package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.stub.StubConnection;
import java.io.BufferedInputStream;
import java.io.InputStream;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.NClob;
import java.sql.PreparedStatement;
import java.sql.Ref;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.sql.Struct;
import java.sql.Wrapper;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The LOBs, arrays and streams of a driver that the pool does not know. */
class GuardedValueTest extends PoolFixture {
    private final List<String> reached = new ArrayList<>();

    @ParameterizedTest
    @ValueSource(classes = {Blob.class, Clob.class, NClob.class, Array.class, SQLXML.class, Ref.class, Struct.class})
    void everyMethodWorksDuringTheLoanAndNoneAfterIt(Class<?> type) throws Exception {
        Connection connection = pool.getConnection();
        Object value = column(connection, driverValue(type));
        for (Method method : type.getMethods()) {
            method.invoke(value, arguments(method));
        }
        assertThat(reached).hasSameSizeAs(type.getMethods());
        connection.close();
        reached.clear();

        for (Method method : type.getMethods()) {
            if (method.getName().equals("free")) {
                method.invoke(value);
            } else {
                assertThatThrownBy(() -> method.invoke(value, arguments(method)))
                        .cause()
                        .hasMessageContaining("gone back to the pool");
            }
        }
        assertThat(value.toString()).contains("closed");
        assertThat(reached).isEmpty();
    }

    @Test
    void theDriverGetsItsOwnObjectBackAndUnwrapGivesIt() throws Exception {
        StubConnection physical = startSingle();
        Object own = driverValue(Blob.class);
        try (Connection connection = pool.getConnection();
                PreparedStatement statement = connection.prepareStatement("select ?")) {
            Blob wrapped = (Blob) column(connection, own);
            physical.clearCalls();

            statement.setBlob(1, wrapped);
            statement.setObject(1, wrapped);
            statement.setObject(1, new Object[] {wrapped});

            assertThat(physical.callDetails())
                    .extracting(call -> call.arguments().get(1))
                    .satisfiesExactly(
                            given -> assertThat(given).isSameAs(own),
                            given -> assertThat(given).isSameAs(own),
                            given -> assertThat(((Object[]) given)[0]).isSameAs(own));
            assertThat((Object) ((Wrapper) wrapped).unwrap(own.getClass())).isSameAs(own);
        }
    }

    @Test
    void streamsAndElementsAreGuardedToo() throws Exception {
        InputStream stream;
        Blob element;
        try (Connection connection = pool.getConnection()) {
            stream = (InputStream) column(connection, new BufferedInputStream(InputStream.nullInputStream()));
            element = (Blob) ((Object[]) column(connection, new Object[] {driverValue(Blob.class)}))[0];
            assertThat(stream.read()).isEqualTo(-1);
        }

        assertThatThrownBy(stream::read).hasMessageContaining("gone back to the pool");
        assertThatThrownBy(element::length).hasMessageContaining("gone back to the pool");
    }

    private Object column(Connection connection, Object value) throws SQLException {
        db.answer("ResultSet.getObject", value).once();
        ResultSet row = connection.createStatement().executeQuery("select 1");
        return row.getObject(1);
    }

    private Object driverValue(Class<?> type) {
        return Proxy.newProxyInstance(getClass().getClassLoader(), new Class<?>[] {type}, (self, method, given) -> {
            reached.add(method.getName());
            return zero(method.getReturnType());
        });
    }

    private static Object[] arguments(Method method) {
        return Arrays.stream(method.getParameterTypes())
                .map(GuardedValueTest::zero)
                .toArray();
    }

    private static Object zero(Class<?> type) {
        return type == int.class ? (Object) 0 : type == long.class ? (Object) 0L : null;
    }
}

package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.BitSet;
import java.util.Objects;
import java.util.concurrent.atomic.AtomicInteger;
import javax.sql.DataSource;
import org.jspecify.annotations.Nullable;

/** Writes a numbered receipt into each transaction just before it commits, and remembers the acknowledged ones. */
final class Receipts {
    static final String TABLE = "receipts";

    private final FaultFixture fixture;
    private final AtomicInteger issued = new AtomicInteger();
    private final BitSet acknowledged = new BitSet();

    Receipts(FaultFixture fixture) throws SQLException {
        this.fixture = fixture;
        fixture.request("create table " + TABLE + " (id int primary key)");
    }

    /** The pool, with receipts added to the commits of its connections. */
    DataSource dataSource() {
        return proxy(DataSource.class, (self, method, arguments) -> {
            Object result = forward(fixture.pool(), method, arguments);
            return result instanceof Connection connection ? withReceipts(connection) : result;
        });
    }

    /** The heap that this record takes, which grows by design. */
    synchronized long bytes() {
        return acknowledged.size() / Byte.SIZE;
    }

    /**
     * Checks that every acknowledged receipt is in the table. An extra one is no fault: its commit's reply was lost.
     */
    synchronized Verdict verdict() throws SQLException {
        BitSet missing = (BitSet) acknowledged.clone();
        int unacknowledged = 0;
        try (Connection connection = fixture.server().admin();
                Statement statement = connection.createStatement()) {
            connection.setAutoCommit(false);
            statement.setFetchSize(10_000);
            try (ResultSet rows = statement.executeQuery("select id from " + TABLE)) {
                while (rows.next()) {
                    unacknowledged += acknowledged.get(rows.getInt(1)) ? 0 : 1;
                    missing.clear(rows.getInt(1));
                }
            }
        }
        return Verdict.of(
                "commits",
                missing.isEmpty() && !acknowledged.isEmpty(),
                "%,d acknowledged, %,d of them missing; %,d more committed whose reply was lost",
                acknowledged.cardinality(),
                missing.cardinality(),
                unacknowledged);
    }

    private Connection withReceipts(Connection connection) {
        return proxy(Connection.class, (self, method, arguments) -> {
            if (!method.getName().equals("commit")) {
                return forward(connection, method, arguments);
            }
            commit(connection);
            return null;
        });
    }

    private void commit(Connection connection) throws SQLException {
        int id = issued.getAndIncrement();
        try (PreparedStatement insert = connection.prepareStatement("insert into " + TABLE + " values (?)")) {
            insert.setInt(1, id);
            insert.executeUpdate();
        }
        connection.commit();
        synchronized (this) {
            acknowledged.set(id);
        }
    }

    private static <T> T proxy(Class<T> type, InvocationHandler handler) {
        return type.cast(Proxy.newProxyInstance(Receipts.class.getClassLoader(), new Class<?>[] {type}, handler));
    }

    private static @Nullable Object forward(Object target, Method method, Object @Nullable [] arguments)
            throws Throwable {
        try {
            return method.invoke(target, arguments);
        } catch (InvocationTargetException e) {
            throw Objects.requireNonNull(e.getCause());
        }
    }
}

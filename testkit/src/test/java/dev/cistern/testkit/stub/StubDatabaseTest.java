package dev.cistern.testkit.stub;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.reflect.Method;
import java.sql.CallableStatement;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import javax.sql.ConnectionEvent;
import javax.sql.ConnectionEventListener;
import javax.sql.PooledConnection;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class StubDatabaseTest {
    private final StubDatabase db = new StubDatabase();

    @AfterEach
    void closeDatabase() {
        db.close();
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(db.url() + "?ignored=1");
    }

    private static void execute(Connection connection, String... texts) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            for (String sql : texts) statement.execute(sql);
        }
    }

    private static void assertState(String state, org.assertj.core.api.ThrowableAssert.ThrowingCallable call) {
        assertThatThrownBy(call)
                .isInstanceOfSatisfying(
                        SQLException.class, e -> assertThat(e.getSQLState()).isEqualTo(state));
    }

    @Test
    void closeCommitsWhatRollbacksLeftAndAbortDoesNot() throws SQLException {
        Connection closed = connect();
        execute(closed, "insert 1", "BEGIN", "insert 2", "rollback", "set x = 1");
        closed.setAutoCommit(false);
        execute(closed, "insert 3");
        Savepoint savepoint = closed.setSavepoint();
        execute(closed, "insert 4");
        closed.rollback(savepoint);
        assertThat(db.behind(closed).pending()).containsExactly("insert 3");
        closed.close();

        Connection aborted = connect();
        execute(aborted, "begin", "insert 5");
        aborted.abort(Runnable::run);
        aborted.close();

        assertThat(db.committed()).containsExactly("insert 1", "insert 3");
        assertThat(db.closed()).isEqualTo(2);
        assertThat(db.mostOpenAtOnce()).isEqualTo(1);
    }

    @Test
    void checksPasswords() throws SQLException {
        db.addUser("ann", "old");
        db.addUser("ann", "new");
        assertState("28P01", () -> db.dataSource().getConnection("ann", "old"));
        assertThat(db.behind(db.dataSource().getConnection("ann", "new")).user())
                .isEqualTo("ann");
        assertThat(db.connectAttempts()).isEqualTo(2);
    }

    @Test
    void faultsApplyAsOftenAsAsked() throws SQLException {
        db.fail("connect", OutOfMemoryError::new).once();
        assertThatThrownBy(db.dataSource()::getConnection).isInstanceOf(OutOfMemoryError.class);
        Connection connection = connect();
        db.behind(connection).answer("Connection.isValid", false).once();
        assertThat(connection.isValid(1)).isFalse();
        assertThat(connection.isValid(1)).isTrue();
        assertThatThrownBy(() -> db.hang("Connection.rolback")).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aGateIgnoresInterruptsAndOverlappingCallsAreViolations() throws Exception {
        Connection connection = connect();
        Gate gate = db.hang("Connection.isValid");
        var stuck = new FutureTask<>(() -> connection.isValid(1) && Thread.interrupted());
        var thread = new Thread(stuck);
        thread.start();
        gate.awaitArrivals(1);
        thread.interrupt();
        gate.letNewOnesPass();
        assertThat(connection.isClosed()).isFalse();
        assertThat(db.violations()).isEmpty();
        assertThat(connection.isValid(1)).isTrue();
        assertThat(db.violations()).hasSize(1);
        db.close();
        assertThat(stuck.get()).isTrue();
    }

    @Test
    void claimsCatchASecondOwner() throws Exception {
        Connection connection = connect();
        StubConnection stub = connection.unwrap(StubConnection.class);
        stub.claim();
        var check = new FutureTask<>(() -> connection.isValid(1));
        new Thread(check).start();
        check.get();
        stub.claim();
        stub.unclaim();
        stub.claim();
        assertThat(db.violations()).hasSize(2);
    }

    @Test
    void aKillShowsAtTheNextNetworkCall() throws SQLException {
        Connection connection = connect();
        db.behind(connection).kill();
        assertThat(connection.isValid(1)).isFalse();
        assertThat(connection.isClosed()).isFalse();
        assertState("08006", () -> execute(connection, "select 1"));
        assertState("08006", () -> connection.setClientInfo("a", "b"));
        assertThat(connection.isClosed()).isTrue();
        assertThat(db.openNow()).isEqualTo(1);
    }

    @Test
    void aPooledConnectionOutlivesItsHandlesAndTellsListeners() throws SQLException {
        PooledConnection pooled = db.connectionPoolDataSource().getPooledConnection();
        List<String> events = new ArrayList<>();
        pooled.addConnectionEventListener(new ConnectionEventListener() {
            @Override
            public void connectionClosed(ConnectionEvent event) {
                events.add("closed");
            }

            @Override
            public void connectionErrorOccurred(ConnectionEvent event) {
                events.add(event.getSQLException().getSQLState());
            }
        });
        Connection first = pooled.getConnection();
        pooled.getConnection().close();
        assertState("08003", first::createStatement);
        Connection last = pooled.getConnection();
        db.behind(last).kill();
        assertState("08006", () -> execute(last, "select 1"));
        assertThat(events).containsExactly("closed", "08006");
        assertThat(db.closed()).isZero();
        pooled.close();
        assertThat(db.closed()).isEqualTo(1);
    }

    @Test
    void everyMethodIsRecordedAndAnswersBlankArguments() throws Exception {
        Map<Class<?>, Callable<Object>> makers = Map.of(
                Connection.class, this::connect,
                Statement.class, () -> connect().createStatement(),
                PreparedStatement.class, () -> connect().prepareStatement("select 1"),
                CallableStatement.class, () -> connect().prepareCall("call p()"),
                ResultSet.class, () -> connect().createStatement().executeQuery("select 1"),
                DatabaseMetaData.class, () -> connect().getMetaData());
        for (var maker : makers.entrySet()) {
            for (Method method : maker.getKey().getMethods()) {
                Object[] arguments = Arrays.stream(method.getParameterTypes())
                        .map(StubDatabaseTest::blank)
                        .toArray();
                method.invoke(maker.getValue().call(), arguments);
                assertThat(db.connections().get(db.opened() - 1).calls())
                        .endsWith(maker.getKey().getSimpleName() + "." + method.getName());
            }
        }
    }

    private static Object blank(Class<?> type) {
        return type == Class.class
                ? Object.class
                : java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0);
    }
}

package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.SessionReset;
import dev.cistern.TransientBorrowException;
import dev.cistern.it.Backend.Way;
import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** However a transaction was begun, and however its loan ends, its work is never committed. */
@ParameterizedClass
@MethodSource("everyBeginning")
class UnfinishedWorkTest {
    enum Beginning {
        JDBC,
        BEGIN,
        SET_AUTOCOMMIT,
        UNWRAPPED
    }

    @Parameter(0)
    Backend backend;

    @Parameter(1)
    Way way;

    @Parameter(2)
    Beginning beginning;

    private CisternDataSource pool;
    private String table;

    static Stream<Arguments> everyBeginning() {
        return Stream.of(Backend.values())
                .flatMap(backend -> Stream.concat(
                        Stream.of(Beginning.values())
                                .filter(way -> way != Beginning.SET_AUTOCOMMIT || backend != Backend.POSTGRESQL)
                                .map(beginning -> Arguments.of(backend, Way.URL, beginning)),
                        Stream.of(Arguments.of(backend, Way.XA_DATA_SOURCE, Beginning.JDBC))));
    }

    @BeforeEach
    void createPool() throws SQLException {
        table = backend.newTable();
        pool = backend.poolOfOne(way, backend.url());
    }

    /** The insert waits for whoever still holds the row, and fails if they commit it. */
    @AfterEach
    void theRowNeverAppears() throws SQLException {
        pool.close();
        Await.until("the pool is closed", () -> pool.stats().isDrained());
        try (Connection outsider = backend.connect()) {
            Sql.insert(outsider, table, 1);
        }
    }

    @Test
    void onReturn() throws SQLException {
        long session;
        try (Connection connection = borrowAndWork()) {
            session = backend.sessionId(connection);
        }
        assertThat(nextBorrowerCommitsOnlyItsOwn()).isEqualTo(session);
    }

    @Test
    void onReturnWithResetsTurnedOff() throws SQLException {
        pool.setSessionReset(SessionReset.NEVER);
        borrowAndWork().close();
        nextBorrowerCommitsOnlyItsOwn();
    }

    /** More than once, because a reset that has worked is trusted to do the rollback. */
    @Test
    void onReturnsThatNeedAReset() throws SQLException {
        pool.setSessionReset(SessionReset.ALWAYS);
        for (int loan = 0; loan < 3; loan++) {
            borrowAndWork().close();
        }
        nextBorrowerCommitsOnlyItsOwn();
    }

    @Test
    void afterARollbackToASavepoint() throws SQLException {
        try (Connection connection = borrowAndWork()) {
            if (beginning == Beginning.JDBC) {
                Savepoint savepoint = connection.setSavepoint();
                Sql.insert(connection, table, 2);
                connection.rollback(savepoint);
            } else {
                Sql.execute(
                        connection, "savepoint a", "insert into " + table + " values (2)", "rollback to savepoint a");
            }
        }
        nextBorrowerCommitsOnlyItsOwn();
    }

    @Test
    void afterAFailedStatement() throws SQLException {
        try (Connection connection = borrowAndWork()) {
            assertThatThrownBy(() -> Sql.insert(connection, table, 1)).isInstanceOf(SQLException.class);
        }
        nextBorrowerCommitsOnlyItsOwn();
        assertThat(pool.stats().closed()).isEmpty();
    }

    @Test
    void afterSetReadOnly() throws SQLException {
        try (Connection connection = borrowAndWork()) {
            try {
                connection.setReadOnly(true);
            } catch (SQLException e) {
                assertThat(backend).isEqualTo(Backend.POSTGRESQL);
            }
        }
        nextBorrowerCommitsOnlyItsOwn();
    }

    @Test
    void onAbort() throws SQLException {
        borrowAndWork().abort(Runnable::run);
        nextBorrowerCommitsOnlyItsOwn();
        assertThat(pool.stats().closed(CloseCause.ABORTED)).isOne();
    }

    @Test
    void onShutdown() throws SQLException {
        pool.setCloseTimeout(Duration.ZERO);
        try (Connection connection = borrowAndWork()) {
            pool.close();
            assertThatThrownBy(connection::commit).hasMessageContaining("rolled back");
        }
    }

    @Test
    void onALeak() throws SQLException {
        boolean rawEscaped = beginning == Beginning.UNWRAPPED;
        pool.setCloseTimeout(Duration.ZERO);
        borrowAndWork();
        Await.until("the leak is found", () -> {
            System.gc();
            makeThePoolLook();
            return pool.stats().leaks() == 1;
        });
        if (!rawEscaped) {
            nextBorrowerCommitsOnlyItsOwn();
        }
    }

    @Test
    void onACloseWhileAnotherThreadIsInACall() throws Exception {
        Connection connection = borrowAndWork();
        long session = backend.sessionId(connection);
        FutureTask<Void> call = new FutureTask<>(() -> {
            Sql.insert(connection, table, 2);
            return null;
        });
        Thread caller = new Thread(call);
        try (Connection blocker = backend.connect()) {
            blocker.setAutoCommit(false);
            Sql.insert(blocker, table, 2);
            caller.start();
            Await.until("the call waits for the row", () -> backend.isInserting(session));
            connection.close();
            blocker.rollback();
        }
        caller.join();
        nextBorrowerCommitsOnlyItsOwn();
        assertThat(pool.stats().closed(CloseCause.ABORTED)).isOne();
    }

    /** It looks for leaks when a borrower finds nothing free. */
    private void makeThePoolLook() {
        try {
            pool.getConnection(Duration.ofMillis(10)).close();
        } catch (SQLException e) {
            assertThat((Throwable) e).isInstanceOf(TransientBorrowException.class);
        }
    }

    private Connection borrowAndWork() throws SQLException {
        Connection connection = pool.getConnection();
        switch (beginning) {
            case JDBC -> connection.setAutoCommit(false);
            case BEGIN -> Sql.execute(connection, "begin");
            case SET_AUTOCOMMIT -> Sql.execute(connection, "set autocommit = 0");
            case UNWRAPPED -> backend.unwrap(connection).setAutoCommit(false);
        }
        Sql.insert(connection, table, 1);
        assertThat(backend.committedRows(table)).isZero();
        return connection;
    }

    /** Gives the session that the next borrower got. */
    private long nextBorrowerCommitsOnlyItsOwn() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.getAutoCommit()).isTrue();
            assertThat(Sql.rows(connection, table)).isZero();
            Sql.insert(connection, table, 9);
            assertThat(backend.committedRows(table)).isOne();
            connection.setAutoCommit(false);
            Sql.insert(connection, table, 10);
            connection.commit();
            assertThat(backend.committedRows(table)).isEqualTo(2);
            return backend.sessionId(connection);
        }
    }
}

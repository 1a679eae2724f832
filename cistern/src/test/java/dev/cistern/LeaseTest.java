package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.stub.StubConnection;
import java.io.StringReader;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Types;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.UUID;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** {@code leaseMode=transaction}: when a handle has a physical connection, and when it keeps it. */
class LeaseTest extends PoolFixture {
    private StubConnection physical;

    @BeforeEach
    void start() throws SQLException {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        physical = startSingle();
    }

    @Test
    void manyHandlesShareOneConnectionBetweenTheirTransactions() throws Exception {
        List<Connection> handles = borrow(50);
        assertThat(pool.stats().borrows()).isZero();
        for (Connection handle : handles) {
            handle.setAutoCommit(false);
            execute(handle, "insert");
            assertThat(inUse()).isEqualTo(1);
            handle.commit();
            assertThat(inUse()).isZero();
        }
        assertThat(db.committed()).hasSize(50);
        assertThat(pool.pins()).isEmpty();
        closeAll(handles);
    }

    @Test
    void aDriverThatGivesNoListOfTableTypesMayStillWrite() throws Exception {
        db.answer("DatabaseMetaData.getTableTypes", null);
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "insert");
            handle.commit();
        }
        assertThat(db.committed()).containsExactly("insert");
    }

    @Test
    void anOpenResultKeepsTheConnectionUntilItIsClosed() throws Exception {
        try (Connection handle = pool.getConnection();
                PreparedStatement statement = handle.prepareStatement("select 1")) {
            assertThat(inUse()).isZero();
            handle.setAutoCommit(false);
            ResultSet result = statement.executeQuery();
            handle.commit();
            assertThat(result.next()).isTrue();
            assertThat(result.getStatement()).isSameAs(statement);
            assertThat(inUse()).isEqualTo(1);
            result.close();
            assertThat(inUse()).isZero();
            assertThat(physical.openStatements()).isZero();
        }
        assertThat(pool.pins()).containsExactly(entry(PinReason.OPEN_RESULT, 1L));
    }

    @Test
    void aStatementKeptAcrossTransactionsKeepsItsParametersOptionsAndBatch() throws Exception {
        byte[] bytes = {1};
        try (Connection handle = pool.getConnection();
                PreparedStatement statement = handle.prepareStatement("insert ?, ?")) {
            statement.setQueryTimeout(5);
            handle.setAutoCommit(false);
            statement.setBytes(1, bytes);
            bytes[0] = 2;
            for (int round = 0; round < 2; round++) {
                statement.setInt(2, 7);
                statement.addBatch();
                statement.setInt(2, 8);
                statement.addBatch();
                physical.clearCalls();
                assertThat(statement.executeBatch()).hasSize(2);
                handle.commit();
                assertThat(inUse()).isZero();
                assertThat(arguments("PreparedStatement.setInt")).containsSequence(7, 8);
                assertThat(arguments("PreparedStatement.setBytes"))
                        .isNotEmpty()
                        .allMatch(value -> ((byte[]) value)[0] == 1);
                assertThat(arguments("PreparedStatement.setQueryTimeout")).containsExactly(5);
            }
            assertThat(statement.executeUpdate()).isEqualTo(1);
            handle.commit();
            long borrows = pool.stats().borrows();
            assertThat(List.of(statement.getUpdateCount(), statement.getQueryTimeout(), statement.getMaxRows()))
                    .containsExactly(1, 5, 0);
            assertThat(pool.stats().borrows()).isEqualTo(borrows);
        }
        assertThat(db.committed()).hasSize(5);
    }

    @Test
    void eachHandleKeepsItsOwnSettings() throws Exception {
        try (Connection one = pool.getConnection();
                Connection other = pool.getConnection()) {
            one.setSchema("one");
            one.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            for (int i = 0; i < 2; i++) {
                // Inside a transaction, as the settings are put back once the connection is given up.
                one.setAutoCommit(false);
                assertThat(db.behind(one).connection().getSchema()).isEqualTo("one");
                assertThat(physical.connection().getTransactionIsolation())
                        .isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                one.setAutoCommit(true);
                assertThat(db.behind(other).connection().getSchema()).isNotEqualTo("one");
                assertThat(other.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_READ_COMMITTED);
            }
        }
    }

    @Test
    void settingUpATransactionTakesNoConnectionOnceTheDriverHasAcceptedItsValues() throws Exception {
        Use setUp = handle -> {
            assertThat(handle.getAutoCommit()).isTrue();
            assertThat(handle.isReadOnly()).isFalse();
            handle.setReadOnly(true);
            handle.setAutoCommit(false);
            handle.commit();
            handle.close();
        };
        setUp.accept(pool.getConnection());
        long borrows = pool.stats().borrows();
        setUp.accept(pool.getConnection());
        assertThat(pool.stats().borrows()).isEqualTo(borrows);
    }

    static Stream<Arguments> pins() {
        return Stream.of(
                Arguments.of(PinReason.SESSION_SQL, (Use) handle -> execute(handle, "set role x")),
                Arguments.of(PinReason.TRANSACTION_SQL, (Use) handle -> execute(handle, "begin")),
                Arguments.of(PinReason.AUTO_COMMIT_WRITE, (Use) handle -> execute(handle, "insert")),
                Arguments.of(PinReason.AUTO_COMMIT_WRITE, (Use) handle -> execute(handle, "select nextval('s')")),
                Arguments.of(PinReason.UNWRAP, (Use) handle -> handle.unwrap(StubConnection.class)),
                Arguments.of(PinReason.UNWRAP, (Use)
                        handle -> handle.createStatement().unwrap(StubConnection.class)),
                Arguments.of(PinReason.LOB, (Use) Connection::createBlob),
                Arguments.of(PinReason.LOB, (Use) handle -> {
                    try (ResultSet result = handle.createStatement().executeQuery("select 1")) {
                        result.getClob(1);
                    }
                }),
                Arguments.of(PinReason.KEY_QUERY, (Use) handle -> {
                    handle.setAutoCommit(false);
                    for (int i = 0; i < 2; i++) {
                        execute(handle, "insert");
                        execute(handle, "select last_insert_id()");
                        handle.commit();
                    }
                }),
                Arguments.of(PinReason.SETTING, (Use) handle -> handle.setCatalog(null)),
                Arguments.of(PinReason.SETTING, (Use) handle -> handle.setClientInfo(new Properties())));
    }

    @ParameterizedTest
    @MethodSource("pins")
    void whatTiesAHandleToItsSessionPinsItUntilItCloses(PinReason reason, Use use) throws Exception {
        try (Connection handle = pool.getConnection()) {
            use.accept(handle);
            execute(handle, "select 1");
            assertThat(inUse()).isEqualTo(1);
        }
        assertThat(inUse()).isZero();
        assertThat(pool.pins()).containsExactly(entry(reason, 1L));
    }

    @Test
    void aStatementIsMadeUnderTheCatalogOfItsTimeOnEveryConnection() throws Exception {
        try (Connection handle = pool.getConnection()) {
            handle.setCatalog("earlier");
            PreparedStatement statement = handle.prepareStatement("select 1");
            handle.setCatalog("later");
            for (int round = 0; round < 2; round++) {
                assertThat(inUse()).isZero();
                physical.clearCalls();
                statement.executeQuery().close();
                assertThat(arguments("Connection.setCatalog")).containsSequence("earlier", "later");
                assertThat(physical.calls())
                        .containsSubsequence(
                                "Connection.setCatalog",
                                "Connection.prepareStatement",
                                "Connection.setCatalog",
                                "PreparedStatement.executeQuery");
            }
        }
    }

    @Test
    void aConnectionThatIsLeftInAnEarlierCatalogIsNotUsed() throws Exception {
        try (Connection handle = pool.getConnection()) {
            handle.setCatalog("earlier");
            PreparedStatement statement = handle.prepareStatement("insert");
            handle.setCatalog("later");
            physical.run(
                    "Connection.prepareStatement",
                    () -> physical.fail("Connection.setCatalog", () -> new SQLException("dropped")));
            assertThatThrownBy(statement::execute).hasMessage("dropped");
            assertThat(handle.isClosed()).isTrue();
        }
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void theLastOfManyOpenResultsGivesTheConnectionBack() throws Exception {
        int count = 30;
        try (Connection handle = pool.getConnection()) {
            List<ResultSet> results = new ArrayList<>();
            for (int i = 0; i < count; i++) {
                results.add(handle.createStatement().executeQuery("select 1"));
            }
            for (int i = 0; i < count; i++) {
                assertThat(inUse()).isEqualTo(1);
                results.get(i * 7 % count).close();
            }
            assertThat(inUse()).isZero();
            assertThat(physical.openStatements()).isZero();
        }
    }

    @Test
    void aStreamParameterKeepsTheConnectionUntilItsStatementCloses() throws Exception {
        try (Connection handle = pool.getConnection()) {
            try (PreparedStatement statement = handle.prepareStatement("select ?")) {
                statement.setCharacterStream(1, new StringReader("text"));
                statement.executeQuery().close();
                assertThat(inUse()).isEqualTo(1);
            }
            assertThat(inUse()).isZero();
        }
    }

    @Test
    void aStreamThatHasBeenReplacedKeepsNoConnection() throws Exception {
        try (Connection handle = pool.getConnection();
                PreparedStatement statement = handle.prepareStatement("select ?")) {
            statement.setCharacterStream(1, new StringReader("text"));
            statement.setString(1, "text");
            statement.executeQuery().close();
            assertThat(inUse()).isZero();
            statement.setCharacterStream(1, new StringReader("text"));
            statement.clearParameters();
            assertThat(inUse()).isZero();
        }
    }

    @Test
    void aSetterTakesAConnectionOnlyUntilTheDriverHasAcceptedItsKind() throws Exception {
        Use fill = handle -> {
            try (handle;
                    PreparedStatement statement = handle.prepareStatement("select ?, ?")) {
                statement.setFetchSize(100);
                statement.setObject(1, UUID.randomUUID());
                statement.setNull(2, Types.INTEGER);
            }
        };
        fill.accept(pool.getConnection());
        assertThat(pool.stats().borrows()).isEqualTo(3);
        fill.accept(pool.getConnection());
        assertThat(pool.stats().borrows()).isEqualTo(3);
    }

    @Test
    void theDriverGetsMostOfALargeBatchOnlyAtItsExecutionAndInOrder() throws Exception {
        int rows = 1500;
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "select 1");
            PreparedStatement statement = handle.prepareStatement("insert ?");
            for (int i = 0; i < rows; i++) {
                statement.setInt(1, i);
                statement.addBatch();
            }
            assertThat(physical.calls())
                    .filteredOn("PreparedStatement.addBatch"::equals)
                    .hasSize(1000);
            physical.clearCalls();
            assertThat(statement.executeBatch()).hasSize(rows);
            assertThat(arguments("PreparedStatement.setInt"))
                    .startsWith(IntStream.range(1000, rows).boxed().toArray());
        }
    }

    @Test
    void generatedKeysThatWereAskedForOutliveTheCommitAndOthersFail() throws Exception {
        try (Connection handle = pool.getConnection();
                Statement statement = handle.createStatement()) {
            handle.setAutoCommit(false);
            statement.executeUpdate("insert", Statement.RETURN_GENERATED_KEYS);
            handle.commit();
            statement.getGeneratedKeys().close();
            assertThat(inUse()).isZero();

            statement.executeUpdate("insert");
            handle.commit();
            assertThatThrownBy(statement::getGeneratedKeys).hasMessageContaining("gone back to the pool");
        }
    }

    @Test
    void askingForAKeyOnceItsConnectionHasGoneFails() throws Exception {
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "insert");
            handle.commit();
            for (String question : List.of("select last_insert_id()", "select currval('s')", "select row_count()")) {
                assertThatThrownBy(() -> execute(handle, question)).hasMessageContaining("gone back to the pool");
            }
            assertThat(inUse()).isZero();
        }
    }

    @Test
    void anInsertThatMayHaveDrawnNoKeyDoesNotMakeTheSessionsKeyTheHandles() throws Exception {
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "insert with a key");
            handle.commit();
            execute(handle, "insert without one");
            assertThatThrownBy(() -> execute(handle, "select last_insert_id()"))
                    .hasMessageContaining("gone back to the pool");
        }
    }

    @Test
    void aStatementCancelledWhileItQueuesDoesNotRun() throws Exception {
        Connection holder = pool.getConnection();
        execute(holder, "begin");
        try (Connection queueing = pool.getConnection();
                Statement statement = queueing.createStatement()) {
            Borrower<Boolean> query = inBackground(() -> statement.execute("insert cancelled"));
            awaitStats("it queues", stats -> stats.waiting() == 1);
            statement.cancel();
            holder.close();
            assertThat(query.failure()).hasMessageContaining("cancelled");
            statement.execute("insert later");
        }
        assertThat(db.committed()).containsExactly("insert later");
    }

    @Test
    void aBatchThatGotNoConnectionDoesNotRunWithTheNext() throws Exception {
        try (Connection handle = pool.getConnection(Duration.ZERO);
                Statement statement = handle.createStatement()) {
            try (Connection holder = pool.getConnection()) {
                execute(holder, "begin");
                statement.addBatch("insert failed");
                assertThat(reasonOf(catchThrowable(statement::executeBatch))).isEqualTo(FailureReason.EXHAUSTED);
            }
            statement.addBatch("insert next");
            statement.executeBatch();
        }
        assertThat(db.committed()).containsExactly("insert next");
    }

    @Test
    void aRefusedAbortLeavesTheHandleToBeClosed() throws Exception {
        try (Connection handle = pool.getConnection()) {
            execute(handle, "begin");
            assertThatThrownBy(() -> handle.abort(null)).hasMessageContaining("executor");
        }
        assertThat(inUse()).isZero();
    }

    @Test
    void aTimeoutAtAStatementCarriesTheBorrowsDiagnosis() throws Exception {
        try (Connection holder = pool.getConnection();
                Connection waiter = pool.getConnection(Duration.ZERO)) {
            execute(holder, "begin");
            Throwable failure = catchThrowable(() -> execute(waiter, "select 1"));
            assertThat(reasonOf(failure)).isEqualTo(FailureReason.EXHAUSTED);
            assertThat(failure).hasMessageContaining("#1 held for");
        }
    }

    @Test
    void aHandleWhoseWaitHasFailedStillGivesItsNextConnectionBack() throws Exception {
        try (Connection waiter = pool.getConnection(Duration.ZERO)) {
            try (Connection holder = pool.getConnection()) {
                execute(holder, "begin");
                assertThatThrownBy(() -> execute(waiter, "select 1")).isInstanceOf(TransientBorrowException.class);
            }
            execute(waiter, "select 1");
            assertThat(inUse()).isZero();
        }
    }

    @Test
    void whatFrameworksAskAfterAFailedWaitDoesNotWaitAgain() throws Exception {
        try (Connection holder = pool.getConnection();
                Connection waiter = pool.getConnection(Duration.ZERO);
                Statement statement = waiter.createStatement()) {
            statement.setQueryTimeout(7);
            execute(holder, "begin");
            assertThatThrownBy(() -> statement.execute("select 1")).isInstanceOf(TransientBorrowException.class);
            assertThat(statement.getMaxRows()).isZero();
            assertThat(statement.getQueryTimeout()).isEqualTo(7);
            assertThat(waiter.getMetaData().getDatabaseProductName())
                    .isEqualTo(physical.connection().getMetaData().getDatabaseProductName());
        }
    }

    @Test
    void sessionSqlInABatchPins() throws Exception {
        try (Connection handle = pool.getConnection();
                Statement statement = handle.createStatement()) {
            handle.setAutoCommit(false);
            statement.addBatch("insert");
            statement.addBatch("set search_path = other");
            statement.executeBatch();
            handle.commit();
            assertThat(inUse()).isOne();
        }
        assertThat(pool.pins()).containsOnlyKeys(PinReason.SESSION_SQL);
    }

    @Test
    void evictingAHandleReplacesOnlyTheConnectionThatItHas() throws Exception {
        try (Connection handle = pool.getConnection()) {
            execute(handle, "select 1");
            pool.evict(handle);
            handle.setAutoCommit(false);
            execute(handle, "insert");
            assertThat(db.opened()).isOne();
            pool.evict(handle);
            handle.commit();
            execute(handle, "select 1");
            assertThat(db.opened()).isEqualTo(2);
        }
        assertThat(db.committed()).contains("insert");
    }

    @Test
    void closingRollsBackAndAConnectionLostInATransactionIsNotQuietlyReplaced() throws Exception {
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "insert unfinished");
        }
        try (Connection handle = pool.getConnection()) {
            handle.setAutoCommit(false);
            execute(handle, "insert lost");
            physical.kill();
            assertThatThrownBy(() -> execute(handle, "insert second")).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> execute(handle, "insert third")).hasMessageContaining("fatal error");
            assertThatThrownBy(handle::commit).hasMessageContaining("fatal error");
        }
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aHandleClosedWhileItQueuesLosesNoConnection() throws Exception {
        Connection holder = pool.getConnection();
        execute(holder, "begin");
        Connection queueing = pool.getConnection();
        Borrower<Boolean> query = inBackground(() -> queueing.createStatement().execute("insert"));
        awaitStats("it queues", stats -> stats.waiting() == 1);
        queueing.close();
        holder.close();
        assertThat(query.failure()).hasMessageContaining("closed");
        assertThat(inUse()).isZero();
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void handlesOfDifferentUsersNeverShareASession() throws Exception {
        try (Connection one = pool.getConnection("one", "1");
                Connection other = pool.getConnection("other", "2")) {
            assertThat(List.of(
                            db.behind(one).user(),
                            db.behind(other).user(),
                            db.behind(one).user()))
                    .containsExactly("one", "other", "one");
        }
    }

    @Test
    void aClosedPoolGivesNoHandle() {
        pool.close();
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.CLOSED);
    }

    private int inUse() {
        return pool.stats().inUse();
    }

    private List<Object> arguments(String call) {
        return physical.callDetails().stream()
                .filter(made -> made.name().equals(call))
                .map(made -> made.arguments().get(made.arguments().size() - 1))
                .toList();
    }
}

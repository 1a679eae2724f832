package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Nothing of one borrower reaches the next, and nothing is committed unasked. The stub commits on close. */
class HandOverTest extends PoolFixture {
    static Stream<Use> unfinishedWork() {
        return Stream.of(
                connection -> {},
                connection -> connection.rollback(connection.setSavepoint()),
                connection -> connection.setReadOnly(true),
                connection -> connection.setAutoCommit(false),
                connection -> connection.unwrap(StubConnection.class),
                connection -> execute(connection, "set role admin"));
    }

    @ParameterizedTest
    @MethodSource("unfinishedWork")
    void unfinishedWorkIsRolledBack(Use lastCall) throws Exception {
        startSingle();
        try (Connection connection = pool.getConnection()) {
            beginWork(connection);
            lastCall.accept(connection);
        }
        assertOnlyTheNextBorrowersWorkIsCommitted();
    }

    @Test
    void aRawBeginIsRolledBack() throws Exception {
        startSingle();
        try (Connection connection = pool.getConnection()) {
            execute(connection, "begin");
            execute(connection, "insert unfinished");
        }
        assertOnlyTheNextBorrowersWorkIsCommitted();
        assertThat(db.opened()).isEqualTo(1);
    }

    @Test
    void aFailedRollbackAbortsTheConnection() throws Exception {
        StubConnection physical = startSingle();
        physical.fail("Connection.rollback", () -> new SQLException("no"));
        try (Connection connection = pool.getConnection()) {
            beginWork(connection);
        }
        assertOnlyTheNextBorrowersWorkIsCommitted();
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.NOT_RESET, 1L));
    }

    @Test
    void aDriverThatRefusesToCloseIsAborted() throws Exception {
        StubConnection physical = startSingle();
        physical.fail("Connection.close", () -> new SQLException("a transaction is active", "25001"));
        Connection connection = pool.getConnection();
        beginWork(connection);
        pool.close();
        assertThat(physical.isClosed()).isTrue();
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void switchingAutoCommitOnCommitsAtOnceAsJdbcSays() throws Exception {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "insert asked");
            connection.setAutoCommit(true);
            assertThat(db.committed()).containsExactly("insert asked");
        }
    }

    @Test
    void everySettingIsBackAtItsDefaultForTheNextBorrower() throws Exception {
        StubConnection physical = startSingle();
        Connection raw = physical.connection();
        raw.setCatalog(raw.getCatalog());
        List<Object> defaults = settingsOf(raw);
        for (int round = 0; round < 3; round++) {
            try (Connection connection = pool.getConnection()) {
                assertThat(settingsOf(connection)).isEqualTo(defaults);
                assertThat(settingsOf(db.behind(connection).connection())).isEqualTo(defaults);
                connection.setCatalog("other");
                connection.setSchema("other");
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                connection.setReadOnly(true);
                connection.setHoldability(3 - connection.getHoldability());
                connection.setNetworkTimeout(Runnable::run, 77);
                connection.setTypeMap(Map.of("point", String.class));
                connection.setClientInfo("ApplicationName", "report");
                connection.setAutoCommit(false);
                List<Object> changed = settingsOf(db.behind(connection).connection());
                assertThat(settingsOf(connection)).isEqualTo(changed);
                assertThat(IntStream.range(0, changed.size()))
                        .noneMatch(i -> Objects.equals(changed.get(i), defaults.get(i)));
            }
        }
    }

    @Test
    void setAndRestoreCancelOut() throws Exception {
        StubConnection physical = startSinglePosingAs("MariaDB");
        for (int i = 0; i < 3; i++) {
            physical.clearCalls();
            try (Connection connection = pool.getConnection()) {
                int isolation = connection.getTransactionIsolation();
                connection.setReadOnly(true);
                connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
                connection.setAutoCommit(false);
                execute(connection, "select 1");
                connection.commit();
                connection.setAutoCommit(true);
                connection.setTransactionIsolation(isolation);
                connection.setReadOnly(false);
            }
        }
        assertThat(physical.calls())
                .filteredOn(call -> !call.equals("Connection.isWrapperFor"))
                .containsExactly(
                        "Connection.clearWarnings",
                        "Connection.createStatement",
                        "Statement.execute",
                        "Statement.close",
                        "Connection.commit");
    }

    @Test
    void childrenLeadBackToTheHandleAndForgottenOnesAreClosed() throws Exception {
        StubConnection physical = startSingle();
        try (Connection connection = pool.getConnection()) {
            for (Statement statement : List.of(
                    connection.createStatement(),
                    connection.prepareStatement("select 1"),
                    connection.prepareCall("select 1"))) {
                assertThat(statement.getConnection()).isSameAs(connection);
                assertThat(statement.executeQuery("select 1").getStatement()).isSameAs(statement);
                assertThat(statement.unwrap(Statement.class)).isSameAs(statement);
            }
            assertThat(connection.getMetaData().getConnection()).isSameAs(connection);
            assertThat(connection.unwrap(Connection.class)).isSameAs(connection);
            connection.getMetaData().getCatalogs();
            assertThat(physical.openStatements()).isEqualTo(3);
        }
        assertThat(physical.openStatements()).isZero();
        assertThat(physical.calls()).contains("ResultSet.close");
    }

    @Test
    void aStaleHandleCannotTouchTheNextLoan() throws Exception {
        StubConnection physical = startSingle();
        Connection stale = pool.getConnection();
        Statement staleStatement = stale.createStatement();
        stale.close();
        try (Connection next = pool.getConnection()) {
            next.setAutoCommit(false);
            execute(next, "insert");
            physical.clearCalls();
            stale.close();
            stale.abort(Runnable::run);
            staleStatement.close();
            assertThatThrownBy(stale::commit).isInstanceOf(SQLException.class);
            assertThat(physical.calls()).isEmpty();
            assertThat(next.isClosed()).isFalse();
        }
    }

    @Test
    void aConnectionClosedUnderARunningCallIsNeverLentAgain() throws Exception {
        StubConnection physical = startSingle();
        Connection connection = pool.getConnection();
        Gate committing = physical.hang("Connection.commit");
        Borrower<Boolean> straggler = inBackground(() -> {
            connection.commit();
            return true;
        });
        committing.awaitArrivals(1);
        connection.close();
        try (Connection next = pool.getConnection()) {
            next.setAutoCommit(false);
            execute(next, "insert");
            committing.release();
            assertThat(straggler.failure()).isInstanceOf(SQLException.class);
        }
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void whereAbortDoesNothingTheRollbackWaitsForTheRunningCall() throws Exception {
        StubConnection physical = startSingle();
        physical.answer("Connection.abort", null);
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        Gate running = physical.hang("Statement.execute");
        Borrower<Boolean> straggler =
                inBackground(() -> connection.createStatement().execute("insert late"));
        running.awaitArrivals(1);
        connection.close();
        Await.until("the pool tries to abort", () -> physical.calls().contains("Connection.abort"));

        running.release();
        straggler.get();

        Await.until("it is closed", physical::isClosed);
        assertThat(physical.calls())
                .containsSubsequence("Statement.execute", "Connection.rollback", "Connection.close");
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aRawConnectionClosedByItsBorrowerIsReplaced() throws Exception {
        startSingle();
        try (Connection connection = pool.getConnection()) {
            connection.unwrap(StubConnection.class).connection().close();
        }
        assertOnlyTheNextBorrowersWorkIsCommitted();
    }

    @Test
    @Tag("slow")
    void aReturnClosesExactlyTheStatementsThatAreStillOpen() throws Exception {
        StubConnection physical = startSingle();
        Connection connection = pool.getConnection();
        List<Statement> open = new ArrayList<>();
        Random random = new Random(1);
        for (int i = 0; i < 300; i++) {
            open.add(connection.createStatement());
            while (!open.isEmpty() && random.nextInt(5) < 2) {
                open.remove(random.nextInt(open.size())).close();
            }
        }
        Statement selfClosing = connection.createStatement();
        selfClosing.closeOnCompletion();
        selfClosing.executeQuery("select 1").close();
        physical.clearCalls();

        connection.close();

        assertThat(open).hasSizeGreaterThan(20);
        assertThat(physical.calls()).filteredOn("Statement.close"::equals).hasSameSizeAs(open);
        assertThat(physical.openStatements()).isZero();
    }

    @Test
    void aCancelThatHasReturnedIsNoRunningCall() throws Exception {
        startSingle();

        loan(connection -> connection.createStatement().cancel());

        assertThat(closedSoFar()).isEmpty();
    }

    @Test
    void aHandleWrapsOnlyWhatTheDriverDoesAndNothingOnceClosed() throws Exception {
        Connection connection = pool.getConnection();
        assertThat(connection.isWrapperFor(StubConnection.class)).isTrue();
        assertThat(connection.isWrapperFor(String.class)).isFalse();

        connection.close();

        assertThatThrownBy(() -> connection.unwrap(Connection.class)).isInstanceOf(SQLException.class);
    }

    private void assertOnlyTheNextBorrowersWorkIsCommitted() throws Exception {
        try (Connection next = pool.getConnection()) {
            next.setAutoCommit(false);
            execute(next, "insert next");
            next.commit();
        }
        awaitWorkers();
        assertThat(db.committed()).containsExactly("insert next");
    }

    private static List<Object> settingsOf(Connection c) throws SQLException {
        return Arrays.asList(
                c.getAutoCommit(),
                c.getCatalog(),
                c.getSchema(),
                c.getTransactionIsolation(),
                c.isReadOnly(),
                c.getHoldability(),
                c.getNetworkTimeout(),
                c.getTypeMap(),
                c.getClientInfo());
    }
}

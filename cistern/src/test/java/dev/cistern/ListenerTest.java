package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanListener;
import dev.cistern.pool.PoolListener;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What listeners hear of loans and statements, and the log and statistics built on that. */
class ListenerTest extends PoolFixture {
    private final List<String> heard = new CopyOnWriteArrayList<>();
    private final LoanListener loanTimes = new LoanListener() {
        @Override
        public void borrowed(long id, long queueNanos, long openNanos, long checkNanos) {
            heard.add("queue " + queueNanos / 1_000_000 + " open " + openNanos / 1_000_000 + " check "
                    + checkNanos / 1_000_000);
        }

        @Override
        public void returned(long id, long heldNanos) {
            heard.add("held " + heldNanos / 1_000_000);
        }
    };

    @Test
    void aLoanListenerHearsWhatEachWaitWasFor() throws Exception {
        pool.resize(0, 1);
        pool.addListener(loanTimes);
        Connection opened = borrowBehind(db.hang("connect"), 150);
        Borrower<Connection> queued = queueBorrower();
        advance(ofMillis(30));
        opened.close();
        queued.get().close();
        advance(ofSeconds(1));
        borrowBehind(db.hang("Connection.isValid"), 20).close();
        pool.getConnection().close();
        pool.removeListener(loanTimes);
        pool.getConnection().close();

        assertThat(heard)
                .containsExactly(
                        "queue 0 open 150 check 0",
                        "held 30",
                        "queue 30 open 0 check 0",
                        "held 0",
                        "queue 0 open 0 check 20",
                        "held 0",
                        "queue 0 open 0 check 0",
                        "held 0");
    }

    @Test
    void aStatementListenerSeesChangesAndRefusesSql() throws Exception {
        StubConnection physical = startSingle();
        pool.addListener(new StatementListener() {
            @Override
            public String intercept(String sql) throws SQLException {
                if (sql.startsWith("drop")) {
                    throw new SQLException("not here", "08006");
                }
                return sql + " /*tag*/";
            }

            @Override
            public void created(Statement statement) throws SQLException {
                statement.setFetchSize(50);
            }

            @Override
            public void executed(Execution execution) {
                heard.add(execution.sql());
                throw new IllegalStateException("a faulty listener");
            }
        });
        try (Connection connection = pool.getConnection();
                Statement plain = connection.createStatement();
                PreparedStatement prepared = connection.prepareStatement("select ?")) {
            connection.setAutoCommit(false);
            plain.execute("select 1");
            prepared.executeQuery();
            plain.addBatch("insert a");
            plain.addBatch("insert b");
            plain.executeBatch();
            assertThatThrownBy(() -> plain.execute("drop table t")).hasMessage("not here");
            assertThatThrownBy(() -> connection.prepareCall("drop table t")).hasMessage("not here");
            connection.commit();
            assertThat(prepared.getFetchSize()).isEqualTo(50);
        }
        assertThat(heard).containsExactly("select 1 /*tag*/", "select ? /*tag*/", "insert a /*tag*/", "COMMIT");
        assertThat(db.committed()).containsExactly("insert a /*tag*/", "insert b /*tag*/");
        assertThat(physical.isClosed()).isFalse();
        log.await("a listener failed");
    }

    @Test
    void everyStatementStartsWithTheDefaultQueryTimeout() throws Exception {
        pool.setQueryTimeout(ofSeconds(7));
        try (Connection connection = pool.getConnection()) {
            assertThat(List.of(
                            connection.createStatement(),
                            connection.prepareStatement("select 1"),
                            connection.prepareCall("select 1")))
                    .allSatisfy(
                            statement -> assertThat(statement.getQueryTimeout()).isEqualTo(7));
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.setQueryTimeout(ofMillis(500)))
                .withMessageContaining("whole seconds");
    }

    @Test
    void slowAndFailedSqlIsLoggedWithoutItsData() throws Exception {
        pool.setSlowQueryThreshold(ofMillis(100));
        pool.setLogFailedQueries(true);
        StubConnection physical = startSingle();
        try (Connection connection = pool.getConnection()) {
            execute(connection, "select quick");
            physical.run("Statement.execute", () -> clock.advanceWithoutWaking(ofMillis(120)))
                    .once();
            execute(connection, "select slow\nfrom t where card = '4111'");
            physical.fail("Statement.execute", () -> new SQLException("duplicate key 4111", "23505"));
            assertThatThrownBy(() -> execute(connection, "insert into t values (4111)"))
                    .isInstanceOf(SQLException.class);
        }
        assertThat(log.await("failed (")).contains("23505", "insert into t values (?)");
        assertThat(log.await("took")).contains("120 ms", "select slow from t where card = ?");
        assertThat(log.everything()).doesNotContain("4111", "quick");
    }

    @Test
    void statisticsAddUpPerMaskedTextAndStayBounded() throws Exception {
        pool.setSqlStatisticsSize(20);
        StubConnection physical = startSingle();
        try (Connection connection = pool.getConnection()) {
            for (int millis : new int[] {10, 30}) {
                physical.run("Statement.execute", () -> clock.advanceWithoutWaking(ofMillis(millis)))
                        .once();
                execute(connection, "select a where id = " + millis);
            }
            physical.fail("Statement.execute", () -> new SQLException("no")).once();
            assertThatThrownBy(() -> execute(connection, "select a where id = 0"))
                    .isInstanceOf(SQLException.class);
            assertThat(pool.sqlStats())
                    .containsExactly(new SqlStats(
                            "select a where id = ?", 3, 1, ofMillis(40), Duration.ZERO, ofMillis(30), Duration.ZERO));

            for (int i = 0; i < 100; i++) {
                advance(ofMillis(25));
                execute(connection, "select once" + i);
                execute(connection, "select often");
            }
        }
        assertThat(pool.sqlStats()).hasSizeBetween(18, 20).anyMatch(stats -> stats.executions() == 100);
        pool.resetSqlStats();
        assertThat(pool.sqlStats()).isEmpty();
    }

    @Test
    void aListenerHearsOfOpensClosesAndFailedBorrowsWithTheirTimes() throws Exception {
        pool.addListener(new PoolListener() {
            @Override
            public void opened(long id, Duration took) {
                heard.add("opened " + id + " in " + took.toMillis());
            }

            @Override
            public void openFailed(Throwable error) {
                heard.add("failed: " + error.getMessage());
            }

            @Override
            public void closed(long id, CloseCause cause, Duration age) {
                heard.add("closed " + id + " " + cause + " at " + age.toMillis());
            }

            @Override
            public void borrowFailed(FailureReason reason, Duration waited, String message) {
                heard.add(reason + " after " + waited.toMillis());
            }
        });
        pool.resize(0, 1);
        pool.setAcquireTimeout(ofMillis(200));
        borrowBehind(db.hang("connect"), 150).abort(Runnable::run);
        awaitWorkers();
        Connection held = borrowBehind(db.hang("connect"), 20);
        Borrower<Connection> refused = queueBorrower();
        advance(ofMillis(200));
        refused.failure();
        held.abort(Runnable::run);
        awaitWorkers();
        db.fail("connect", () -> new SQLException("refused", "08001"));
        queueBorrower();

        Await.until("all is heard", () -> heard.size() >= 6);
        assertThat(heard)
                .containsExactly(
                        "opened 1 in 150",
                        "closed 1 ABORTED at 0",
                        "opened 2 in 20",
                        "EXHAUSTED after 200",
                        "closed 2 ABORTED at 200",
                        "failed: refused");
    }

    @Test
    void timeBehindAnotherBorrowerIsNotPutDownToTheConnectThatFollows() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        pool.addListener(loanTimes);
        Borrower<Connection> waiter = queueBorrower();
        advance(ofMillis(30));
        Gate connecting = db.hang("connect");
        held.abort(Runnable::run);
        connecting.awaitArrivals(1);
        advance(ofMillis(50));
        connecting.release();

        waiter.get().close();

        assertThat(heard).containsExactly("queue 30 open 50 check 0", "held 0");
    }

    @Test
    void inAPoolWithRoomTheWaitForAnotherBorrowersConnectCountsAsOpening() throws Exception {
        pool.resize(0, 2);
        pool.addListener(loanTimes);
        Gate scout = db.hang("connect");
        List<Borrower<Connection>> borrowers = List.of(queueBorrower(), queueBorrower());
        scout.awaitArrivals(1);
        advance(ofMillis(50));
        scout.release();

        closeAll(List.of(borrowers.get(0).get(), borrowers.get(1).get()));

        assertThat(heard).startsWith("queue 0 open 50 check 0", "queue 0 open 50 check 0");
    }

    @Test
    void aListenerHearsOfEveryLoanOfABusyPool() throws Exception {
        startSingle();
        makeBusy();

        pool.addListener(loanTimes);
        makeBusy();

        assertThat(heard).hasSize(200).containsOnly("queue 0 open 0 check 0", "held 0");
    }

    private Connection borrowBehind(Gate gate, int millis) throws Exception {
        Borrower<Connection> borrower = queueBorrower();
        gate.awaitArrivals(1);
        advance(ofMillis(millis));
        gate.release();
        return borrower.get();
    }
}

package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.pool.LoanListener;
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

    @Test
    void aLoanListenerHearsWhatEachWaitWasFor() throws Exception {
        LoanListener listener = new LoanListener() {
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
        pool.resize(0, 1);
        pool.addListener(listener);
        Connection opened = borrowBehind(db.hang("connect"), 150);
        Borrower<Connection> queued = queueBorrower();
        advance(ofMillis(30));
        opened.close();
        queued.get().close();
        advance(ofSeconds(1));
        borrowBehind(db.hang("Connection.isValid"), 20).close();
        pool.getConnection().close();
        pool.removeListener(listener);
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

    private Connection borrowBehind(Gate gate, int millis) throws Exception {
        Borrower<Connection> borrower = queueBorrower();
        gate.awaitArrivals(1);
        advance(ofMillis(millis));
        gate.release();
        return borrower.get();
    }
}

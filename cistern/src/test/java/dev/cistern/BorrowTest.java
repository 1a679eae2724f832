package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.stub.Fault;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class BorrowTest extends PoolFixture {
    @Test
    void aStatementPreparedWhileAnotherThreadClosesTheHandleIsNotLeftOpen() throws Exception {
        StubConnection physical = startSingle();
        Connection handle = pool.getConnection();
        Gate preparing = physical.hang("Connection.prepareStatement");
        Borrower<PreparedStatement> preparer = inBackground(() -> handle.prepareStatement("select 1"));
        preparing.awaitArrivals(1);

        handle.close();
        preparing.release();

        assertThatThrownBy(preparer.get()::execute).isInstanceOf(SQLException.class);
        assertThat(physical.calls()).contains("PreparedStatement.close");
        assertThat(physical.openStatements()).isZero();
    }

    @Test
    void opensNothingUntilFirstUseAndThenFillsToTheMinimum() throws Exception {
        assertThat(pool.stats()).isEqualTo(PoolStats.EMPTY);
        assertThat(db.connectAttempts()).isZero();

        pool.getConnection().close();

        awaitStats("the minimum is open", stats -> stats.idle() == 2);
        awaitWorkers();
        assertThat(db.opened()).isEqualTo(2);
    }

    @Test
    void countsWhatHappens() throws Exception {
        startFull(2);
        pool.getConnection().close();
        List<Connection> held = borrow(2);
        Borrower<Connection> waiter = queueBorrower();
        assertThat(pool.stats()).isEqualTo(new PoolStats(2, 0, 2, 0, 0, 0, 1, 3, 0, 0, 2, Map.of()));

        advance(ofSeconds(30));
        waiter.failure();
        held.get(0).abort(Runnable::run);

        PoolStats expected = new PoolStats(2, 1, 1, 0, 0, 0, 0, 3, 1, 0, 3, Map.of(CloseCause.ABORTED, 1L));
        awaitStats("the aborted connection is replaced", expected::equals);
        closeAll(held);
    }

    @Test
    void aLoanWithoutSqlNeverReachesTheDriver() throws Exception {
        StubConnection physical = startSingle();
        makeBusy();
        assertThat(physical.calls()).isEmpty();
        assertThat(pool.stats().borrows()).isEqualTo(100);
    }

    @Test
    void poolsAPlainDataSource() throws Exception {
        db.addUser("app", "secret");
        pool.setUrl(null);
        pool.setDataSource(db.dataSource());
        pool.setUsername("app");
        pool.setPassword("secret");
        try (Connection connection = pool.getConnection()) {
            assertThat(db.behind(connection).user()).isEqualTo("app");
        }
    }

    @Test
    void poolsAConnectionPoolDataSourceAndClosesItsPhysicalConnections() throws Exception {
        pool.setUrl(null);
        pool.setDataSource(db.connectionPoolDataSource());
        StubConnection physical = startSingle();
        for (int i = 0; i < 3; i++) {
            try (Connection connection = pool.getConnection()) {
                assertThat(db.behind(connection)).isSameAs(physical);
            }
        }
        pool.close();
        assertThat(db.openNow()).isZero();
    }

    @Test
    void appliesDefaultsDriverPropertiesAndInitSql() throws Exception {
        pool.setAutoCommit(false);
        pool.setReadOnly(true);
        pool.setTransactionIsolation(Isolation.SERIALIZABLE);
        pool.setCatalog("shop");
        pool.setSchema("sales");
        pool.setInitSql("insert into logins");
        pool.addDriverProperty("ssl", "true");
        pool.setMaxSize(1);
        try (Connection connection = pool.getConnection()) {
            StubConnection physical = db.behind(connection);
            for (Connection view : List.of(connection, physical.connection())) {
                assertThat(view.getAutoCommit()).isFalse();
                assertThat(view.isReadOnly()).isTrue();
                assertThat(view.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                assertThat(view.getCatalog()).isEqualTo("shop");
                assertThat(view.getSchema()).isEqualTo("sales");
            }
            assertThat(physical.properties()).containsEntry("ssl", "true");
            assertThat(db.committed()).containsExactly("insert into logins");
        }
    }

    @Test
    void aMissingDriverIsNamedAtOnce() {
        pool.setUrl("jdbc:nosuch://host/db?password=hunter22");
        assertThatThrownBy(pool::getConnection)
                .isInstanceOf(PermanentBorrowException.class)
                .hasMessageContainingAll("no JDBC driver", "jdbc:nosuch:")
                .hasMessageNotContaining("hunter22");

        pool.setUrl(db.url());
        pool.setDriverClassName("org.nosuch.Driver");
        assertThatThrownBy(pool::start).hasMessageContainingAll("driverClassName", "org.nosuch.Driver");

        pool.setDriverClassName("org.h2.Driver");
        assertThatThrownBy(pool::start).hasMessageContainingAll("org.h2.Driver does not accept", "jdbc:stub:");
    }

    @Test
    void anUnknownDatabaseIsNamedAtOnce() {
        db.fail("connect", () -> new SQLException("database \"shpo\" does not exist", "3D000"));
        SQLException failure = (SQLException) catchThrowable(pool::getConnection);
        assertThat(reasonOf(failure)).isEqualTo(FailureReason.MISCONFIGURED);
        assertThat(failure.getSQLState()).isEqualTo("3D000");
        assertThat(failure.getMessage()).contains("shpo");
    }

    @Test
    void aFailedStartLeavesThePoolFitToBeCorrected() throws Exception {
        db.addUser("app", "right");
        pool.setUsername("app");
        pool.setPassword("wrong");
        assertThat(reasonOf(catchThrowable(pool::start))).isEqualTo(FailureReason.REJECTED_LOGIN);
        assertThat(Activity.threads("cistern-" + pool.getName() + "-keeper")).isEmpty();

        pool.setPassword("right");
        pool.setSchema("still-changeable");
        pool.start();
        assertThat(pool.stats().opened()).isPositive();
    }

    @Test
    void aStartThatCarriesOnFillsOnceTheServerIsUp() throws Exception {
        Fault down = db.fail("connect", () -> new SQLException("refused", "08001"));
        pool.setStartCheck(StartCheck.CONTINUE);
        pool.start();
        log.await("cannot open a connection");
        down.remove();
        advanceUntil(ofMillis(100), ofSeconds(6), () -> pool.stats().idle() == 2);
    }

    @Test
    void theLargestCapWorks() throws Exception {
        pool.setMaxSize(Integer.MAX_VALUE);
        closeAll(borrow(3));
        assertThat(pool.stats().borrows()).isEqualTo(3);
    }

    @Test
    void leavesDriverManagerAlone() throws Exception {
        int before = DriverManager.getLoginTimeout();
        pool.setLoginTimeout(7);
        pool.getConnection().close();
        assertThat(pool.getConnectTimeout()).isEqualTo(ofSeconds(7));
        assertThat(DriverManager.getLoginTimeout()).isEqualTo(before);
    }

    @Test
    void aBusyPoolStillLendsEachConnectionOnceAndChecksAfterAFatalError() throws Exception {
        startFull(2);
        makeBusy();
        List<Connection> held = borrow(2);
        StubConnection dying = db.behind(held.get(0));
        StubConnection other = db.behind(held.get(1));
        assertThat(other).isNotSameAs(dying);
        held.get(1).close();
        pool.resize(0, 2);
        dying.kill();

        assertThatThrownBy(() -> select(held.get(0))).isInstanceOf(SQLException.class);
        pool.getConnection().close();

        assertThat(other.calls()).contains("Connection.isValid");
    }

    @Test
    void aHandleNamesItsPoolAndATracedLoanItsBorrower() throws Exception {
        pool.setName("shop");
        pool.setTraceBorrows(true);
        startSingle();

        loan(connection -> {
            assertThat(connection).hasToString("Connection #1 of pool 'shop'");
            assertThat(pool.holders()).singleElement().asString().contains("BorrowTest");
        });
    }

    @Test
    void loansStayCountedOnceTheirConnectionIsGone() throws Exception {
        startSingle();
        makeBusy();

        pool.purge();

        assertThat(pool.stats().borrows()).isEqualTo(100);
    }

    @Test
    void onlyLoansHaveHoldersAndEachIsTheThreadThatLastUsedIt() throws Exception {
        startFull(2);
        inBackground(pool::getConnection).get().close();

        try (Connection connection = pool.getConnection()) {
            assertThat(pool.holders())
                    .singleElement()
                    .asString()
                    .contains(Thread.currentThread().getName());
            inBackground(() -> db.behind(connection)).get();

            assertThat(pool.holders()).singleElement().asString().contains("thread 'borrower'");
        }
    }
}

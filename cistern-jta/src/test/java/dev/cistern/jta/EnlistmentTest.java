package dev.cistern.jta;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.TransientBorrowException;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubConnection;
import jakarta.transaction.RollbackException;
import jakarta.transaction.Synchronization;
import jakarta.transaction.Transaction;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;
import javax.transaction.xa.XAException;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which connection a statement runs on, and when that connection goes back. */
@ParameterizedClass
@EnumSource(Manager.class)
class EnlistmentTest extends UnderManager {
    private final CisternDataSource pool = pool(database);

    EnlistmentTest(Manager manager) {
        super(manager);
    }

    @Test
    void aTransactionWithoutSqlEnlistsNothing() throws Exception {
        tm.begin();
        try (Connection connection = pool.getConnection()) {
            assertThat(connection.getAutoCommit()).isFalse();
        }
        tm.commit();
        assertThat(xaCalls(database)).isEmpty();
    }

    @Test
    void twoPoolsCommitInTwoPhases() throws Exception {
        CisternDataSource second = pool(other);
        tm.begin();
        write(pool, "a");
        write(second, "b");
        assertThat(written(database)).isEmpty();
        tm.commit();
        assertThat(written(database)).containsExactly("a");
        assertThat(written(other)).containsExactly("b");
        assertThat(xaCalls(database)).containsExactly("start", "end", "prepare", "commit");
    }

    @ParameterizedTest
    @EnumSource(LeaseMode.class)
    void aHandleAndItsStatementFromBeforeBeginFollowEachTransaction(LeaseMode mode) throws Exception {
        pool.setLeaseMode(mode);
        pool.setMaxSize(1);
        try (Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert row")) {
            tm.begin();
            insert.execute();
            tm.rollback();
            assertThat(written(database)).isEmpty();
            tm.begin();
            insert.execute();
            tm.commit();
            assertThat(connection.getAutoCommit()).isTrue();
            insert.execute();
            assertThat(written(database)).containsExactly("row", "row");
        }
        assertThat(database.opened()).isEqualTo(1);
    }

    @Test
    void handlesShareOneConnectionThatOnlyCompletionReturns() throws Exception {
        pool.setMaxSize(1);
        tm.begin();
        write(pool, "a");
        write(pool, "b");
        Connection leftOpen = pool.getConnection();
        write(leftOpen, "c");
        var waiter = elsewhere(() -> write(pool, "waiter"));
        Await.until("it waits", () -> pool.stats().waiting() == 1);
        tm.commit();
        waiter.get();
        leftOpen.close();
        assertThat(written(database)).containsExactly("a", "b", "c", "waiter");
        assertThat(pool.stats().borrows()).isEqualTo(2);
        assertThat(database.opened()).isEqualTo(1);
    }

    @Test
    void eachUserHasABranch() throws Exception {
        tm.begin();
        for (String user : List.of("ann", "bob", "ann")) {
            try (Connection connection = pool.getConnection(user, "secret")) {
                write(connection, "by " + user);
                assertThat(database.behind(connection).user()).isEqualTo(user);
            }
        }
        assertThat(pool.stats().inUse()).isEqualTo(2);
        tm.commit();
        assertThat(written(database)).containsExactlyInAnyOrder("by ann", "by ann", "by bob");
    }

    @Test
    void aSuspendedTransactionKeepsItsConnectionAndResumesOnAnotherThread() throws Exception {
        try (Connection connection = pool.getConnection()) {
            tm.begin();
            write(connection, "outer");
            Transaction outer = tm.suspend();
            tm.begin();
            write(connection, "inner");
            tm.commit();
            write(connection, "between");
            elsewhere(() -> {
                        tm.resume(outer);
                        write(connection, "outer again");
                        tm.rollback();
                    })
                    .get();
        }
        assertThat(written(database)).containsExactly("inner", "between");
    }

    @Test
    void aResumedTransactionCommits() throws Exception {
        tm.begin();
        write(pool, "a");
        tm.resume(tm.suspend());
        write(pool, "b");
        tm.commit();
        assertThat(written(database)).containsExactly("a", "b");
        assertThat(xaCalls(database)).containsExactly("start", "end", "commit");
    }

    @Test
    void exhaustionByNestingIsDiagnosed() throws Exception {
        pool.setMaxSize(1);
        tm.begin();
        write(pool, "outer");
        Transaction outer = tm.suspend();
        pool.setAcquireTimeout(Duration.ofMillis(10));
        tm.begin();
        assertThatThrownBy(() -> write(pool, "inner"))
                .isInstanceOf(TransientBorrowException.class)
                .hasMessageContaining("REQUIRES_NEW");
        tm.rollback();
        tm.resume(outer);
    }

    @Test
    void aFlushBeforeCompletionJoinsAndWorkAfterACommitIsLocal() throws Exception {
        var flush = new FutureTask<>(() -> ran("flush"));
        var after = new FutureTask<>(() -> ran("after"));
        tm.begin();
        tm.getTransaction().registerSynchronization(new Synchronization() {
            @Override
            public void beforeCompletion() {
                flush.run();
            }

            @Override
            public void afterCompletion(int status) {
                after.run();
            }
        });
        tm.commit();
        assertThat(flush.get() && after.get()).isTrue();
        assertThat(written(database)).containsExactly("flush", "after");
        assertThat(xaCalls(database)).containsExactly("start", "end", "commit");
    }

    @Test
    void aFlushFromAnInterposedSynchronizationJoins() throws Exception {
        assumeTrue(manager == Manager.NARAYANA, "Atomikos treats it as any other");
        var flush = new FutureTask<>(() -> ran("flush"));
        tm.begin();
        new com.arjuna.ats.internal.jta.transaction.arjunacore.TransactionSynchronizationRegistryImple()
                .registerInterposedSynchronization(new Synchronization() {
                    @Override
                    public void beforeCompletion() {
                        flush.run();
                    }

                    @Override
                    public void afterCompletion(int status) {}
                });
        tm.commit();
        assertThat(flush.get()).isTrue();
        assertThat(xaCalls(database)).containsExactly("start", "end", "commit");
    }

    @Test
    void localCompletionIsRefused() throws Exception {
        tm.begin();
        try (Connection connection = pool.getConnection()) {
            write(connection, "a");
            connection.setAutoCommit(false);
            List<Action> refused = List.of(
                    connection::commit,
                    connection::rollback,
                    connection::setSavepoint,
                    () -> connection.setAutoCommit(true),
                    () -> run(connection, "COMMIT"),
                    () -> run(connection, "select 1; /* now */ rollback work;"));
            for (Action action : refused) {
                assertThatThrownBy(action::run).hasMessageContaining("not allowed inside a global transaction");
            }
            run(connection, "ROLLBACK TO SAVEPOINT s");
        }
        tm.rollback();
        assertThat(written(database)).isEmpty();
    }

    @Test
    void openLocalWorkCannotJoin() throws Exception {
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            write(connection, "local");
            tm.begin();
            assertThatThrownBy(() -> write(connection, "a")).hasMessageContaining("local transaction open");
            write(pool, "b");
            assertThatThrownBy(() -> write(connection, "c")).hasMessageContaining("local transaction open");
            tm.commit();
        }
        assertThat(written(database)).containsExactly("b");
    }

    @Test
    void aFailedStartFreesTheSlotAndSaysWhy() throws Exception {
        var fault = database.fail("XAResource.start", () -> new XAException("no more branches"));
        tm.begin();
        assertThatThrownBy(() -> write(pool, "a"))
                .isInstanceOf(SQLException.class)
                .hasMessageContaining("no more branches");
        assertThat(fault.hits()).isEqualTo(1);
        assertThat(pool.stats().inUse()).isZero();
        assertThat(written(database)).isEmpty();
    }

    @Test
    void aMarkedTransactionKeepsItsBranchAndGetsNoOther() throws Exception {
        CisternDataSource second = pool(other);
        tm.begin();
        write(pool, "a");
        tm.setRollbackOnly();
        write(pool, "b");
        assertThatThrownBy(() -> write(second, "c")).hasMessageContaining("marked for rollback");
        assertThatThrownBy(tm::commit).isInstanceOf(RollbackException.class);
        assertThat(written(database)).isEmpty();
        assertThat(written(other)).isEmpty();
    }

    @Test
    void settingsAreSentBeforeTheStartAndCannotDifferWithinTheBranch() throws Exception {
        try (Connection first = pool.getConnection();
                Connection second = pool.getConnection()) {
            first.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            second.setTransactionIsolation(Connection.TRANSACTION_READ_UNCOMMITTED);
            tm.begin();
            StubConnection physical = database.behind(first);
            assertThat(physical.calls()).containsSubsequence("Connection.setTransactionIsolation", "XAResource.start");
            assertThatThrownBy(() -> write(second, "a")).hasMessageContaining("ISOLATION");
            assertThat(first.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
            tm.commit();
        }
    }

    @Test
    void aHandleWithSessionStateIsNeverMovedInSilence() throws Exception {
        try (Connection connection = pool.getConnection()) {
            run(connection, "SET ROLE clerk");
            StubConnection home = database.behind(connection);
            tm.begin();
            write(pool, "by another handle");
            assertThatThrownBy(() -> write(connection, "a")).hasMessageContaining("session state");
            tm.commit();

            tm.begin();
            assertThat(database.behind(connection)).isSameAs(home);
            Transaction suspended = tm.suspend();
            assertThatThrownBy(() -> write(connection, "b")).hasMessageContaining("session state");
            tm.resume(suspended);
            tm.commit();
            assertThat(pool.stats().inUse()).isEqualTo(1);
            assertThat(database.behind(connection)).isSameAs(home);

            tm.begin();
            write(connection, "c");
            home.kill();
            tm.rollback();
            assertThatThrownBy(() -> write(connection, "d")).hasMessageContaining("session state");
        }
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aHandleEndedWhileItQueuesForABranchRunsNothing(boolean abort) throws Exception {
        pool.setMaxSize(1);
        Connection holder = pool.getConnection();
        tm.begin();
        Connection queueing = pool.getConnection();
        var ender = elsewhere(() -> {
            Await.until("it waits", () -> pool.stats().waiting() == 1);
            if (abort) {
                queueing.abort(Runnable::run);
            } else {
                queueing.close();
            }
            holder.close();
        });
        assertThatThrownBy(() -> write(queueing, "late")).hasMessageContaining("closed");
        ender.get();
        tm.commit();
        assertThat(written(database)).isEmpty();
    }

    @Test
    void aGeneratedNameGivesWayToAnMBeanThatHasIt() throws Exception {
        String last = PoolSettings.named(Settings.DEFAULTS).require(PoolSettings.NAME);
        CisternDataSource squatter = unattached(other.dataSource());
        squatter.setName("pool-" + (Integer.parseInt(last.substring("pool-".length())) + 1));
        squatter.setJmx(true);
        squatter.start();
        CisternDataSource unnamed = pool(other);
        unnamed.setJmx(true);
        unnamed.start();
        assertThat(unnamed.getName()).startsWith("pool-").isNotEqualTo(squatter.getName());
    }

    @Test
    void attachingIsChecked() throws Exception {
        assertThatThrownBy(() -> Jta.attach(pool, tm)).hasMessageContaining("only once");
        assertThatThrownBy(() -> Jta.attach(unattached(other.dataSource()), tm))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("needs an XADataSource");
        pool.setDataSource(other.dataSource());
        assertThatThrownBy(pool::start).hasMessageContaining("needs an XADataSource");
    }

    @Test
    void atomikosSubtransactionsAreRefused() throws Exception {
        assumeTrue(manager == Manager.ATOMIKOS, "Narayana refuses the nested begin itself");
        tm.begin();
        tm.begin();
        assertThatThrownBy(() -> write(pool, "a")).hasMessageContaining("Nested transactions");
        tm.rollback();
    }

    private boolean ran(String row) throws SQLException {
        write(pool, row);
        return true;
    }
}

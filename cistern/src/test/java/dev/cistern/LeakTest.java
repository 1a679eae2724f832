package dev.cistern;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolListener;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Blob;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Loans that their borrowers never end. */
class LeakTest extends PoolFixture {
    private final List<LoanReport> leaks = new CopyOnWriteArrayList<>();

    @BeforeEach
    void listen() {
        pool.addListener(new PoolListener() {
            @Override
            public void leaked(LoanReport loan) {
                leaks.add(loan);
            }
        });
    }

    @Test
    void aDroppedHandleIsRolledBackReplacedAndReported() throws Exception {
        pool.setTraceBorrows(true);
        StubConnection physical = startSingle();
        forgetToClose();

        collectUntil(() -> !leaks.isEmpty() && pool.stats().idle() == 1);

        assertThat(physical.calls()).containsSubsequence("Connection.rollback", "Connection.close");
        assertThat(db.committed()).isEmpty();
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.LEAKED, 1L));
        assertThat(log.await("dropped without being closed"))
                .contains(Thread.currentThread().getName());
        assertThat(leaks.get(0).borrowedAt())
                .anyMatch(frame -> frame.getMethodName().equals("forgetToClose"));
    }

    @Test
    void anOldClosedHandleDoesNotHideTheNextLoansLeak() throws Exception {
        startSingle();
        Connection old = pool.getConnection();
        old.close();
        forgetToClose();
        collectUntil(() -> !leaks.isEmpty());
        assertThat(old.isClosed()).isTrue();
    }

    @Test
    void anEndedThreadDoesNotKeepTheHandleThatItDropped() throws Exception {
        // A recorded call would keep its thread, which on newer JDKs keeps its task and so the handle.
        db.recordCalls(false);
        startSingle();
        useOnAnotherThread(pool.getConnection());
        collectUntil(() -> !leaks.isEmpty());
        assertThat(leaks.get(0).holder()).isEqualTo("thread 'borrower'");
    }

    @Test
    void aResultKeepsItsHandleFromBeingTakenForDropped() throws Exception {
        startFull(2);
        ResultSet result = pool.getConnection().createStatement().executeQuery("select 1");
        forgetToClose();
        collectUntil(() -> !leaks.isEmpty());
        assertThat(result.next()).isTrue();
        assertThat(pool.stats().leaks()).isEqualTo(1);
    }

    @Test
    void aDroppedHandleWhoseRawConnectionEscapedIsOnlyReported() throws Exception {
        startSingle();
        StubConnection raw = pool.getConnection().unwrap(StubConnection.class);
        collectUntil(() -> !leaks.isEmpty());
        assertThat(raw.isClosed()).isFalse();
        assertThat(pool.stats().inUse()).isEqualTo(1);
    }

    @Test
    void aHandleIsNotTakenForDroppedWhileItsLobIsInUse() throws Exception {
        startFull(2);
        Blob lob = pool.getConnection().createBlob();
        Connection unused = pool.getConnection();
        unused = null;
        collectUntil(() -> !leaks.isEmpty());
        assertThat(lob.length()).isZero();
        assertThat(leaks).hasSize(1);
        assertThat(pool.stats().inUse()).isOne();

        lob = null;
        collectUntil(() -> pool.stats().inUse() == 0);
    }

    @Test
    void idlingInsideATransactionIsLimitedButWorkingInOneIsNot() throws Exception {
        pool.setIdleInTransactionTimeout(ofSeconds(10));
        startFull(3);
        List<Connection> held = borrow(3);
        for (Connection connection : held) {
            connection.setAutoCommit(false);
            execute(connection, "insert");
        }
        Connection idle = held.get(0);
        ResultSet streaming = held.get(1).createStatement().executeQuery("select 1");
        held.get(2).rollback();
        for (int i = 0; i < 12; i++) {
            advance(ofSeconds(1));
            boolean unused = streaming.next();
        }

        assertThatThrownBy(idle::commit).hasMessageContaining("idleInTransactionTimeout");
        assertThat(held.get(1).isClosed()).isFalse();
        assertThat(held.get(2).isClosed()).isFalse();
        closeAll(held);
        assertThat(db.committed()).isEmpty();
    }

    private void useOnAnotherThread(Connection connection) throws InterruptedException {
        inBackground(() -> db.behind(connection)).thread.join();
    }

    private void forgetToClose() throws SQLException {
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        execute(connection, "insert");
    }

    private void collectUntil(Callable<Boolean> condition) throws Exception {
        advanceUntil(ofSeconds(5), ofMinutes(5), () -> {
            System.gc();
            return condition.call();
        });
    }
}

package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.lang.ref.WeakReference;
import java.net.URL;
import java.net.URLClassLoader;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.time.Duration;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.atomic.AtomicReference;
import javax.sql.DataSource;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Resizing, pausing, draining and closing. */
class OperationsTest extends PoolFixture {
    @Test
    void growingServesWaitersAtOnce() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        Borrower<Connection> waiter = queueBorrower();
        pool.setMaxSize(2);
        closeAll(List.of(waiter.get(), held));
        assertThat(db.opened()).isEqualTo(2);
    }

    @Test
    void shrinkingClosesIdleConnectionsNowAndOthersOnReturn() throws Exception {
        startFull(5);
        List<Connection> held = borrow(3);
        pool.resize(1, 1);
        awaitStats("the idle ones are closed", stats -> stats.closed(CloseCause.SURPLUS) == 2);
        for (Connection connection : held) {
            execute(connection, "select 1");
        }
        closeAll(held);
        awaitStats("one is left", stats -> stats.closed(CloseCause.SURPLUS) == 4 && stats.idle() == 1);
        assertThat(db.opened()).isEqualTo(5);
    }

    @Test
    void aBadOrLateChangeIsRefusedAndChangesNothing() throws Exception {
        startFull(3);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.setMaxSize(2))
                .withMessageContainingAll("minSize", "maxSize");
        assertThatIllegalStateException()
                .isThrownBy(() -> pool.setSchema("other"))
                .withMessageContaining("schema");
        assertThat(pool.getMaxSize()).isEqualTo(3);
        assertThat(pool.getSchema()).isNull();
    }

    @Test
    void aPauseHoldsBorrowersUntilResume() throws Exception {
        startFull(2);
        Connection held = pool.getConnection();
        pool.pause();
        Borrower<Connection> waiter = queueBorrower();
        execute(held, "select 1");
        held.close();
        run(ofSeconds(5), ofSeconds(1));
        assertThat(waiter.isDone()).isFalse();

        pool.resume();
        waiter.get().close();
    }

    @Test
    void aPauseCanFailBorrowersInstead() throws Exception {
        pool.setFailWhenPaused(true);
        pool.pause();
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.PAUSED);
        assertThat(db.connectAttempts()).isZero();
    }

    @Test
    void aDrainSaysWhatRemainsReachesZeroAndResumesWithNewCredentials() throws Exception {
        AtomicReference<String> password = new AtomicReference<>("first");
        db.addUser("app", "first");
        pool.setCredentialsProvider(() -> Credentials.of("app", password.get()));
        startFull(2);
        Connection held = pool.getConnection();
        Gate connecting = db.hang("connect");
        pool.resize(3, 3);
        connecting.awaitArrivals(1);

        PoolStats left = pool.drain(Duration.ZERO);
        assertThat(List.of(left.inUse(), left.opening())).containsExactly(1, 1);
        assertThat(left.isDrained()).isFalse();

        held.close();
        connecting.release();
        assertThat(pool.drain(ofSeconds(20)).isDrained()).isTrue();
        run(ofMinutes(5), ofSeconds(30));
        assertThat(db.openNow()).isZero();

        db.addUser("app", "second");
        password.set("second");
        pool.resume();
        awaitStats("it refills", stats -> stats.idle() == 3);
        assertThat(db.connectAttempts()).as("no attempt with the old password").isEqualTo(6);
    }

    @Test
    void closeFailsWaitersAtOnceAndLetsALoanFinish() throws Exception {
        pool.setCloseTimeout(ofMinutes(1));
        startSingle();
        Connection held = pool.getConnection();
        held.setAutoCommit(false);
        execute(held, "insert");
        Borrower<Connection> waiter = queueBorrower();

        Borrower<Boolean> closer = closeInBackground();

        assertThat(reasonOf(waiter.failure())).isEqualTo(FailureReason.CLOSED);
        assertThat(waiter.failure()).isInstanceOf(SQLNonTransientConnectionException.class);
        held.commit();
        assertThat(closer.isDone()).isFalse();
        held.close();
        closer.get();
        assertThat(db.committed()).containsExactly("insert");
        assertThat(db.openNow()).isZero();
        // The return raced with the close, and may have started a worker for a job that another had done.
        Await.until(
                "no thread remains",
                () -> Activity.threads("cistern-" + pool.getName() + "-").isEmpty());
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.CLOSED);
    }

    @Test
    void closeDoesNotWaitForTheClosingThreadsOwnLoanAndCommitsNothing() throws Exception {
        pool.setCloseTimeout(ofHours(1));
        Connection held = pool.getConnection();
        held.setAutoCommit(false);
        execute(held, "insert");
        pool.close();
        assertThatThrownBy(held::commit).hasMessageContaining("its pool was closed");
        held.close();
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void afterTheGracePeriodARunningCallIsCancelledAndAborted() throws Exception {
        StubConnection physical = startSingle();
        Gate running = physical.hang("Statement.execute");
        Borrower<Boolean> query = inBackground(() -> {
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                execute(connection, "insert");
                return true;
            }
        });
        running.awaitArrivals(1);
        pool.close();
        assertThat(physical.calls()).containsSubsequence("Statement.cancel", "Connection.abort");
        running.release();
        assertThat(query.failure()).isInstanceOf(SQLException.class);
        assertThat(db.committed()).isEmpty();
    }

    @Test
    @Tag("slow")
    void aThreadStuckInAConnectIsReportedAndItsLateConnectionClosed() throws Exception {
        Gate connecting = db.hang("connect");
        pool.setStartCheck(StartCheck.CONTINUE);
        pool.start();
        connecting.awaitArrivals(1);
        pool.close();
        assertThat(log.messages("is stuck in a call")).hasSize(1);

        connecting.release();
        Await.until("the late connection is closed", () -> db.closed() == 1);
        Await.until(
                "no thread remains",
                () -> Activity.threads("cistern-" + pool.getName() + "-").isEmpty());
    }

    @Test
    @Tag("slow")
    void aClosedPoolsClassLoaderCanBeCollected() throws Exception {
        WeakReference<ClassLoader> loader = useAndCloseInOwnLoader();
        Await.until("the loader is collected", () -> {
            System.gc();
            return loader.get() == null;
        });
    }

    @Test
    void tracingTurnedOnInABusyPoolCoversTheNextLoan() throws Exception {
        startSingle();
        makeBusy();

        pool.setTraceBorrows(true);

        loan(connection -> assertThat(pool.holders()).singleElement().asString().contains("OperationsTest"));
    }

    private WeakReference<ClassLoader> useAndCloseInOwnLoader() throws Exception {
        URL classes =
                CisternDataSource.class.getProtectionDomain().getCodeSource().getLocation();
        try (URLClassLoader loader = new URLClassLoader(new URL[] {classes}, ClassLoader.getPlatformClassLoader())) {
            Properties settings = new Properties();
            settings.put("dataSource", db.dataSource());
            db.recordCalls(false);
            Object isolated = loader.loadClass(CisternDataSource.class.getName())
                    .getConstructor(Properties.class)
                    .newInstance(settings);
            try (AutoCloseable closing = (AutoCloseable) isolated;
                    Connection connection = ((DataSource) closing).getConnection()) {
                assertThat(connection.getClass().getClassLoader()).isSameAs(loader);
                execute(connection, "select 1");
            }
            return new WeakReference<>(loader);
        }
    }

    private Borrower<Boolean> closeInBackground() {
        return inBackground(() -> {
            pool.close();
            return true;
        });
    }
}

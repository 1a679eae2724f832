package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A movable handle that one thread ends while another is held inside one of its calls. */
class LeaseRaceTest extends PoolFixture {
    private StubConnection physical;

    @BeforeEach
    void start() throws SQLException {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        physical = startSingle();
    }

    @Test
    void aConnectionThatArrivesAfterAnAbortGoesBackUnused() throws Exception {
        Connection handle = pool.getConnection();
        handle.setSchema("tenant");
        pool.purge();
        awaitStats("there is a new connection", stats -> stats.opened() == 2 && stats.idle() == 1);
        // It has never accepted that schema, so the handle sends it between the borrow and the attachment.
        Gate attaching = db.hang("Connection.setSchema").once();
        Borrower<Boolean> user = inBackground(() -> handle.createStatement().execute("insert"));
        attaching.awaitArrivals(1);

        handle.abort(Runnable::run);
        attaching.release();

        assertThat(user.failure()).hasMessageContaining("closed");
        assertThat(pool.stats().inUse()).isZero();
        assertThat(db.committed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"Statement.close", "ResultSet.close"})
    void aConnectionOnWhichAnotherThreadIsStillClosingSomethingIsNotLentAgain(String call) throws Exception {
        Connection handle = pool.getConnection();
        Statement statement = handle.createStatement();
        ResultSet result = statement.executeQuery("select 1");
        Gate closing = physical.hang(call).once();
        Borrower<Boolean> user = closeInBackground(call.startsWith("Statement") ? statement : result);
        closing.awaitArrivals(1);

        handle.close();
        try (Connection next = pool.getConnection()) {
            assertThat(db.behind(next)).isNotSameAs(physical);
        }
        closing.release();

        assertThat(user.get()).isTrue();
    }

    @Test
    void aStatementClosedWhileItsHandleClosesIsLeftToTheHandle() throws Exception {
        Connection handle = pool.getConnection();
        handle.setAutoCommit(false);
        Statement one = handle.createStatement();
        Statement other = handle.createStatement();
        one.execute("insert one");
        other.execute("insert other");
        Gate closing = physical.hang("Statement.close").once();
        Borrower<Boolean> closer = closeInBackground(handle);
        closing.awaitArrivals(1);

        physical.clearCalls();
        one.close();
        other.close();
        assertThat(physical.calls()).isEmpty();
        closing.release();

        assertThat(closer.get()).isTrue();
        assertThat(physical.openStatements()).isZero();
        assertThat(physical.isClosed()).isFalse();
        assertThat(pool.stats().inUse()).isZero();
    }

    @Test
    void aTransactionBegunWhileAnotherThreadClosesTheLastResultIsNotLost() throws Exception {
        try (Connection handle = pool.getConnection()) {
            ResultSet result = handle.createStatement().executeQuery("select 1");
            Gate givingBack = physical.hang("Statement.close").once();
            Borrower<Boolean> closer = closeInBackground(result);
            givingBack.awaitArrivals(1);

            Borrower<Boolean> user = inBackground(() -> {
                handle.setAutoCommit(false);
                return handle.createStatement().execute("insert");
            });
            Await.until(
                    "the user is done or waits",
                    () -> user.isDone() || user.thread.getState() == Thread.State.TIMED_WAITING);
            givingBack.release();
            closer.get();
            user.get();
            handle.commit();

            assertThat(db.committed()).contains("insert");
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    private static Borrower<Boolean> closeInBackground(AutoCloseable closeable) {
        return inBackground(() -> {
            closeable.close();
            return true;
        });
    }
}

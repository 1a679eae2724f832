package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import org.junit.jupiter.api.Test;

class LongHoldTest extends PoolFixture {
    @Test
    void aLongHoldIsReportedOnceAndSoIsItsEnd() throws Exception {
        pool.setSuspectTimeout(ofSeconds(10));
        pool.setTraceBorrows(true);
        startSingle();
        try (Connection connection = pool.getConnection()) {
            run(ofSeconds(60), ofSeconds(1));
            execute(connection, "select 1");
            assertThat(pool.holders())
                    .singleElement()
                    .matches(loan ->
                            loan.held().equals(ofSeconds(60)) && loan.where().contains("LongHoldTest"));
        }
        log.await("has come back");
        assertThat(log.messages("is still out")).hasSize(1);
        assertThat(log.everything()).contains("borrowed here", "aLongHoldIsReportedOnceAndSoIsItsEnd");
        assertThat(db.closed()).isZero();
    }

    @Test
    void reclaimingCancelsNeverReusesAndTellsTheFormerHolder() throws Exception {
        pool.setAbandonTimeout(ofSeconds(2));
        StubConnection physical = startSingle();
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        execute(connection, "insert unfinished");
        Gate running = physical.hang("Statement.execute");
        Borrower<Boolean> query =
                inBackground(() -> connection.createStatement().execute("select pg_sleep(60)"));
        running.awaitArrivals(1);

        advanceUntil(ofMillis(200), ofSeconds(3), () -> db.opened() == 2);

        assertThat(physical.calls()).containsSubsequence("Statement.cancel", "Connection.abort");
        running.release();
        assertThat(query.failure()).isInstanceOf(SQLException.class);
        assertThatThrownBy(connection::commit).hasMessageContaining("abandonTimeout");
        connection.close();
        assertThat(db.committed()).isEmpty();
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.ABANDONED, 1L));
    }

    @Test
    void reclaimingWaitsUntilThePoolIsFullEnough() throws Exception {
        pool.setAbandonTimeout(ofSeconds(2));
        pool.setAbandonWhenPercentFull(50);
        startFull(4);
        Connection old = pool.getConnection();
        run(ofSeconds(10), ofMillis(500));
        assertThat(old.isClosed()).isFalse();

        try (Connection young = pool.getConnection()) {
            advanceUntil(ofMillis(200), ofSeconds(1), old::isClosed);
            assertThat(young.isClosed()).isFalse();
        }
    }

    @Test
    void activityCanPostponeIt() throws Exception {
        pool.setAbandonTimeout(ofSeconds(2));
        pool.setActivityResetsHold(true);
        Connection connection = pool.getConnection();
        for (int i = 0; i < 10; i++) {
            advance(ofSeconds(1));
            execute(connection, "select 1");
        }
        advanceUntil(ofMillis(200), ofSeconds(3), connection::isClosed);
    }

    @Test
    void transactionControlInSqlDoesNotHideAnIdleTransaction() throws Exception {
        assertTakenBackAsIdleInTransaction(connection -> execute(connection, "savepoint a"));
    }

    @Test
    void onPostgresSettingASchemaBeginsATransactionThatCanBeLeftIdle() throws Exception {
        assertTakenBackAsIdleInTransaction(connection -> connection.setSchema("other"));
    }

    private void assertTakenBackAsIdleInTransaction(Use begin) throws Exception {
        pool.setIdleInTransactionTimeout(ofSeconds(1));
        startSinglePosingAs("PostgreSQL");
        loan(connection -> {
            connection.setAutoCommit(false);
            begin.accept(connection);

            run(ofSeconds(2), ofSeconds(1));

            assertThat(connection.isClosed()).isTrue();
        });
    }
}

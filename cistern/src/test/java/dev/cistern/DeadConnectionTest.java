package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLFeatureNotSupportedException;
import java.sql.SQLTimeoutException;
import java.sql.SQLTransientConnectionException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Checks, errors and clean-ups that go wrong. */
class DeadConnectionTest extends PoolFixture {
    @Test
    void onlyARoundTripCountsAsProofOfLife() throws Exception {
        StubConnection physical = startSingle();
        for (int i = 0; i < 5; i++) {
            advance(ofMillis(400));
            try (Connection connection = pool.getConnection()) {
                execute(connection, "select 1");
            }
        }
        assertThat(physical.calls()).doesNotContain("Connection.isValid");

        for (int i = 0; i < 2; i++) {
            advance(ofMillis(400));
            pool.getConnection().close();
        }
        assertThat(physical.callDetails())
                .filteredOn(call -> call.name().equals("Connection.isValid"))
                .singleElement()
                .matches(call -> call.thread().getName().contains("-worker-"));
    }

    @Test
    void aCheckLeavesTheNetworkTimeoutAsItWas() throws Exception {
        StubConnection physical = startSingle();
        List<Integer> during = new ArrayList<>();
        advance(ofSeconds(1));
        pool.getConnection().close();
        physical.callDetails().stream()
                .filter(call -> call.name().equals("Connection.setNetworkTimeout"))
                .forEach(call -> during.add((Integer) call.arguments().get(1)));
        assertThat(during).containsExactly(3000, 0);
    }

    @Test
    void connectionsKilledWhileIdleAreNeverLent() throws Exception {
        startFull(10);
        db.connections().forEach(StubConnection::kill);
        advance(ofSeconds(1));
        for (int i = 0; i < 20; i++) {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "select 1");
            }
        }
        awaitStats("all are replaced", stats -> stats.closed(CloseCause.FAILED_CHECK) == 10 && stats.idle() == 10);
    }

    @Test
    void oneFatalErrorHasAllOthersCheckedHoweverFreshTheyAre() throws Exception {
        startFull(10);
        db.connections().forEach(StubConnection::kill);
        int errors = 0;
        for (int i = 0; i < 20; i++) {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "select 1");
            } catch (SQLException e) {
                errors++;
            }
        }
        assertThat(errors).isEqualTo(1);
    }

    @Test
    void hungChecksKeepTheDeadlineRunInParallelAndAreWrittenOff() throws Exception {
        db.fail("Connection.setNetworkTimeout", SQLFeatureNotSupportedException::new);
        startFull(20);
        pool.setAcquireTimeout(ofSeconds(1));
        List<Gate> gates = db.connections().stream()
                .map(old -> old.hang("Connection.isValid"))
                .toList();
        advance(ofSeconds(1));

        Borrower<Connection> waiter = queueBorrower();
        run(ofSeconds(1), ofMillis(250));
        assertThat(reasonOf(waiter.failure())).isEqualTo(FailureReason.CONNECT_HUNG);
        assertThat(gates).allMatch(gate -> gate.arrivals() == 1);

        advanceUntil(ofMillis(500), ofSeconds(6), () -> pool.stats().idle() == 20 && db.opened() == 40);
        assertThat(pool.stats().hung()).isEqualTo(20);
        closeAll(borrow(20));

        gates.forEach(Gate::release);
        awaitStats("the hung threads are gone", stats -> stats.hung() == 0);
    }

    @Test
    void aSlowCheckHasAFreshConnectionOpenedBesideIt() throws Exception {
        pool.resize(1, 2);
        pool.start();
        db.connections().get(0).hang("Connection.isValid");
        advance(ofSeconds(1));
        Borrower<Connection> waiter = queueBorrower();
        advance(ofMillis(250));
        assertThat(db.behind(waiter.get()).id()).isEqualTo(2);
    }

    @ParameterizedTest
    @ValueSource(strings = {"Connection.close", "Connection.rollback", "Connection.abort"})
    void hungCleanUpsStopNeitherBorrowersNorTimers(String call) throws Exception {
        startFull(5);
        List<Gate> gates = db.connections().stream().map(old -> old.hang(call)).toList();
        pool.setAbandonTimeout(ofSeconds(1));
        List<Connection> held = borrow(5);
        for (Connection connection : held) {
            connection.setAutoCommit(false);
            execute(connection, "insert");
            if (call.endsWith("abort")) {
                connection.abort(Runnable::run);
            }
        }

        advanceUntil(
                ofMillis(500),
                ofSeconds(7),
                () -> db.opened() == 10 && pool.stats().idle() == 5);

        assertThat(gates).allMatch(gate -> gate.arrivals() > 0);
        assertThat(db.connections().subList(0, 5))
                .allSatisfy(old -> assertThat(old.callDetails())
                        .filteredOn(made -> made.name().matches("Connection.(close|abort|rollback)"))
                        .allMatch(made -> made.thread().getName().contains("-worker-"))
                        .anyMatch(made -> made.name().equals("Connection.abort")));
        gates.forEach(Gate::release);
        awaitStats("the hung threads are gone", stats -> stats.hung() == 0);
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aRollbackThatHangsOnReturnIsAbortedAndReplaced() throws Exception {
        StubConnection physical = startSingle();
        Connection connection = pool.getConnection();
        connection.setAutoCommit(false);
        execute(connection, "insert");
        Gate stuck = physical.hang("Connection.rollback");
        Borrower<Boolean> closer = inBackground(() -> {
            connection.close();
            return true;
        });
        stuck.awaitArrivals(1);

        Borrower<Connection> next = queueBorrower();
        advanceUntil(ofMillis(250), ofSeconds(4), next::isDone);
        assertThat(physical.calls()).contains("Connection.abort");

        stuck.release();
        closer.get();
        assertThat(pool.stats().inUse()).isEqualTo(1);
        assertThat(db.committed()).isEmpty();
    }

    static Stream<Arguments> errors() {
        SQLException behindNext = new SQLException("batch failed", "23505");
        behindNext.setNextException(new SQLException("gone", "57P01"));
        SQLException circular = new SQLException("deadlock", "40P01");
        circular.setNextException(circular);
        return Stream.of(
                Arguments.of(new SQLTimeoutException("slow", "57014"), ErrorVerdict.ORDINARY),
                Arguments.of(new SQLException("no wait", "55P03"), ErrorVerdict.ORDINARY),
                Arguments.of(new SQLFeatureNotSupportedException("no", "0A000"), ErrorVerdict.ORDINARY),
                Arguments.of(new SQLTransientConnectionException("a user's signal", "45000"), ErrorVerdict.ORDINARY),
                Arguments.of(circular, ErrorVerdict.ORDINARY),
                Arguments.of(new SQLException("no state", new IOException("reset")), ErrorVerdict.DOUBTFUL),
                Arguments.of(new IllegalStateException("a bug in the driver"), ErrorVerdict.DOUBTFUL),
                Arguments.of(new SQLException("link", "08006"), ErrorVerdict.FATAL),
                Arguments.of(
                        new SQLException("wrapped", "HY000", new SQLException("link", "08S01")), ErrorVerdict.FATAL),
                Arguments.of(behindNext, ErrorVerdict.FATAL));
    }

    @ParameterizedTest
    @MethodSource("errors")
    void anErrorArrivesIntactAndDecidesTheConnectionsFate(Exception error, ErrorVerdict expected) throws Exception {
        assertThat(fateAfter(error)).isEqualTo(expected);
    }

    @Test
    void theUserCanRuleAnErrorFatal() throws Exception {
        pool.setErrorClassifier((error, suggested) -> error.getErrorCode() == 7 ? ErrorVerdict.FATAL : suggested);
        assertThat(fateAfter(new SQLException("ours", "45000", 7))).isEqualTo(ErrorVerdict.FATAL);
    }

    @Test
    void theUserCanRuleAnErrorHarmless() throws Exception {
        pool.setErrorClassifier((error, suggested) -> ErrorVerdict.ORDINARY);
        assertThat(fateAfter(new SQLException("link", "08006"))).isEqualTo(ErrorVerdict.ORDINARY);
    }

    @Test
    void aBorrowerWhoSkipsCloseAfterAFatalErrorCostsNoCapacity() throws Exception {
        StubConnection physical = startSingle();
        Connection connection = pool.getConnection();
        physical.kill();
        assertThatThrownBy(() -> execute(connection, "select 1")).isInstanceOf(SQLException.class);

        assertThat(connection.isClosed()).isTrue();
        assertThatThrownBy(connection::commit).hasMessageContaining("fatal error");
        pool.getConnection().close();
    }

    @Test
    void noDefaultLimitsAQuerysTime() throws Exception {
        StubConnection physical = startSingle();
        Gate slow = physical.hang("Statement.execute");
        Borrower<Boolean> query = inBackground(() -> {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "select pg_sleep(3600)");
                return connection.getNetworkTimeout() == 0 && !connection.isClosed();
            }
        });
        slow.awaitArrivals(1);
        run(ofHours(1), ofMinutes(5));
        assertThat(physical.calls())
                .doesNotContain("Statement.cancel", "Connection.abort", "Statement.setQueryTimeout");
        slow.release();
        assertThat(query.get()).isTrue();
    }

    @Test
    void readOnlyErrorsFromAnUnknownDatabaseReplaceConnectionsAtALimitedRate() throws Exception {
        startFull(2);
        db.fail("Statement.execute", () -> new SQLException("read-only", "25006"));
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(true);
            assertThatThrownBy(() -> execute(connection, "insert")).isInstanceOf(SQLException.class);
        }
        assertThat(pool.stats().closedTotal())
                .as("a borrower who asked for read-only")
                .isZero();

        for (int i = 0; i < 10; i++) {
            try (Connection connection = pool.getConnection()) {
                assertThatThrownBy(() -> execute(connection, "insert")).hasMessage("read-only");
            }
        }
        awaitWorkers();
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.DEMOTED, 2L));
    }

    private ErrorVerdict fateAfter(Exception error) throws Exception {
        StubConnection physical = startSingle();
        physical.fail("Statement.execute", () -> error).once();
        try (Connection connection = pool.getConnection()) {
            assertThatThrownBy(() -> execute(connection, "select 1")).isSameAs(error);
        }
        try (Connection next = pool.getConnection()) {
            if (db.behind(next).id() != physical.id()) {
                return ErrorVerdict.FATAL;
            }
        }
        return physical.calls().contains("Connection.isValid") ? ErrorVerdict.DOUBTFUL : ErrorVerdict.ORDINARY;
    }
}

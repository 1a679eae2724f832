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
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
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
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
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

    @Test
    void aCheckIsAbortedAtItsDeadlineAndKeepsItsPlaceForTwoSecondsMore() throws Exception {
        StubConnection physical = startSingle();
        Gate checking = physical.hang("Connection.isValid");
        advance(ofSeconds(1));
        Borrower<Connection> waiter = queueBorrower();
        checking.awaitArrivals(1);

        assertAbortedAtTheValidationTimeout(physical);
        run(ofSeconds(1), ofSeconds(1));
        assertWrittenOffInASecond();

        waiter.get().close();
        checking.release();
        awaitStats("the thread is back", stats -> stats.hung() == 0);
        assertThat(closedSoFar()).containsExactly(entry(CloseCause.FAILED_CHECK, 1L));
    }

    @Test
    void aCloseIsAbortedAtItsDeadlineAndKeepsItsPlaceForASecondMore() throws Exception {
        StubConnection physical = startSingle();
        Gate closing = physical.hang("Connection.close");
        pool.purge();
        closing.awaitArrivals(1);

        assertAbortedAtTheValidationTimeout(physical);
        assertWrittenOffInASecond();
    }

    @Test
    void aFailedCloseIsLoggedAndFollowedByAnAbort() throws Exception {
        StubConnection physical = startSingle();
        physical.fail("Connection.close", () -> new SQLException("will not close"));

        pool.purge();

        Await.until("it is logged", () -> log.everything().contains("will not close"));
        assertThat(physical.isClosed()).isTrue();
    }

    @Test
    void theErrorOfAFailedCheckIsLogged() throws Exception {
        startSingle().fail("Connection.isValid", () -> new SQLException("no pulse"));
        advance(ofSeconds(1));

        pool.getConnection().close();

        Await.until("it is logged", () -> log.everything().contains("no pulse"));
    }

    @ParameterizedTest
    @CsvSource({"false, 3000", "true, 3000", "true, 100"})
    void aCheckThatFailsOrStallsHasTheOthersCheckedHoweverFreshTheyAre(boolean stalls, int timeoutMillis)
            throws Exception {
        pool.setValidationTimeout(ofMillis(timeoutMillis));
        pool.setValidateOnReturn(true);
        startFull(3);
        StubConnection failing;
        try (Connection connection = pool.getConnection()) {
            failing = db.behind(connection);
            if (stalls) {
                failing.hang("Connection.isValid");
            } else {
                failing.kill();
            }
        }

        run(ofMillis(250), ofMillis(250));

        assertThat(db.connections().subList(0, 3))
                .allSatisfy(physical -> assertThat(physical.calls()).containsOnlyOnce("Connection.isValid"));
    }

    @Test
    void aWaiterWhoseCheckIsPromptCostsNeitherASecondCheckNorAConnect() throws Exception {
        startFull(2);
        pool.setMaxSize(3);
        pool.setSuspectTimeout(ofSeconds(1)); // Has the keeper look every 100 ms.
        Gate checking = db.hang("Connection.isValid");
        advance(ofSeconds(1));
        Borrower<Connection> waiter = queueBorrower();

        run(ofMillis(249), ofMillis(249));

        assertThat(checking.arrivals()).isEqualTo(1);
        assertThat(db.connectAttempts()).isEqualTo(2);
        checking.release();
        waiter.get().close();
    }

    @Test
    void atMost32AreCheckedAtOnceAndTheRestFollow() throws Exception {
        startFull(34);
        pool.setMaxSize(40);
        Gate checking = db.hang("Connection.isValid");
        advance(ofSeconds(1));
        var borrowers =
                IntStream.range(0, 34).mapToObj(i -> pool.getConnectionAsync()).toList();
        awaitWorkers();

        assertThat(checking.arrivals()).isEqualTo(32);
        assertThat(db.connectAttempts()).isEqualTo(34);
        checking.release();
        for (var borrower : borrowers) {
            borrower.get().close();
        }
    }

    @Test
    void aClassifierThatThrowsIsLoggedAndThePoolsVerdictStands() throws Exception {
        pool.setErrorClassifier((error, suggested) -> {
            throw new IllegalStateException("a bug");
        });

        assertThat(fateAfter(new SQLException("link", "08006"))).isEqualTo(ErrorVerdict.FATAL);
        log.await("the error classifier failed");
    }

    @ParameterizedTest
    @CsvSource({"08006, true", "55000, false"})
    void aRollbackThatFailsOnReturnCastsDoubtOnTheOthersOnlyIfItIsFatal(String state, boolean doubted)
            throws Exception {
        startFull(2);
        pool.setMinSize(0);
        List<Connection> held = borrow(2);
        StubConnection other = db.behind(held.get(1));
        db.behind(held.get(0)).fail("Connection.rollback", () -> new SQLException("no", state));
        beginWork(held.get(0));
        closeAll(held);

        closeAll(borrow(2));

        assertThat(other.calls().contains("Connection.isValid")).isEqualTo(doubted);
    }

    @Test
    void whereAbortDoesNothingAStuckReturnIsClosedOnceItEnds() throws Exception {
        StubConnection physical = startSingle();
        physical.answer("Connection.abort", null);
        Gate stuck = physical.hang("Connection.rollback");
        inBackground(() -> {
            loan(PoolFixture::beginWork);
            return true;
        });
        stuck.awaitArrivals(1);
        Borrower<Connection> next = queueBorrower();
        advanceUntil(ofSeconds(1), ofSeconds(8), next::isDone);
        assertThat(physical.isClosed()).isFalse();

        stuck.release();

        Await.until("it is closed", physical::isClosed);
        assertThat(db.committed()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void onceTheLimitOfHungCallsIsReachedTheNextKeepTheirPlaces(boolean connectsHang) throws Exception {
        startFull(24);
        db.hang("Connection.close");
        for (int round = 1; round <= 2; round++) {
            pool.purge();
            if (round == 2 && connectsHang) {
                db.hang("connect");
            }
            run(ofSeconds(6), ofSeconds(3));
        }
        assertThat(pool.stats().hung()).isEqualTo(48);

        pool.purge();
        run(ofSeconds(12), ofSeconds(3));

        PoolStats stats = pool.stats();
        assertThat(stats.hung()).isEqualTo(48);
        assertThat(connectsHang ? stats.opening() : stats.closing()).isPositive();
    }

    @Test
    void checksAfterAFailureKeepToTheLimitAndReachEveryConnection() throws Exception {
        pool.setValidateOnReturn(true);
        startFull(35);
        Connection connection = pool.getConnection();
        StubConnection failing = db.behind(connection);
        List<Gate> others = db.connections().stream()
                .filter(physical -> physical.id() != failing.id())
                .map(physical -> physical.hang("Connection.isValid"))
                .toList();
        failing.kill();

        connection.close();
        awaitWorkers();

        assertThat(others).filteredOn(gate -> gate.arrivals() == 1).hasSize(32);
        others.forEach(Gate::release);
        Await.until(
                "all are checked",
                () -> db.connections().subList(0, 35).stream()
                        .allMatch(physical -> physical.calls().contains("Connection.isValid")));
    }

    private void assertAbortedAtTheValidationTimeout(StubConnection physical) {
        run(ofMillis(2999), ofMillis(2999));
        assertThat(physical.calls()).doesNotContain("Connection.abort");
        run(ofMillis(1), ofMillis(1));
        assertThat(physical.calls()).contains("Connection.abort");
    }

    private void assertWrittenOffInASecond() {
        run(ofMillis(999), ofMillis(999));
        assertThat(pool.stats()).extracting(PoolStats::closing, PoolStats::hung).containsExactly(1, 0);
        advance(ofMillis(1));
        assertThat(pool.stats()).extracting(PoolStats::closing, PoolStats::hung).containsExactly(0, 1);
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

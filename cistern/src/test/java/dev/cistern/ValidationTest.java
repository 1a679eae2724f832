package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A check of the user's own that is itself at fault is reported, and is not taken for a run of dead connections. */
class ValidationTest extends PoolFixture {
    @ParameterizedTest
    @ValueSource(strings = {"jdbc:h2:mem:validation", "jdbc:sqlite::memory:"})
    void aQueryThatCanNeverWorkFailsTheStart(String url) {
        pool.setUrl(url);
        pool.setValidationQuery("select 1 from missing");

        assertMisconfigured("validationQuery", "missing");
    }

    @Test
    void soItDoesOnADriverWhoseErrorsHaveNoState() {
        db.fail("Statement.execute", () -> new SQLException("cannot parse"));
        pool.setValidationQuery("selekt");

        assertMisconfigured("validationQuery", "cannot parse");
    }

    @Test
    void aValidatorThatCrashesFailsTheStart() {
        pool.setValidator((connection, occasion) -> ((Comparable<?>) connection).equals(occasion));

        assertMisconfigured("validator", "ClassCastException");
    }

    @Test
    void aValidatorThatLeavesAutoCommitOffFailsTheStartAndCommitsNothing() {
        pool.setValidator((connection, occasion) -> {
            beginWork(connection);
            return true;
        });

        assertMisconfigured("validator", "auto-commit");
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aValidatorThatSaysNoMayChangeItsMindAndIsOnlyLogged() throws SQLException {
        pool.setValidator((connection, occasion) -> false);

        startSingle();

        assertThat(log.await("refused a new connection")).contains("validator");
    }

    @Test
    void anErrorThatMayPassDoesNotFailTheStart() throws SQLException {
        db.fail("Statement.execute", () -> new SQLException("deadlock", "40001"))
                .once();
        pool.setValidationQuery("select 1");

        startSingle();

        assertThat(log.await("failed on a new connection")).contains("validationQuery");
    }

    @Test
    void aQueryThatBreaksLaterIsLoggedOnceAndBorrowersAreStillServed() throws Exception {
        pool.setValidationQuery("select 1 from heartbeat");
        startSingle();
        db.fail("Statement.execute", () -> new SQLException("no table heartbeat", "42P01"));

        for (int i = 0; i < 3; i++) {
            advance(Duration.ofSeconds(2));
            loan(connection -> {});
        }

        assertThat(closedSoFar()).containsEntry(CloseCause.FAILED_CHECK, 3L);
        awaitWorkers();
        assertThat(log.messages("validationQuery")).hasSize(1);
    }

    @Test
    void aDeadConnectionIsNotBlamedOnTheQuery() throws Exception {
        pool.setValidationQuery("select 1");
        startSingle().kill();

        advance(Duration.ofSeconds(2));
        loan(connection -> {});

        assertThat(closedSoFar()).containsEntry(CloseCause.FAILED_CHECK, 1L);
        awaitWorkers();
        assertThat(log.messages("validationQuery")).isEmpty();
    }

    private void assertMisconfigured(String setting, String cause) {
        Throwable refusal = catchThrowable(pool::start);
        assertThat(reasonOf(refusal)).isEqualTo(FailureReason.MISCONFIGURED);
        assertThat(refusal.getMessage()).contains("Setting " + setting + " ").containsIgnoringCase(cause);
    }
}

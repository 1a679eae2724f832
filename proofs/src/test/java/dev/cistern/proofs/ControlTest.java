package dev.cistern.proofs;

import static dev.cistern.proofs.Explorer.explore;
import static dev.cistern.proofs.Stage.poolOf;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.pool.FailureReason;
import dev.cistern.proofs.Stage.Loan;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** What an operator does to a pool, against what its borrowers do. */
class ControlTest {
    @Test
    void thePoolShrinks() throws Exception {
        explore(poolOf(2), stage -> {
            Loan held = stage.borrow();
            stage.borrow().close();
            stage.start("operator", () -> stage.pool.resize(0, 1));
            stage.start("returner", held::close);
            stage.start("borrower", stage::use);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void thePoolGrows() throws Exception {
        explore(poolOf(1), stage -> {
            stage.borrow();
            stage.start("operator", () -> {
                stage.ledger.allow(2);
                stage.pool.resize(0, 2);
            });
            stage.start("first", stage::borrow);
            stage.start("second", stage::borrow);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aPurgeMeetsALoanInUse() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("operator", stage.pool::purge);
            stage.start("holder", () -> {
                held.execute();
                held.close();
            });
            stage.race();
            stage.check(stage.ledger.isClosed(held.session), "a purged connection stays open");
        });
    }

    @Test
    void thePoolPausesAndResumes() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("operator", () -> {
                stage.pool.pause();
                stage.pool.resume();
            });
            stage.start("returner", held::close);
            stage.start("borrower", stage::borrow);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void thePoolClosesAndWaitsForItsLoans() throws Exception {
        explore(poolOf(2).with(PoolSettings.CLOSE_TIMEOUT, Duration.ofSeconds(5)), stage -> {
            Loan held = stage.borrow();
            stage.start("operator", stage.pool::close);
            stage.start("returner", held::close);
            stage.start("borrower", stage::use).mayBeRefused(FailureReason.CLOSED);
            stage.race();
        });
    }

    @Test
    void thePoolClosesAndTakesItsLoansBack() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            // From here on the pool itself may cancel and roll back.
            stage.ledger.returning(held.session, held.name);
            stage.start("operator", stage.pool::close);
            stage.start("holder", () -> {
                held.unlessEnded(held::execute);
                held.close();
            });
            stage.start("borrower", stage.pool::getConnection).mayBeRefused(FailureReason.CLOSED);
            stage.race();
        });
    }
}

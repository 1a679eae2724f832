package dev.cistern.proofs;

import static dev.cistern.proofs.Explorer.explore;
import static dev.cistern.proofs.Stage.poolOf;

import dev.cistern.internal.config.PoolSettings;
import dev.cistern.proofs.Stage.Loan;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** No connection is lent twice, no slot is lost, and the cap holds. */
class LendingTest {
    @Test
    void threeBorrowersFillAPoolOfTwo() throws Exception {
        explore(poolOf(2), stage -> {
            stage.pool.start();
            stage.start("first", stage::use);
            stage.start("second", stage::borrow);
            stage.start("third", stage::use);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void twoBorrowersReachForOneIdleConnection() throws Exception {
        explore(poolOf(1), stage -> {
            stage.borrow().close();
            stage.start("first", stage::borrow);
            stage.start("second", stage::borrow);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void borrowersComeBackOnTheFastPath() throws Exception {
        explore(poolOf(1), stage -> {
            // Enough for the pool to count as busy, which opens the path that reads no clock.
            for (int i = 0; i < 34; i++) {
                stage.pool.getConnection().close();
            }
            Actor.Part twice = () -> {
                stage.borrow().close();
                stage.borrow();
            };
            stage.start("first", twice);
            stage.start("second", twice);
            stage.race();
            stage.pass(stage.pool.getTurnLength());
            stage.requireNoLostWakeUp();
            stage.pass(Duration.ofMillis(10));
        });
    }

    @Test
    void aConnectionExpiresAsItIsReturnedAndBorrowed() throws Exception {
        Duration lifetime = Duration.ofMillis(400);
        explore(poolOf(1).with(PoolSettings.MAX_LIFETIME, lifetime), stage -> {
            Loan held = stage.borrow();
            stage.rest();
            stage.clock.advance(lifetime);
            stage.start("returner", held::close);
            stage.start("borrower", stage::use);
            stage.raceWithoutLostWakeUp();
            stage.check(stage.ledger.isClosed(held.session), "an expired connection stays open");
        });
    }

    @Test
    void aConnectionIdlesOutAsItIsBorrowed() throws Exception {
        Duration idleTimeout = Duration.ofMillis(400);
        explore(poolOf(1).with(PoolSettings.IDLE_TIMEOUT, idleTimeout), stage -> {
            stage.borrow().close();
            stage.rest();
            stage.clock.advance(idleTimeout.plusMillis(1));
            stage.start("borrower", stage::use);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void twoBorrowersWantAConnectionThatNeedsACheck() throws Exception {
        explore(poolOf(1), stage -> {
            stage.borrow().close();
            stage.pass(stage.pool.getValidationInterval().multipliedBy(2));
            stage.start("first", stage::use);
            stage.start("second", stage::use);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aLoanIsTakenBackAsItIsReturned() throws Exception {
        Duration limit = Duration.ofMillis(400);
        explore(poolOf(1).with(PoolSettings.ABANDON_TIMEOUT, limit), stage -> {
            Loan held = stage.borrow();
            stage.rest();
            stage.clock.advance(limit);
            stage.start("returner", held::close);
            stage.start("borrower", () -> {
                Loan next = stage.borrow();
                next.execute();
                stage.check(!next.connection.isClosed(), "a new loan is taken back for the last one's age");
            });
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void threeUsersShareOnePlace() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("returner", held::close);
            stage.start(
                    "ann",
                    () -> stage.took(stage.pool.getConnection("ann", "a")).close());
            stage.start(
                    "bob",
                    () -> stage.took(stage.pool.getConnection("bob", "b")).close());
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aConnectFailsWhileAConnectionIsReplaced() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.ledger.refuseNextConnect();
            stage.start("evicter", () -> {
                stage.pool.purge();
                held.close();
            });
            stage.start("borrower", stage::use);
            stage.race();
            stage.pass(Duration.ofMillis(100));
            stage.requireNoLostWakeUp();
        });
    }
}

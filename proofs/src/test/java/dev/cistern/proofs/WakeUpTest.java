package dev.cistern.proofs;

import static dev.cistern.proofs.Explorer.explore;
import static dev.cistern.proofs.Stage.poolOf;

import dev.cistern.pool.FailureReason;
import dev.cistern.proofs.Stage.Loan;
import java.sql.Connection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/**
 * Once no thread can go on, nobody waits while the pool has room. The clock stands still, so no timer helps. The one
 * exception is a thread that takes a connection again ahead of the queue: then one {@code turnLength} may pass.
 */
class WakeUpTest {
    @Test
    void aReturnMeetsAnArrivingBorrower() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("returner", held::close);
            stage.start("borrower", stage::borrow);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aReturnWithCleanUpMeetsAnArrivingBorrower() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            held.connection.createStatement();
            stage.start("returner", held::close);
            stage.start("borrower", stage::borrow);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void twoReturnsMeetTwoWaiters() throws Exception {
        explore(poolOf(2), stage -> {
            Loan one = stage.borrow();
            Loan other = stage.borrow();
            stage.queue("first waiter", stage::borrow);
            stage.queue("second waiter", stage::borrow);
            stage.start("first returner", one::close);
            stage.start("second returner", other::close);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aHandOverMeetsAReturnThatWakesTheSameWaiter() throws Exception {
        explore(poolOf(2), stage -> {
            Loan old = stage.borrow();
            Loan passedOn = stage.borrow();
            List<Loan> inItsTurn = new ArrayList<>();
            stage.queue("first waiter", () -> inItsTurn.add(stage.borrow()));
            stage.queue("second waiter", stage::borrow);
            stage.queue("third waiter", stage::borrow);
            stage.pass(stage.pool.getTurnLength());
            passedOn.close();
            stage.rest();
            stage.start("hands over", old::close);
            stage.start("leaves idle", inItsTurn.get(0)::close);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aWaiterLosesAConnectionToAPasserBy() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.queue("waiter", stage::borrow);
            stage.start("returner", held::close);
            stage.start("passer-by", () -> stage.borrow().close());
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aWaiterIsServedWithinATurnOfTheLastRetake() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.queue("waiter", stage::borrow);
            stage.start("retaker", () -> {
                held.close();
                stage.borrow().close();
                stage.borrow().close();
            });
            stage.race();
            stage.pass(stage.pool.getTurnLength());
            stage.requireNoLostWakeUp();
        });
    }

    @Test
    void aHandOverMeetsATimeout() throws Exception {
        Duration timeout = Duration.ofMillis(5);
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.queue("impatient", () -> stage.took(stage.pool.getConnection(timeout)))
                    .mayBeRefused(FailureReason.EXHAUSTED);
            stage.queue("patient", stage::borrow);
            stage.start("time", () -> stage.clock.advance(timeout));
            stage.start("returner", held::close);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aReturnMeetsAnInterrupt() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            Actor first = stage.queue("interrupted", stage::borrow).mayBeRefused(FailureReason.INTERRUPTED);
            stage.queue("patient", stage::borrow);
            stage.start("interrupter", first::interrupt);
            stage.start("returner", held::close);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aReturnMeetsTheCancelOfAnAsynchronousBorrow() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            CompletableFuture<Connection> future = stage.pool.getConnectionAsync();
            stage.queue("patient", stage::borrow);
            stage.start("canceller", () -> {
                if (!future.cancel(false)) {
                    stage.took(future.get());
                }
            });
            stage.start("returner", held::close);
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aReturnMeetsTheTimeoutOfAnAsynchronousBorrow() throws Exception {
        explore(poolOf(1), stage -> {
            Duration timeout = Duration.ofMillis(5);
            Loan held = stage.borrow();
            stage.pool.setAcquireTimeout(timeout);
            stage.rest();
            stage.start("borrower", () -> {
                CompletableFuture<Connection> future = stage.pool.getConnectionAsync();
                stage.clock.advance(timeout);
                Connection connection = future.exceptionally(timedOut -> null).get();
                if (connection != null) {
                    stage.took(connection);
                }
            });
            stage.start("returner", held::close);
            stage.raceWithoutLostWakeUp();
        });
    }
}

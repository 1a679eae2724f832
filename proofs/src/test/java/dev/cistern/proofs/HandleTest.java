package dev.cistern.proofs;

import static dev.cistern.proofs.Explorer.explore;
import static dev.cistern.proofs.Stage.poolOf;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.proofs.Stage.Loan;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** A closed handle never works on the next borrower's connection, and no connection is lent while a call runs on it. */
class HandleTest {
    @Test
    void aCloseMeetsAnExecute() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("user", () -> held.unlessEnded(held::execute));
            closeAndBorrowAgain(stage, held);
        });
    }

    /** The thread that borrowed ends its calls in another way than the rest. */
    @Test
    void aCloseMeetsTheBorrowersOwnExecutes() throws Exception {
        explore(poolOf(1), stage -> {
            CompletableFuture<Loan> borrowed = new CompletableFuture<>();
            stage.start("borrower", () -> {
                Loan held = stage.borrow();
                borrowed.complete(held);
                held.unlessEnded(held::execute);
                held.unlessEnded(held::execute);
            });
            stage.start("closer", () -> {
                borrowed.join().close();
                stage.borrow().execute();
            });
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void theBorrowersCallsEndTogetherWithAnotherThreads() throws Exception {
        explore(poolOf(1), stage -> {
            CompletableFuture<Loan> borrowed = new CompletableFuture<>();
            CompletableFuture<Boolean> cancelled = new CompletableFuture<>();
            stage.start("borrower", () -> {
                Loan held = stage.borrow();
                Statement statement = held.connection.createStatement();
                borrowed.complete(held);
                cancelOften(held, statement);
                cancelled.join();
                held.close();
                stage.check(stage.borrow().session == held.session, "a call that has ended is still counted");
            });
            stage.start("canceller", () -> {
                Loan held = borrowed.join();
                cancelOften(held, held.connection.createStatement());
                cancelled.complete(true);
            });
            stage.raceWithoutLostWakeUp();
        });
    }

    @Test
    void aCloseMeetsAnExecuteOfACachedStatement() throws Exception {
        explore(poolOf(1).with(JdbcSettings.STATEMENT_CACHE_SIZE, 2), stage -> {
            Loan held = stage.borrow();
            stage.start("user", () -> held.unlessEnded(held::execute));
            closeAndBorrowAgain(stage, held);
        });
    }

    @Test
    void aCloseMeetsATransaction() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start(
                    "user",
                    () -> held.unlessEnded(() -> {
                        held.call(() -> held.connection.setAutoCommit(false));
                        held.execute();
                        held.call(held.connection::commit);
                    }));
            closeAndBorrowAgain(stage, held);
        });
    }

    @Test
    void aCloseMeetsACancel() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            Statement statement = held.connection.createStatement();
            stage.start("canceller", () -> held.unlessEnded(() -> held.call(statement::cancel)));
            closeAndBorrowAgain(stage, held);
        });
    }

    @Test
    void twoThreadsCloseOneHandle() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            stage.start("other closer", held::close);
            closeAndBorrowAgain(stage, held);
        });
    }

    @Test
    void twoThreadsCloseOneHandleThatNeedsACleanUp() throws Exception {
        explore(poolOf(1), stage -> {
            Loan held = stage.borrow();
            held.connection.createStatement();
            stage.start("other closer", held::close);
            closeAndBorrowAgain(stage, held);
        });
    }

    /** A cancel is the shortest call, so many of the schedule's switches fall where one ends. */
    private static void cancelOften(Loan held, Statement statement) throws SQLException {
        for (int i = 0; i < 10; i++) {
            held.call(statement::cancel);
        }
    }

    private static void closeAndBorrowAgain(Stage stage, Loan held) {
        stage.start("closer", () -> {
            held.close();
            Loan next = stage.borrow();
            held.unlessEnded(held::execute);
            next.execute();
            stage.check(held.connection.isClosed(), "a closed handle has come back to life");
            stage.check(!next.connection.isClosed(), "the next loan was ended by the last one's handle");
        });
        stage.raceWithoutLostWakeUp();
    }
}

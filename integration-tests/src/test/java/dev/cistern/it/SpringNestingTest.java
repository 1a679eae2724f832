package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.BorrowFailure;
import dev.cistern.CisternDataSource;
import dev.cistern.pool.FailureReason;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.jdbc.datasource.DataSourceUtils;
import org.springframework.transaction.CannotCreateTransactionException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code REQUIRES_NEW} on a pool that is too small for it. No borrower's timeout comes within the test. */
class SpringNestingTest {
    private final CisternDataSource pool = new CisternDataSource();
    private final TransactionTemplate requiresNew = new TransactionTemplate(new DataSourceTransactionManager(pool));

    SpringNestingTest() {
        pool.setUrl("jdbc:h2:mem:nesting");
        pool.setMaxSize(2);
        pool.setAcquireTimeout(Duration.ofHours(1));
        requiresNew.setPropagationBehavior(TransactionDefinition.PROPAGATION_REQUIRES_NEW);
    }

    @AfterEach
    void close() {
        pool.close();
    }

    @Test
    void oneOfTwoThreadsFailsEarlyAndTheOtherCommits() throws Exception {
        Phaser bothHold = new Phaser(2);
        List<CompletableFuture<String>> outcomes = Stream.generate(() -> start(() -> inTransaction(() -> {
                    bothHold.arriveAndAwaitAdvance();
                    inTransaction(() -> {});
                })))
                .limit(2)
                .toList();
        assertThat(outcomes.stream().map(CompletableFuture::join))
                .containsExactlyInAnyOrder("committed", FailureReason.DEADLOCK.name());
    }

    @Test
    void oneThreadThatNestsDeeperThanThePoolFailsEarly() {
        assertThat(start(() -> inTransaction(() -> inTransaction(() -> inTransaction(() -> {}))))
                        .join())
                .isEqualTo(FailureReason.DEADLOCK.name());
    }

    @Test
    void aConnectionOutsideTheTransactionsMayStillComeBack() {
        assertThat(start(() -> {
                            var handedOver = DataSourceUtils.getConnection(pool);
                            CompletableFuture.delayedExecutor(2, TimeUnit.SECONDS)
                                    .execute(() -> DataSourceUtils.releaseConnection(handedOver, null));
                            inTransaction(() -> inTransaction(() -> {}));
                        })
                        .join())
                .isEqualTo("committed");
    }

    private void inTransaction(Runnable body) {
        requiresNew.executeWithoutResult(status -> {
            new JdbcTemplate(pool).execute("select 1");
            body.run();
        });
    }

    private static CompletableFuture<String> start(Runnable request) {
        return CompletableFuture.supplyAsync(
                        () -> {
                            try {
                                request.run();
                                return "committed";
                            } catch (CannotCreateTransactionException e) {
                                return ((BorrowFailure) e.getCause()).reason().name();
                            }
                        },
                        task -> new Thread(task).start())
                .orTimeout(30, TimeUnit.SECONDS);
    }
}

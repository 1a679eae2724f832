package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.testkit.Await;
import java.sql.Connection;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class AsyncThreadsTest extends PoolFixture {
    @Test
    void blockedHandlersOfTimeoutsTakeBoundedThreadsAndHoldUpNoLoan() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        AtomicInteger told = new AtomicInteger();
        CompletableFuture<Void> unblocked = new CompletableFuture<>();
        try {
            for (int i = 0; i < 1000; i++) {
                var unused = pool.getConnectionAsync().whenComplete((connection, failure) -> {
                    told.incrementAndGet();
                    unblocked.join();
                });
            }
            advance(ofSeconds(30));
            for (int i = 0; i < 30; i++) {
                Await.until("the threads have blocked", () -> Activity.isQuiet("cistern-" + pool.getName() + "-async"));
                advance(ofMillis(50));
            }
            assertThat(Activity.threads("cistern-" + pool.getName() + "-async")).hasSize(132);

            CompletableFuture<Connection> served = pool.getConnectionAsync();
            held.close();
            served.get(30, TimeUnit.SECONDS).close();
        } finally {
            unblocked.complete(null);
        }
        Await.until("every borrower is told", () -> told.get() == 1000);
    }
}

package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.testkit.Await;
import dev.cistern.testkit.VirtualThreads;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLTransientConnectionException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class VirtualThreadTest extends PoolFixture {
    @BeforeEach
    void needsVirtualThreads() {
        assumeTrue(VirtualThreads.available(), "virtual threads need JDK 21 or later");
    }

    @Test
    void thousandsOfWaitersParkWhileAConnectHangsInsideAMonitor() throws Exception {
        Object monitor = new Object();
        CompletableFuture<Void> connected = new CompletableFuture<>();
        AtomicReference<String> connector = new AtomicReference<>();
        db.run("connect", () -> {
            connector.set(Thread.currentThread().toString());
            synchronized (monitor) {
                connected.join();
            }
        });
        CountDownLatch served = new CountDownLatch(2000);
        for (int i = 0; i < 2000; i++) {
            VirtualThreads.start(() -> {
                assertThatCode(() -> pool.getConnection().close()).doesNotThrowAnyException();
                served.countDown();
            });
        }
        awaitStats("all are queued", stats -> stats.waiting() == 2000);
        clock.awaitSleepers(2001);

        CountDownLatch bystander = new CountDownLatch(1);
        VirtualThreads.start(bystander::countDown);
        assertThat(bystander.await(20, TimeUnit.SECONDS))
                .as("the carriers are free")
                .isTrue();

        connected.complete(null);
        assertThat(served.await(20, TimeUnit.SECONDS)).isTrue();
        assertThat(connector.get()).startsWith("Thread[").contains("-worker-");
    }

    @Test
    void eachWaiterTimesOutAtItsOwnDeadline() throws Exception {
        startFull(1);
        try (Connection held = pool.getConnection()) {
            CompletableFuture<Throwable> patient = borrowWithin(Duration.ofSeconds(20));
            awaitStats("one is queued", stats -> stats.waiting() == 1);
            CompletableFuture<Throwable> hasty = borrowWithin(Duration.ofMillis(30));
            awaitStats("both are queued", stats -> stats.waiting() == 2);

            advance(Duration.ofMillis(29));
            assertThat(pool.stats().waiting()).isEqualTo(2);
            advance(Duration.ofMillis(1));
            assertThat(hasty.get(20, TimeUnit.SECONDS)).isInstanceOf(SQLTransientConnectionException.class);
            assertThat(patient).isNotDone();

            advance(Duration.ofMillis(19_970));
            assertThat(patient.get(20, TimeUnit.SECONDS)).isInstanceOf(SQLTransientConnectionException.class);
            assertThat(pool.stats().timeouts()).isEqualTo(2);
            assertThat(held.isClosed()).isFalse();
        }
    }

    private CompletableFuture<Throwable> borrowWithin(Duration timeout) {
        CompletableFuture<Throwable> failure = new CompletableFuture<>();
        VirtualThreads.start(() -> failure.complete(catchThrowable(() -> pool.getConnection(timeout))));
        return failure;
    }

    @Test
    void theThreadsOfPastBorrowsAreNotKept() throws Exception {
        db.recordCalls(false);
        startFull(2);
        List<WeakReference<Thread>> threads = new ArrayList<>();
        for (int i = 0; i < 10_000; i++) {
            Thread thread = VirtualThreads.start(
                    () -> assertThatCode(() -> pool.getConnection().close()).doesNotThrowAnyException());
            thread.join();
            threads.add(new WeakReference<>(thread));
        }
        assertThat(pool.stats().borrows()).isEqualTo(10_000);
        Await.until("at most each slot's last holder remains", () -> {
            System.gc();
            return threads.stream().filter(thread -> thread.get() != null).count() <= 3;
        });
    }
}

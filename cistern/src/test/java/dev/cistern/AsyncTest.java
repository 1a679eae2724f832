package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.FailureReason;
import dev.cistern.pool.WaiterReport;
import dev.cistern.testkit.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

class AsyncTest extends PoolFixture {
    @Test
    void aConnectionAtHandComesAlreadyCompleted() throws Exception {
        startSingle();
        CompletableFuture<Connection> future = pool.getConnectionAsync();
        assertThat(future).isCompleted();
        future.get().close();
    }

    @Test
    void asynchronousAndBlockingBorrowersShareOneQueue() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        CompletableFuture<Connection> first = pool.getConnectionAsync();
        Borrower<Connection> second = queueBorrower();
        CompletableFuture<Connection> third = pool.getConnectionAsync();
        assertThat(pool.waiters())
                .extracting(WaiterReport::borrower)
                .containsExactly("an asynchronous borrower", "thread 'borrower'", "an asynchronous borrower");

        held.close();
        first.get().close();
        assertThat(third).isNotDone();
        second.get().close();
        third.get().close();
    }

    @Test
    @Tag("slow")
    void tenThousandWaitersNeedNoThreadsAndContinueOnNeitherTheReturnerNorTheKeeper() throws Exception {
        db.recordCalls(false);
        startSingle();
        Connection held = pool.getConnection();
        Set<String> threads = ConcurrentHashMap.newKeySet();
        List<CompletableFuture<Void>> all = IntStream.range(0, 10_000)
                .mapToObj(i -> pool.getConnectionAsync().thenAccept(connection -> {
                    threads.add(Thread.currentThread().getName());
                    assertThatCode(connection::close).doesNotThrowAnyException();
                }))
                .toList();
        assertThat(Activity.threads("cistern-" + pool.getName() + "-")).hasSizeLessThan(5);

        held.close();

        CompletableFuture.allOf(all.toArray(CompletableFuture<?>[]::new)).get();
        assertThat(threads).hasSizeLessThanOrEqualTo(5).allMatch(name -> name.contains("-async-"));
    }

    @Test
    void aTimeoutFailsTheFutureWithTheUsualDiagnosis() throws Exception {
        startSingle();
        try (Connection held = pool.getConnection()) {
            CompletableFuture<String> outcome = pool.getConnectionAsync()
                    .handle((connection, failure) ->
                            reasonOf(failure) + " on " + Thread.currentThread().getName());
            advance(ofSeconds(30));
            Await.until("it has failed", outcome::isDone);
            assertThat(outcome.get()).startsWith("EXHAUSTED on ").contains("-async-");
            assertThat(held.isClosed()).isFalse();
        }
    }

    @Test
    void givingUpLeavesTheQueueAndLosesNoConnection() throws Exception {
        startSingle();
        for (int i = 0; i < 200; i++) {
            Connection held = pool.getConnection();
            CompletableFuture<Connection> future = pool.getConnectionAsync();
            if (i % 2 == 0) {
                future.completeExceptionally(new TimeoutException());
                assertThat(pool.stats().waiting()).isZero();
            }
            held.close();
            if (!future.cancel(false) && !future.isCompletedExceptionally()) {
                future.get().close();
            }
            awaitStats("the connection is back", stats -> stats.idle() == 1);
        }
        assertThat(db.opened()).isEqualTo(1);
    }

    @Test
    void givingUpOnAChainedFutureGivesUpTheBorrow() throws Exception {
        startSingle();
        try (Connection held = pool.getConnection()) {
            pool.getConnectionAsync()
                    .thenApply(Object::toString)
                    .thenApply(String::length)
                    .completeExceptionally(new TimeoutException());
            assertThat(pool.stats().waiting()).isZero();
            assertThat(held.isClosed()).isFalse();
        }
        assertThat(inBackground(pool::stats).get().idle())
                .as("as another thread sees it")
                .isEqualTo(1);
    }

    @Test
    @Tag("slow")
    void continuationsThatBlockDoNotHoldUpTheRest() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        CompletableFuture<Void> go = new CompletableFuture<>();
        AtomicInteger served = new AtomicInteger();
        for (int i = 0; i < 30; i++) {
            var unused = pool.getConnectionAsync().thenAccept(connection -> {
                assertThatCode(connection::close).doesNotThrowAnyException();
                served.incrementAndGet();
                go.join();
            });
        }
        held.close();
        Await.until("all are served", () -> {
            clock.advance(ofMillis(1));
            return served.get() == 30;
        });
        go.complete(null);
    }

    @Test
    void aFullQueueRefusesBeforeTheCallReturns() throws Exception {
        pool.setMaxWaiters(0);
        startSingle();
        try (Connection held = pool.getConnection()) {
            assertThat(pool.getConnectionAsync()).isCompletedExceptionally();
            assertThat(held.isClosed()).isFalse();
        }
    }

    @Test
    void failuresComeThroughTheFuture() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        CompletableFuture<Connection> waiting = pool.getConnectionAsync();
        pool.close();
        for (CompletableFuture<Connection> future : List.of(waiting, pool.getConnectionAsync())) {
            assertThat(reasonOf(catchThrowable(future::get).getCause())).isEqualTo(FailureReason.CLOSED);
        }
        held.close();
    }

    @Test
    void aHookMayRefuseAnAsynchronousBorrowToo() throws Exception {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                return db.behind(connection).id() > 2;
            }
        });
        pool.resize(0, 3);
        try (Connection connection = pool.getConnectionAsync().get()) {
            assertThat(db.behind(connection).id()).isEqualTo(3);
        }
    }

    @Test
    void eachTimesOutAtItsOwnDeadlineAndOneThatWasServedNever() throws Exception {
        pool.setAcquireTimeout(ofMillis(70));
        startSingle();
        Connection held = pool.getConnection();
        CompletableFuture<Connection> served = pool.getConnectionAsync();
        CompletableFuture<Connection> late = pool.getConnectionAsync();
        pool.setAcquireTimeout(ofMillis(30));
        List<CompletableFuture<Connection>> early = List.of(pool.getConnectionAsync(), pool.getConnectionAsync());
        held.close();

        advance(ofMillis(29));
        assertThat(pool.stats().waiting()).isEqualTo(3);
        advance(ofMillis(1));
        assertThat(pool.stats().waiting()).isEqualTo(1);
        assertThat(early).allSatisfy(future -> assertThatThrownBy(future::get).hasMessageContaining("after 30 ms"));
        advance(ofMillis(40));

        assertThatThrownBy(late::get).hasMessageContaining("after 70 ms");
        assertThat(pool.stats().timeouts()).isEqualTo(3);
        served.get().close();
    }

    @Test
    void aDeadlineIsKeptEvenIfNothingElseWakesTheKeeper() throws Exception {
        pool.setAcquireTimeout(ofMillis(10));
        startSingle();
        loan(held -> {
            Borrower<Connection> blocking = inBackground(() -> pool.getConnection(ofSeconds(1)));
            awaitStats("it queues", stats -> stats.waiting() == 1);
            advance(Duration.ZERO);
            CompletableFuture<Connection> future = pool.getConnectionAsync();

            advance(ofMillis(10));

            assertThat(reasonOf(catchThrowable(future::get).getCause())).isEqualTo(FailureReason.EXHAUSTED);
            assertThat(blocking.isDone()).isFalse();
        });
    }

    @Test
    void theThreadThatContinuesIsNamedAsTheHolder() throws Exception {
        startSingle();
        Connection held = pool.getConnection();
        CompletableFuture<Connection> future = pool.getConnectionAsync();
        held.close();

        try (Connection lent = future.get()) {
            assertThat(pool.holders()).singleElement().asString().contains("-async-");
            assertThat(lent.isClosed()).isFalse();
        }
    }
}

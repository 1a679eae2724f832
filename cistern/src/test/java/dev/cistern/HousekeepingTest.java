package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The keeper: idle timeout, lifetime, keep-alive and clocks that misbehave. */
class HousekeepingTest extends PoolFixture {
    @Test
    void idleConnectionsAboveTheMinimumAreClosed() throws Exception {
        closeAll(borrow(8));
        run(ofSeconds(530), ofSeconds(10));
        assertThat(pool.stats().total()).isEqualTo(8);
        run(ofSeconds(80), ofSeconds(10));
        assertThat(pool.stats().total()).isEqualTo(2);
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.IDLE, 6L));
    }

    @Test
    @Tag("slow")
    void thePoolShrinksUnderLightLoadFromShortLivedThreads() throws Exception {
        pool.setMinSize(0);
        pool.setIdleTimeout(ofSeconds(20));
        List<Borrower<Connection>> burst = IntStream.range(0, 10)
                .mapToObj(i -> inBackground(pool::getConnection))
                .toList();
        awaitStats("all are in use", stats -> stats.inUse() == 10);
        for (Borrower<Connection> borrower : burst) {
            borrower.get().close();
        }
        for (int i = 0; i < 120; i++) {
            inBackground(() -> {
                        try (Connection connection = pool.getConnection()) {
                            return db.behind(connection);
                        }
                    })
                    .get();
            advance(ofMillis(200));
        }
        assertThat(pool.stats().total()).isEqualTo(1);
    }

    @Test
    void keepAliveReplacesADeadIdleConnectionUnasked() throws Exception {
        startSingle().kill();
        advanceUntil(ofSeconds(5), ofMinutes(2), () -> db.opened() == 2);
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.FAILED_CHECK, 1L));
    }

    @Test
    void anIdlePoolWakesLessThanOnceASecondEvenAfterABusySpell() throws Exception {
        startFull(2);
        for (int i = 0; i < 1000; i++) {
            pool.getConnection().close();
        }
        advance(ofSeconds(1));
        awaitWorkers();
        long before = clock.parks();
        for (int i = 0; i < 600; i++) {
            clock.advance(ofMillis(100));
        }
        assertThat(clock.parks() - before).isBetween(1L, 20L);
    }

    @Test
    @Tag("slow")
    void lifetimesAreSpreadAndPacedWhenThePoolIsFull() throws Exception {
        pool.setMaxLifetime(ofSeconds(60));
        startFull(50);
        Set<Integer> secondsWithRenewals = new HashSet<>();
        for (int step = 0; step < 240; step++) {
            Gate connecting = db.hang("connect");
            int closedBefore = db.closed();
            advance(ofMillis(500));
            awaitWorkers();
            assertThat(pool.stats().total()).as("open while renewals connect").isGreaterThanOrEqualTo(45);
            if (db.closed() > closedBefore && step < 120) {
                secondsWithRenewals.add(step / 2);
            }
            connecting.release();
            awaitStats("the renewals are in", stats -> stats.idle() == 50);
        }
        assertThat(secondsWithRenewals).hasSizeGreaterThanOrEqualTo(9);
        assertThat(db.connections().subList(0, 100)).allMatch(StubConnection::isClosed);
        assertThat(db.mostOpenAtOnce()).isEqualTo(50);
    }

    @Test
    void theReplacementOpensFirstWhenTheCapAllows() throws Exception {
        pool.setMinSize(1);
        pool.start();
        Gate connecting = db.hang("connect");
        advanceUntil(ofSeconds(10), ofMinutes(28), () -> connecting.arrivals() == 1);
        assertThat(pool.stats().idle()).isEqualTo(1);

        connecting.release();
        awaitStats("the old one is closed", stats -> stats.closed(CloseCause.LIFETIME) == 1 && stats.total() == 1);
    }

    @Test
    void lifetimeNeverInterruptsALoan() throws Exception {
        StubConnection physical = startSingle();
        try (Connection connection = pool.getConnection()) {
            run(ofHours(1), ofMinutes(10));
            execute(connection, "select 1");
            assertThat(physical.isClosed()).isFalse();
        }
        awaitStats("it is renewed on return", stats -> stats.closed(CloseCause.LIFETIME) == 1 && stats.idle() == 1);
    }

    @Test
    void aBorrowChecksAgeWithoutTheKeeper() throws Exception {
        startSingle();
        awaitWorkers();
        clock.advanceWithoutWaking(ofHours(1));
        try (Connection connection = pool.getConnection()) {
            assertThat(db.behind(connection).id()).isEqualTo(2);
        }
    }

    @Test
    void aMachineThatSleptHasItsConnectionsCheckedBeforeTheyAreLent() throws Exception {
        startSingle().kill();
        clock.jumpWall(ofHours(1));
        try (Connection connection = pool.getConnection()) {
            assertThat(db.behind(connection).id()).isEqualTo(2);
        }
    }

    @Test
    void wallClockJumpsCloseNothingAndReportNothing() throws Exception {
        pool.setSuspectTimeout(ofMinutes(1));
        startFull(2);
        try (Connection held = pool.getConnection()) {
            for (int i = 0; i < 20; i++) {
                clock.jumpWall(ofHours(i % 2 == 0 ? 5 : -5));
                advance(ofMillis(100));
                pool.getConnection().close();
            }
            assertThat(held.isClosed()).isFalse();
        }
        assertThat(db.opened()).isEqualTo(2);
        assertThat(log.messages(pool.getName())).isEmpty();
    }

    @Test
    void aBusyPoolsPublishedTimeIsWithdrawnSoThatStaleConnectionsAreChecked() throws Exception {
        StubConnection physical = startSingle();
        for (int i = 0; i < 1000; i++) {
            pool.getConnection().close();
        }
        physical.kill();
        advance(ofSeconds(1));
        try (Connection connection = pool.getConnection()) {
            assertThat(db.behind(connection).id()).isEqualTo(2);
        }
    }
}

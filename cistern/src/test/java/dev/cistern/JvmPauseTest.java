package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.FakeClock;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import dev.cistern.testkit.stub.StubDatabase;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The JVM stands still, the server drops its sessions meanwhile, and the keeper is the last thread to run again. */
class JvmPauseTest {
    private final StubDatabase db = new StubDatabase();
    private final FakeClock clock = new FakeClock();
    private final CisternDataSource pool = new CisternDataSource(Settings.DEFAULTS, new SteadyClock());
    private volatile CompletableFuture<Void> keeperMayRun = CompletableFuture.completedFuture(null);
    private final Thread own = Thread.currentThread();
    private int ownReads;
    private StubConnection first;

    @BeforeEach
    void start() throws SQLException {
        pool.setUrl(db.url());
        pool.setCloseTimeout(Duration.ZERO);
        pool.resize(0, 1);
        pool.getConnection().close();
        first = db.connections().get(0);
    }

    @AfterEach
    void stop() {
        keeperMayRun.complete(null);
        db.close();
        pool.close();
    }

    @Test
    void aBusyPoolChecksItsIdleConnections() throws Exception {
        for (int i = 0; i < 200; i++) {
            clock.advanceWithoutWaking(Duration.ofNanos(30_000));
            request();
        }
        pauseJvm();
        assertThat(request()).isNotSameAs(first);
    }

    @Test
    void anAnswerFromBeforeThePauseProvesNothing() throws Exception {
        try (Connection connection = pool.getConnection()) {
            db.answer("Statement.execute", false).once();
            db.run("Statement.execute", this::pauseJvm).once();
            connection.createStatement().execute("select 1");
        }
        first.kill();
        assertThat(request()).isNotSameAs(first);
    }

    @Test
    void norDoesItIfTheKeeperHasNoticedThePauseFirst() throws Exception {
        try (Connection connection = pool.getConnection()) {
            db.run("Statement.execute", () -> {
                        clock.advance(ofSeconds(2));
                        pool.resume();
                        clock.advance(ofMillis(1));
                    })
                    .once();
            PoolFixture.select(connection);
        }
        first.kill();
        assertThat(request()).isNotSameAs(first);
    }

    @Test
    void aCheckThatSpansThePauseIsRepeated() throws Exception {
        pool.setValidationInterval(Duration.ZERO);
        Gate checking = db.hang("Connection.isValid");
        db.answer("Connection.isValid", true).once();
        PoolFixture.Borrower<StubConnection> borrower = PoolFixture.inBackground(this::request);
        checking.awaitArrivals(1);
        pauseJvm();
        checking.remove();
        assertThat(borrower.get()).isNotSameAs(first);
    }

    @Test
    void aSlowQueryIsNoPause() throws Exception {
        db.run("Statement.execute", () -> pass(ofSeconds(5))).once();
        request();
        first.clearCalls();
        request();
        assertThat(first.calls()).isNotEmpty().doesNotContain("Connection.isValid");
    }

    @Test
    void theKeeperStopsBeatingWhenThePoolIsUnused() {
        pass(ofSeconds(2));
        long parks = clock.parks();
        pass(ofSeconds(2));
        assertThat(clock.parks() - parks).isLessThanOrEqualTo(1);
    }

    @Test
    void onlyLoansTooQuickForARoundTripSpareTheClock() throws Exception {
        loans(200, Duration.ZERO);
        for (int tick = 0; tick < 3; tick++) {
            assertThat(loans(20_000, Duration.ZERO)).as("clock reads").isZero();
            tick();
        }
        loans(1000, Duration.ZERO);
        tick();
        assertThat(loans(100, Duration.ofNanos(30_000))).as("clock reads").isGreaterThanOrEqualTo(100);
    }

    /** Gives the number of times that they read the clock. */
    private int loans(int count, Duration apart) throws SQLException {
        ownReads = 0;
        for (int i = 0; i < count; i++) {
            clock.advanceWithoutWaking(apart);
            pool.getConnection().close();
        }
        return ownReads;
    }

    private void tick() {
        Await.until("the pool's threads wait", () -> Activity.isQuiet("cistern-" + pool.getName() + "-"));
        clock.awaitSleepers(1);
        clock.advance(ofMillis(20));
    }

    private StubConnection request() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            PoolFixture.select(connection);
            return db.behind(connection);
        }
    }

    private void pass(Duration duration) {
        for (int i = 0; i < duration.toMillis() / 100; i++) {
            Await.until("the pool's threads wait", () -> Activity.isQuiet("cistern-" + pool.getName() + "-"));
            clock.awaitSleepers(1);
            clock.advance(ofMillis(100));
        }
    }

    private void pauseJvm() {
        clock.awaitSleepers(1);
        keeperMayRun = new CompletableFuture<>();
        clock.advanceWithoutWaking(ofSeconds(2));
        first.kill();
    }

    private final class SteadyClock implements Clock {
        @Override
        public long nanoTime() {
            if (Thread.currentThread() == own) {
                ownReads++;
            }
            return clock.nanoTime();
        }

        @Override
        public long wallMillis() {
            return clock.wallMillis();
        }

        @Override
        public boolean isSteady() {
            return true;
        }

        @Override
        public void parkUntil(long nanoTime) {
            clock.parkUntil(nanoTime);
            if (Thread.currentThread().getName().endsWith("-keeper")) {
                keeperMayRun.join();
            }
        }
    }
}

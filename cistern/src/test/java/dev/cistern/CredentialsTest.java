package dev.cistern;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import java.io.IOException;
import java.sql.Connection;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Passwords that are wrong, change or expire. */
class CredentialsTest extends PoolFixture {
    private final AtomicInteger fetches = new AtomicInteger();
    private final AtomicReference<Credentials> current = new AtomicReference<>(Credentials.of("app", "first"));

    @BeforeEach
    void addUser() {
        db.addUser("app", "first");
    }

    @Test
    void aWrongPasswordFailsEveryoneAtOnceWithOneLoginAndIsRarelyRetried() {
        pool.setUsername("app");
        pool.setPassword("wrong");
        List<Borrower<Connection>> crowd = IntStream.range(0, 20)
                .mapToObj(i -> inBackground(pool::getConnection))
                .toList();
        assertThat(crowd).allMatch(borrower -> reasonOf(borrower.failure()) == FailureReason.REJECTED_LOGIN);
        assertThat(db.connectAttempts()).isEqualTo(1);

        run(ofHours(1), ofMinutes(1));
        assertThat(db.connectAttempts()).as("with no traffic").isEqualTo(1);

        for (int second = 0; second < 120; second++) {
            assertThatThrownBy(pool::getConnection).isInstanceOf(PermanentBorrowException.class);
            advance(ofSeconds(1));
        }
        assertThat(db.connectAttempts()).as("with two minutes of traffic").isBetween(3, 6);
    }

    @Test
    void aCorrectedPasswordIsTriedAtOnce() throws Exception {
        pool.setUsername("app");
        pool.setPassword("wrong");
        assertThatThrownBy(pool::getConnection).hasMessageContaining("password authentication failed");
        pool.setPassword("first");
        pool.getConnection().close();
    }

    @Test
    void workingSessionsStayUsableAfterThePasswordChanges() throws Exception {
        pool.setUsername("app");
        pool.setPassword("first");
        pool.resize(1, 5);
        Connection held = pool.getConnection();
        db.addUser("app", "second");

        Borrower<Connection> lucky = queueBorrower();
        log.await("REJECTED_LOGIN");
        held.close();
        Connection same = lucky.get();

        Borrower<Connection> patient = queueBorrower();
        run(ofSeconds(4), ofMillis(500));
        assertThat(db.connectAttempts()).isEqualTo(2);
        same.close();
        execute(patient.get(), "select 1");
    }

    @Test
    void noFailureIsPermanentWhileAConnectionIsOpen() throws Exception {
        pool.setUsername("app");
        pool.setPassword("first");
        pool.resize(1, 5);
        Connection held = pool.getConnection();
        db.addUser("app", "second");

        assertThatThrownBy(() -> pool.getConnection(Duration.ZERO)).isInstanceOf(TransientBorrowException.class);
        Borrower<Connection> waiter = queueBorrower();
        run(ofSeconds(30), ofSeconds(1));
        assertThat(waiter.failure())
                .isInstanceOf(TransientBorrowException.class)
                .hasMessageContainingAll("EXHAUSTED", "password authentication failed");
        assertThat(pool.health().status()).isNotEqualTo(PoolHealth.Status.UP);

        pool.evict(held);
        held.close();
        awaitWorkers();
        assertThatThrownBy(pool::getConnection).isInstanceOf(PermanentBorrowException.class);
    }

    @Test
    void aRotationCausesOneSharedRefreshAndNoError() throws Exception {
        useProvider();
        pool.resize(0, 10);
        closeAll(borrow(3));
        assertThat(fetches).hasValue(1);

        db.addUser("app", "revoked");
        db.addUser("app2", "second");
        current.set(Credentials.of("app2", "second").withDriverProperties(Map.of("sslcert", "new.pem")));
        List<Borrower<Connection>> crowd = IntStream.range(0, 10)
                .mapToObj(i -> inBackground(pool::getConnection))
                .toList();
        awaitStats("all are served", stats -> stats.inUse() == 10);

        assertThat(fetches).hasValue(2);
        assertThat(db.connections().subList(3, 10))
                .allMatch(fresh ->
                        fresh.user().equals("app2") && fresh.properties().containsValue("new.pem"));
        for (Borrower<Connection> borrower : crowd) {
            borrower.get().close();
        }
    }

    @Test
    void aProviderThatIsBehindIsAskedAgainSoonAtNoCostInLogins() throws Exception {
        useProvider();
        pool.resize(1, 2);
        Connection held = pool.getConnection();
        db.addUser("app", "second");
        Borrower<Connection> waiter = queueBorrower();
        run(ofSeconds(2), ofMillis(100));
        assertThat(db.connectAttempts()).isEqualTo(2);
        assertThat(fetches.get()).isBetween(4, 6);

        current.set(Credentials.of("app", "second"));

        advanceUntil(ofMillis(100), ofMillis(1100), waiter::isDone);
        closeAll(List.of(held, waiter.get()));
    }

    @Test
    void aProviderWhoseEveryAnswerIsNewAndWrongCausesFewLogins() throws Exception {
        pool.setCredentialsProvider(() -> Credentials.of("app", "wrong" + fetches.incrementAndGet()));
        for (int i = 0; i < 120; i++) {
            assertThatThrownBy(pool::getConnection).isInstanceOf(PermanentBorrowException.class);
            run(ofMillis(500), ofMillis(500));
        }
        assertThat(db.connectAttempts()).isLessThanOrEqualTo(14);
    }

    @Test
    void aProviderThatThrowsAndThenHangsIsOutlived() throws Exception {
        CountDownLatch never = new CountDownLatch(1);
        pool.setMinSize(0);
        pool.setCredentialsProvider(() -> {
            int fetch = fetches.incrementAndGet();
            if (fetch == 1) {
                throw new IOException("the vault is sealed");
            }
            if (fetch == 2) {
                never.await();
            }
            return current.get();
        });
        Borrower<Connection> waiter = queueBorrower();
        log.await("the vault is sealed");
        advanceUntil(ofMillis(100), ofSeconds(1), () -> fetches.get() == 2);
        advance(ofSeconds(2));
        waiter.get().close();
        never.countDown();
    }

    @Test
    void connectionsAreReplacedBeforeALeaseEnds() throws Exception {
        pool.setCredentialsProvider(() -> current.get().leasedUntil(now().plusSeconds(10)));
        startFull(3);
        advanceUntil(
                ofMillis(250),
                ofMillis(9500),
                () -> db.closed() == 3 && pool.stats().idle() == 3);
        run(ofSeconds(3), ofMillis(500));
        assertThat(db.opened()).as("the replacements have a fresh lease").isEqualTo(6);
    }

    @Test
    void aTokenThatOnlyLimitsLoginRetiresNothingButIsRefreshed() throws Exception {
        pool.setCredentialsProvider(() -> {
            fetches.incrementAndGet();
            return current.get().validForLoginUntil(now().plusSeconds(10));
        });
        startFull(2);
        run(ofMinutes(1), ofSeconds(5));
        assertThat(db.closed()).isZero();
        pool.resize(3, 3);
        awaitStats("a third opens", stats -> stats.idle() == 3);
        assertThat(fetches).hasValue(2);
    }

    private Instant now() {
        return Instant.ofEpochMilli(clock.wallMillis());
    }

    private void useProvider() {
        pool.setCredentialsProvider(() -> {
            fetches.incrementAndGet();
            return current.get();
        });
    }
}

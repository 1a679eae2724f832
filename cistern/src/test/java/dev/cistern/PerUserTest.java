package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.Gate;
import dev.cistern.testkit.stub.StubConnection;
import java.lang.ref.WeakReference;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Several users under one cap. */
class PerUserTest extends PoolFixture {
    @BeforeEach
    void addUsers() {
        pool.setMinSize(0);
        IntStream.range(0, 100).forEach(i -> db.addUser("u" + i, "p" + i));
    }

    @Test
    void reuseNeedsTheSameUserAndSecret() throws Exception {
        StubConnection first = borrowAndReturn(0);
        assertThat(borrowAndReturn(0)).isSameAs(first);
        assertThat(borrowAndReturn(1).user()).isEqualTo("u1");

        for (int i = 0; i < 5; i++) {
            assertThat(reasonOf(catchThrowable(() -> pool.getConnection("u0", "wrong"))))
                    .isEqualTo(FailureReason.REJECTED_LOGIN);
        }
        assertThat(borrowAndReturn(0)).isSameAs(first);
        run(ofMinutes(5), ofSeconds(10));
        assertThat(db.connectAttempts()).as("one failed login, and no refill").isEqualTo(3);
        assertThat(pool.getDriver()).isEmpty();
    }

    @Test
    void thePoolsOwnUserSharesItsOrdinaryConnections() throws Exception {
        pool.setUsername("u0");
        pool.setPassword("p0");
        pool.getConnection().close();
        assertThat(borrowAndReturn(0).id()).isEqualTo(1);
    }

    @Test
    void aChangeOfThePoolsOwnUserDoesNotPassOffOldSessionsAsTheNewOnes() throws Exception {
        pool.setUsername("u0");
        pool.setPassword("p0");
        pool.getConnection().close();
        pool.setUsername("u1");
        pool.setPassword("p1");
        assertThat(borrowAndReturn(1).user()).isEqualTo("u1");
    }

    @Test
    void idleCapacityMovesClosingBeforeOpening() throws Exception {
        closeAll(borrowAs(0, 10));
        for (int user = 1; user < 100; user++) {
            assertThat(borrowAndReturn(user).user()).isEqualTo("u" + user);
        }
        assertThat(db.mostOpenAtOnce()).isEqualTo(10);
        assertThat(Activity.threads("cistern-" + pool.getName() + "-")).hasSizeLessThan(15);
    }

    @Test
    void aCrowdOfUsersIsServedWithinTheCap() throws Exception {
        pool.setMaxSize(3);
        List<Borrower<StubConnection>> crowd = IntStream.range(0, 100)
                .mapToObj(user -> inBackground(() -> borrowAndReturn(user)))
                .toList();
        for (int user = 0; user < 100; user++) {
            assertThat(crowd.get(user).get().user()).isEqualTo("u" + user);
        }
        assertThat(db.mostOpenAtOnce()).isLessThanOrEqualTo(3);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void aFloodFromOneUserDoesNotStarveAnother(boolean alreadyHoldsOne) throws Exception {
        pool.setMaxSize(3);
        List<Connection> held = new ArrayList<>(alreadyHoldsOne ? List.of(pool.getConnection("u1", "p1")) : List.of());
        ArrayDeque<Connection> flooding = new ArrayDeque<>();
        while (held.size() + flooding.size() < 3) {
            flooding.add(pool.getConnection("u0", "p0"));
        }
        Borrower<Connection> other = queue(1);
        advanceUntil(ofMillis(100), ofSeconds(1), () -> {
            Borrower<Connection> next = queue(0);
            advance(pool.getTurnLength());
            flooding.remove().close();
            awaitWorkers();
            if (!other.isDone()) {
                flooding.add(next.get());
            }
            return other.isDone();
        });
        assertThat(db.behind(other.get()).user()).isEqualTo("u1");
    }

    @Test
    void aUserWhoseConnectsHangLeavesTheOthersTheirShare() throws Exception {
        pool.setMaxSize(4);
        closeAll(borrowAs(0, 3));
        db.hang("connect");
        IntStream.range(0, 20).forEach(i -> queue(1));
        for (int i = 0; i < 20; i++) {
            run(ofSeconds(1), ofMillis(500));
            assertThat(borrowAndReturn(0).user()).isEqualTo("u0");
        }
        assertThat(pool.stats().total()).isEqualTo(3);
    }

    @Test
    @Tag("slow")
    void aUserWhoHasGoneLeavesNothingBehind() throws Exception {
        db.recordCalls(false);
        WeakReference<String> password = rejectedPassword();
        advanceUntil(ofSeconds(10), ofMinutes(5), () -> {
            System.gc();
            return password.get() == null;
        });
    }

    @Test
    void thePoolsOwnMinimumIsFilledWhileOtherUsersHaveConnections() throws Exception {
        pool.setUsername("u0");
        pool.setPassword("p0");
        borrowAndReturn(1);

        pool.setMinSize(3);

        awaitStats("the minimum is open", stats -> stats.idle() == 3);
        assertThat(db.connections()).extracting(StubConnection::user).containsExactly("u1", "u0", "u0");
    }

    @Test
    void everyWaiterOfAUserHasAConnectionOpenedForIt() throws Exception {
        Gate scout = db.hang("connect");
        List<Borrower<Connection>> waiters = List.of(queue(1), queue(1));

        scout.release();

        closeAll(List.of(waiters.get(0).get(), waiters.get(1).get()));
    }

    @Test
    void aPlaceFreedForAUserGoesToThatUserAndNotToAnOlderWaiter() throws Exception {
        pool.setMaxSize(3);
        List<Connection> held = borrowAs(0, 3);
        Borrower<Connection> older = queue(0);
        Borrower<Connection> heir = queue(1);
        advance(pool.getTurnLength());

        held.get(0).close();

        assertThat(db.behind(heir.get()).id()).isEqualTo(4);
        assertThat(older.isDone()).isFalse();
    }

    @Test
    void oneWaiterCostsAnotherUserOneConnection() throws Exception {
        pool.setMaxSize(4);
        closeAll(borrowAs(0, 3));
        List<Connection> held = borrowAs(1, 1);
        advance(ofMillis(100));
        db.hang("Connection.close");

        queue(1);
        run(ofMillis(250), ofMillis(250));

        assertThat(pool.stats().closing()).isEqualTo(1);
        closeAll(held);
    }

    @Test
    void aUserWhoHasYetToLogInCostsAnotherOneConnectionHoweverManyWait() throws Exception {
        pool.setMaxSize(3);
        closeAll(borrowAs(0, 3));
        advance(ofMillis(100));
        db.hang("Connection.close");

        IntStream.range(0, 3).forEach(i -> queue(1));

        assertThat(pool.stats().closing()).isEqualTo(1);
    }

    private List<Connection> borrowAs(int user, int count) throws SQLException {
        List<Connection> held = new ArrayList<>();
        while (held.size() < count) {
            held.add(pool.getConnection("u" + user, "p" + user));
        }
        return held;
    }

    private WeakReference<String> rejectedPassword() {
        String password = "wrong" + clock.nanoTime();
        assertThatThrownBy(() -> pool.getConnection("u0", password)).isInstanceOf(SQLException.class);
        return new WeakReference<>(password);
    }

    private Borrower<Connection> queue(int user) {
        int before = pool.stats().waiting();
        Borrower<Connection> borrower = inBackground(() -> pool.getConnection("u" + user, "p" + user));
        Await.until("it queues", () -> borrower.isDone() || pool.stats().waiting() > before);
        return borrower;
    }

    private StubConnection borrowAndReturn(int user) throws SQLException {
        try (Connection connection = pool.getConnection("u" + user, "p" + user)) {
            return db.behind(connection);
        }
    }
}

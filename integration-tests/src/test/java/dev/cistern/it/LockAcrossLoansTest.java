package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.SessionReset;
import dev.cistern.it.Backend.Way;
import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.LogCapture;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A session lock that a loan takes as its last act is meant for the code that follows, so it stays with that thread. */
class LockAcrossLoansTest {
    private static final AtomicInteger NUMBERS = new AtomicInteger(7000);

    private final int number = NUMBERS.addAndGet(10);

    @ParameterizedTest
    @CsvSource({
        "POSTGRESQL, SESSION, true",
        "POSTGRESQL, SESSION, false",
        "POSTGRESQL, TRANSACTION, true",
        "MARIADB, SESSION, true",
        "MARIADB, TRANSACTION, false",
        "MYSQL, SESSION, true",
        "MYSQL, SESSION, false"
    })
    void theThreadAloneGetsTheConnectionUntilItUnlocks(Backend backend, LeaseMode mode, boolean autoCommit)
            throws Exception {
        try (CisternDataSource pool = pool(backend, 4);
                Worker other = new Worker()) {
            pool.setLeaseMode(mode);
            pool.setAutoCommit(autoCommit);
            String whoAmI = backend.driver().sessionIdQuery();

            alone(pool, lock(backend, number));

            String session = alone(pool, whoAmI);
            for (int i = 0; i < 3; i++) {
                assertThat(other.alone(pool, whoAmI)).isNotEqualTo(session);
                assertThat(alone(pool, whoAmI)).isEqualTo(session);
            }
            assertThat(isFree(backend, number)).isFalse();
            assertThat(pool.holders())
                    .singleElement()
                    .satisfies(loan -> assertThat(loan.holder())
                            .contains(Thread.currentThread().getName()));

            assertThat(alone(pool, unlock(backend, number))).isIn("t", "1");

            assertThat(isFree(backend, number)).isTrue();
            assertThat(pool.stats().inUse()).isZero();
            assertThat(pool.stats().closed()).isEmpty();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void criticalSectionsNeverOverlap(Backend backend) throws Exception {
        AtomicInteger inside = new AtomicInteger();
        AtomicInteger overlaps = new AtomicInteger();
        ExecutorService threads = Executors.newFixedThreadPool(4);
        try (CisternDataSource pool = pool(backend, 8)) {
            Callable<Boolean> section = () -> {
                alone(pool, lock(backend, number));
                inside.incrementAndGet();
                alone(pool, "select 1");
                overlaps.addAndGet(inside.decrementAndGet());
                return List.of("t", "1").contains(alone(pool, unlock(backend, number)));
            };
            for (Future<Boolean> unlocked : threads.invokeAll(Collections.nCopies(96, section))) {
                assertThat(unlocked.get()).isTrue();
            }
            assertThat(overlaps).hasValue(0);
            assertThat(pool.stats().inUse()).isZero();
        } finally {
            threads.shutdown();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aLoanThatGoesOnToOtherSqlLosesItsLock(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend, 2)) {
            for (String other : List.of("select 1", backend.isMySqlFamily() ? "set @a = 1" : "set app.a = 1")) {
                Loans.run(pool, lock(backend, number), other);

                assertThat(isFree(backend, number)).isTrue();
                assertThat(pool.stats().inUse()).isZero();
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aLockThatWasNotGrantedKeepsNothing(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend, 2);
                Connection rival = backend.connect()) {
            Sql.execute(rival, lock(backend, number));

            assertThat(alone(pool, tryLock(backend, number))).isIn("f", "0");

            assertThat(pool.stats().inUse()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void theConnectionStaysUntilTheLastLockIsGone(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend, 2)) {
            alone(pool, lock(backend, number));
            alone(pool, lock(backend, number + 1));
            alone(pool, unlock(backend, number));
            assertThat(alone(pool, unlock(backend, number + 2))).isIn("f", null);

            assertThat(isFree(backend, number + 1)).isFalse();
            alone(pool, unlock(backend, number + 1));
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void eachLoanOfAKeptConnectionStillEndsAsAnyOther(Backend backend) throws Exception {
        String table = backend.newTable();
        try (CisternDataSource pool = pool(backend, 2)) {
            alone(pool, lock(backend, number));
            Connection first = pool.getConnection();
            first.setAutoCommit(false);
            Sql.insert(first, table, 1);
            Statement forgotten = first.createStatement();
            first.close();

            try (Connection second = pool.getConnectionAsync().get()) {
                assertThat(second.getAutoCommit()).isTrue();
                assertThat(Sql.rows(second, table)).isZero();
                assertThatThrownBy(() -> forgotten.execute("select 1")).hasMessageContaining("closed");
                assertThat(Sql.text(second, unlock(backend, number))).isIn("t", "1");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void theLockGoesWithItsThread(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend, 1)) {
            try (Worker other = new Worker()) {
                other.alone(pool, lock(backend, number));
                assertThat(isFree(backend, number)).isFalse();
            }

            assertThat(alone(pool, "select 1")).isEqualTo("1");

            assertThat(isFree(backend, number)).isTrue();
            Loans.assertConnectionKept(pool);
        }
    }

    @Test
    void pastHalfOfThePoolLockingFailsAndNamesTheKeepers() throws Exception {
        Backend backend = Backend.POSTGRESQL;
        try (CisternDataSource pool = pool(backend, 3);
                Worker other = new Worker()) {
            other.alone(pool, lock(backend, number));

            assertThatThrownBy(() -> alone(pool, lock(backend, number + 1))).hasMessageContaining("other-worker");

            assertThat(isFree(backend, number + 1)).isTrue();
            assertThat(alone(pool, "select 1")).isEqualTo("1");
            other.alone(pool, lock(backend, number + 2));
            assertThat(isFree(backend, number + 2)).isFalse();
        }
    }

    @Test
    void aKeptConnectionObeysTheLimitsOnLongLoans() throws Exception {
        Backend backend = Backend.POSTGRESQL;
        try (CisternDataSource pool = pool(backend, 2);
                LogCapture log = new LogCapture()) {
            alone(pool, lock(backend, number));

            pool.setSuspectTimeout(Duration.ofMillis(20));
            log.await("is still out");
            pool.setAbandonTimeout(Duration.ofMillis(20));
            Await.until("it is taken back", () -> pool.stats().closed(CloseCause.ABANDONED) == 1);

            pool.setAbandonTimeout(Duration.ZERO);
            assertThat(alone(pool, unlock(backend, number))).isEqualTo("f");
        }
    }

    @Test
    void closingThePoolDoesNotWaitForAKeptConnection() throws Exception {
        try (Worker other = new Worker()) {
            CisternDataSource pool = pool(Backend.POSTGRESQL, 2);
            pool.setCloseTimeout(Duration.ofHours(1));
            other.alone(pool, lock(Backend.POSTGRESQL, number));

            pool.close();

            assertThat(pool.stats().isDrained()).isTrue();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void lockedTablesAreKeptToo(Backend backend) throws Exception {
        String table = backend.newTable();
        String unlocked = backend.newTable();
        try (CisternDataSource pool = pool(backend, 2)) {
            alone(pool, "LOCK TABLES " + table + " WRITE");
            alone(pool, "insert into " + table + " values (1)");
            assertThatThrownBy(() -> alone(pool, "select * from " + unlocked)).hasMessageContaining("LOCK TABLES");

            alone(pool, "unlock tables");

            assertThat(pool.stats().inUse()).isZero();
            assertThat(backend.committedRows(table)).isOne();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"MARIADB", "MYSQL"})
    void releasingAnotherNameWithoutLookingLeavesTheLock(Backend backend) throws Exception {
        try (CisternDataSource pool = pool(backend, 2)) {
            alone(pool, lock(backend, number));

            alone(pool, "do release_lock('other')");

            assertThat(isFree(backend, number)).isFalse();
            alone(pool, "DO RELEASE_LOCK('n" + number + "')");
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void aRoutineThatIsNewerThanThePoolKeepsItsLockToo(Backend backend) throws Exception {
        String routine = Backend.newName();
        try (CisternDataSource pool = pool(backend, 2);
                Connection elsewhere = backend.connect()) {
            pool.start();
            Sql.execute(
                    elsewhere,
                    "create procedure " + routine + "() "
                            + (backend.isMySqlFamily()
                                    ? "do get_lock('n" + number + "', 0)"
                                    : "language sql as 'select pg_advisory_lock(" + number + ")'"));

            alone(pool, "call " + routine + "()");

            assertThat(isFree(backend, number)).isFalse();
        }
    }

    @Test
    void aRoutineThatCannotBeReadDoesNotKeepAnEarlierLock() throws Exception {
        Backend backend = Backend.POSTGRESQL;
        String routine = Backend.newName();
        try (CisternDataSource pool = pool(backend, 2)) {
            alone(
                    pool,
                    "create function " + routine + "(q text) returns void language plpgsql as 'begin execute q; end'");

            Loans.run(pool, lock(backend, number), "select " + routine + "('select 1')");

            assertThat(isFree(backend, number)).isTrue();
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    @Test
    void aKeptSessionIsResetThoughItsLastLoanRanNothing() throws Exception {
        Backend backend = Backend.POSTGRESQL;
        try (CisternDataSource pool = pool(backend, 1)) {
            pool.setSessionReset(SessionReset.ALWAYS);
            try (Worker other = new Worker()) {
                other.call(() -> {
                    Loans.run(pool, "set app.tenant = 'a'", lock(backend, number));
                    Loans.run(pool);
                    return true;
                });
            }

            assertThat(alone(pool, "select current_setting('app.tenant', true)"))
                    .isEmpty();
            assertThat(isFree(backend, number)).isTrue();
        }
    }

    @Test
    void noConnectionIsKeptForOneOfThePoolsOwnThreads() throws Exception {
        Backend backend = Backend.POSTGRESQL;
        try (CisternDataSource pool = pool(backend, 1);
                LogCapture log = new LogCapture()) {
            Connection inTheWay = pool.getConnection();
            Future<?> locked = pool.getConnectionAsync().thenAccept(connection -> {
                try (connection) {
                    Sql.execute(connection, lock(backend, number));
                } catch (SQLException e) {
                    throw new AssertionError(e);
                }
            });
            inTheWay.close();

            log.await("a session lock was released");
            locked.get();
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    private static CisternDataSource pool(Backend backend, int size) throws SQLException {
        CisternDataSource pool = backend.pool(Way.URL, backend.url());
        pool.setMaxSize(size);
        return pool;
    }

    private static boolean isFree(Backend backend, int number) throws SQLException {
        try (Connection rival = backend.connect()) {
            boolean free = List.of("t", "1").contains(Sql.text(rival, tryLock(backend, number)));
            Sql.execute(rival, unlock(backend, number));
            return free;
        }
    }

    private static String lock(Backend backend, int number) {
        return (backend.isMySqlFamily() ? "select get_lock('n%d', 30)" : "select pg_advisory_lock(%d)")
                .formatted(number);
    }

    private static String tryLock(Backend backend, int number) {
        return (backend.isMySqlFamily() ? "SELECT GET_LOCK('n%d', 0)" : "SELECT pg_try_advisory_lock(%d)")
                .formatted(number);
    }

    private static String unlock(Backend backend, int number) {
        return (backend.isMySqlFamily() ? "select release_lock('n%d')" : "select pg_advisory_unlock(%d)")
                .formatted(number);
    }
}

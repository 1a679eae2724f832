package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The borrow hook of a handle that may change connection. */
class MovableHookTest extends PoolFixture {
    private final AtomicInteger runs = new AtomicInteger();
    private volatile String tenant = "alice";

    @BeforeEach
    void leases() {
        pool.setLeaseMode(LeaseMode.TRANSACTION);
        pool.setSessionReset(SessionReset.NEVER);
    }

    @Test
    void aSettingHoldsAsOfTheBorrowOnEveryConnection() throws Exception {
        onBorrow(connection -> connection.setSchema(tenant));
        startSingle();
        try (Connection connection = pool.getConnection()) {
            tenant = "bob";
            assertThat(pool.stats().inUse()).isZero();
            select(connection);
            StubConnection next = replaceTheConnection();
            beginWork(connection);
            assertThat(next.connection().getSchema()).isEqualTo("alice");
        }
        assertThat(runs).hasValue(1);
    }

    @Test
    void aTenantSetBySqlIsSetAgainOnEachConnectionAndPinsNothing() throws Exception {
        onBorrow(connection -> execute(connection, "set app.created_by = '" + tenant + "'"));
        startSingle();
        try (Connection connection = pool.getConnection()) {
            tenant = "bob";
            assertThat(pool.stats().inUse()).isZero();
            StubConnection next = replaceTheConnection();
            select(connection);
            select(connection);
            String set = "set app.created_by = 'alice'";
            assertThat(next.executedSql()).containsExactly(set, "select 1", set, "select 1");
            assertThat(pool.stats().inUse()).isZero();
        }
        assertThat(pool.pins()).isEmpty();
        assertThat(runs).hasValue(1);
    }

    @Test
    void aHookThatWentOnAfterAFailureIsNotRepeatedAndKeepsItsConnection() throws Exception {
        onBorrow(connection -> {
            assertThat(catchThrowable(() -> execute(connection, "set app.role = 'absent'")))
                    .hasMessage("no such role");
            execute(connection, "set app.role = 'guest'");
        });
        startSingle()
                .fail("Statement.execute", () -> new SQLException("no such role", "22023"))
                .once();
        try (Connection connection = pool.getConnection()) {
            select(connection);
            assertThat(pool.stats().inUse()).isOne();
        }
    }

    @Test
    void eachExecutionIsRepeatedWithItsOwnParametersAndBeforeTheBorrowersSettings() throws Exception {
        onBorrow(connection -> {
            connection.setCatalog("hook's");
            try (PreparedStatement set = connection.prepareStatement("select set_config('app.role', ?, false)")) {
                for (String role : List.of("guest", "clerk")) {
                    set.setString(1, role);
                    set.execute();
                }
            }
        });
        startSingle();
        try (Connection connection = pool.getConnection()) {
            connection.setSchema("borrower's");
            connection.setAutoCommit(false);
            StubConnection next = replaceTheConnection();
            execute(connection, "insert row");
            List<Object> values = next.callDetails().stream()
                    .filter(call -> call.name().matches(".*\\.(setCatalog|setString|setSchema|setAutoCommit)"))
                    .map(call -> call.arguments().get(call.arguments().size() - 1))
                    .filter(value -> !value.equals(true))
                    .toList();
            assertThat(values).containsExactly("hook's", "guest", "clerk", "borrower's", false);
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "insert into visits values (1)",
                "create temporary table scratch (a int)",
                "select pg_advisory_lock(1)",
                "select nextval('visits')"
            })
    void sqlThatMustRunOnlyOnceKeepsTheConnection(String sql) throws Exception {
        onBorrow(connection -> execute(connection, sql));
        StubConnection only = startSinglePosingAs("PostgreSQL");
        try (Connection connection = pool.getConnection()) {
            select(connection);
            select(connection);
            assertThat(only.executedSql()).containsOnlyOnce(sql);
            assertThat(pool.stats().inUse()).isOne();
        }
        assertThat(pool.pins().values()).containsExactly(1L);
    }

    @Test
    void underManualCommitItsWorkIsPartOfTheBorrowersTransaction() throws Exception {
        pool.setAutoCommit(false);
        onBorrow(connection -> execute(connection, "insert visit"));
        startSingle();
        try (Connection connection = pool.getConnection()) {
            connection.setNetworkTimeout(Runnable::run, 1000);
            select(connection);
            connection.rollback();
        }
        assertThat(db.committed()).isEmpty();
        try (Connection connection = pool.getConnection()) {
            connection.commit();
        }
        assertThat(db.committed()).containsExactly("insert visit");
    }

    @Test
    void oneTenantsAnswersAreNotGivenToAnother() throws Exception {
        onBorrow(connection -> execute(connection, "set search_path = " + tenant));
        startSingle();
        for (String name : List.of("alice", "bob")) {
            tenant = name;
            var answer = db.answer("Connection.getSchema", name);
            loan(connection -> assertThat(connection.getSchema()).isEqualTo(name));
            answer.remove();
        }
    }

    @Test
    void aRefusedConnectionIsReplacedAndTheReturnHookDoesNotHearOfIt() throws Exception {
        List<Integer> returns = new ArrayList<>();
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                return db.behind(connection).id() != 1;
            }

            @Override
            public boolean onReturn(Connection connection) throws SQLException {
                return returns.add(db.behind(connection).id());
            }
        });
        startSingle();
        try (Connection connection = pool.getConnection()) {
            assertThat(returns).containsExactly(2);
            assertThat(db.behind(connection).id()).isEqualTo(2);
        }
        assertThat(closedSoFar()).containsExactly(entry(CloseCause.EVICTED, 1L));
    }

    @Test
    void aConnectionThatDiesUnderTheHookIsReplaced() throws Exception {
        onBorrow(PoolFixture::select);
        startSingle().kill();
        loan(connection -> assertThat(db.behind(connection).id()).isEqualTo(2));
    }

    @Test
    void aHookThatRefusesEverythingFailsTheBorrow() {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) {
                return false;
            }
        });
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.REFUSED_BY_HOOK);
    }

    @Test
    void aHookThatThrowsFailsTheBorrowAndCommitsNothing() throws Exception {
        onBorrow(connection -> {
            beginWork(connection);
            throw new IllegalStateException("no tenant");
        });
        startSingle();
        assertThatIllegalStateException().isThrownBy(pool::getConnection).withMessage("no tenant");
        assertThat(pool.stats().idle()).isOne();
        assertThat(db.opened()).isOne();
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void anAsynchronousBorrowRunsTheHookOnThePoolsThreadAndLosesNothingIfCancelled() throws Exception {
        onBorrow(connection -> {
            tenant = Thread.currentThread().getName();
            beginWork(connection);
        });
        startSingle();
        Connection first = pool.getConnectionAsync().get(30, TimeUnit.SECONDS);
        assertThat(tenant).contains("-async-");
        var second = pool.getConnectionAsync();
        awaitStats("the second hook waits", stats -> stats.waiting() == 1);
        second.cancel(false);
        first.close();
        awaitStats("the connection is back", stats -> stats.borrows() == 2 && stats.idle() == 1);
    }

    @Test
    void givingUpOnAChainedFutureGivesUpTheBorrow() throws Exception {
        onBorrow(PoolFixture::beginWork);
        startSingle();
        Connection first = pool.getConnection();
        var second = pool.getConnectionAsync();
        awaitStats("the second hook waits", stats -> stats.waiting() == 1);
        second.thenApply(Object::toString).thenApply(String::length).cancel(false);
        assertThat(second).isCancelled();
        first.close();
        awaitStats("the connection is back", stats -> stats.borrows() == 2 && stats.idle() == 1);
    }

    private void onBorrow(Use use) {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                runs.incrementAndGet();
                use.accept(connection);
                return true;
            }
        });
    }

    private StubConnection replaceTheConnection() {
        pool.purge();
        awaitStats("there is a new connection", stats -> stats.opened() == 2 && stats.idle() == 1);
        StubConnection next = db.connections().get(1);
        next.clearCalls();
        return next;
    }
}

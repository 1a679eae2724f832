package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;

/** Hooks and request boundaries. */
class HookTest extends PoolFixture {
    @Test
    void requestBoundariesBracketEachLoanWhenAskedFor() throws Exception {
        pool.setRequestBoundaries(true);
        StubConnection physical = startSingle();
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "insert");
        }
        pool.getConnection().close();
        assertThat(physical.calls())
                .filteredOn(call -> call.matches(".*(Request|execute|rollback)"))
                .containsExactly(
                        "Connection.beginRequest", "Statement.execute", "Connection.rollback", "Connection.endRequest");
    }

    @Test
    void aStallInBeginRequestDoesNotHoldUpTheBorrow() throws Exception {
        pool.setRequestBoundaries(true);
        var gate = startSingle().hang("Connection.beginRequest");

        assertThat(inBackground(pool::getConnection).get().isClosed()).isFalse();

        gate.remove();
    }

    @Test
    void whatABorrowHookSetsLastsForThatLoan() throws Exception {
        AtomicReference<String> tenant = new AtomicReference<>("acme");
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onOpen(Connection connection) throws SQLException {
                connection.setSchema("shared");
                return true;
            }

            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                if (tenant.get() != null) {
                    connection.setSchema(tenant.get());
                }
                return true;
            }
        });
        startSingle();
        for (String expected : List.of("acme", "shared")) {
            try (Connection connection = pool.getConnection()) {
                assertThat(db.behind(connection).connection().getSchema()).isEqualTo(expected);
            }
            tenant.set(null);
        }
    }

    @Test
    void eachHookCanRefuseAConnection() throws Exception {
        pool.resize(0, 1);
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onOpen(Connection connection) throws SQLException {
                return db.behind(connection).id() != 1;
            }

            @Override
            public boolean onBorrow(Connection connection) throws SQLException {
                return db.behind(connection).id() != 2;
            }

            @Override
            public boolean onReturn(Connection connection) throws SQLException {
                return db.behind(connection).id() != 3;
            }
        });
        Borrower<Connection> first = queueBorrower();
        advanceUntil(ofMillis(50), ofSeconds(1), first::isDone);
        assertThat(db.behind(first.get()).id()).isEqualTo(3);
        first.get().close();
        try (Connection next = pool.getConnection()) {
            assertThat(db.behind(next).id()).isEqualTo(4);
        }
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.EVICTED, 2L));
    }

    @Test
    void aHookThatRefusesEverythingFailsTheBorrow() {
        pool.resize(0, 2);
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) {
                return false;
            }
        });
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.REFUSED_BY_HOOK);
        assertThat(db.opened()).isEqualTo(3);
    }

    @Test
    void aBorrowHookThatThrowsFailsTheBorrowAndKeepsTheConnection() throws Exception {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onBorrow(Connection connection) {
                throw new IllegalStateException("no tenant");
            }
        });
        startSingle();
        assertThatIllegalStateException().isThrownBy(pool::getConnection).withMessage("no tenant");
        assertThat(pool.stats().idle()).isEqualTo(1);
        assertThat(db.opened()).isEqualTo(1);
    }

    @Test
    void aReturnHookCannotCommitTheBorrowersUnfinishedWork() throws Exception {
        pool.setConnectionHook(new ConnectionHook() {
            @Override
            public boolean onReturn(Connection connection) throws SQLException {
                execute(connection, "insert audit");
                connection.commit();
                return true;
            }
        });
        try (Connection connection = pool.getConnection()) {
            connection.setAutoCommit(false);
            execute(connection, "insert unfinished");
        }
        assertThat(db.committed()).containsExactly("insert audit");
    }
}

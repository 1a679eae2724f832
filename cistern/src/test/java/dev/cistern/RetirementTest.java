package dev.cistern;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import dev.cistern.pool.CheckOccasion;
import dev.cistern.pool.CloseCause;
import dev.cistern.testkit.stub.StubConnection;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** Users' own checks, and the ways to have connections replaced. */
class RetirementTest extends PoolFixture {
    @Test
    void aValidatorIsAskedOnEachOccasion() throws Exception {
        List<CheckOccasion> occasions = new CopyOnWriteArrayList<>();
        pool.setValidator((connection, occasion) -> occasions.add(occasion));
        pool.setValidateOnConnect(true);
        pool.setValidateOnReturn(true);
        StubConnection physical = startSingle();
        advance(ofSeconds(1));
        pool.getConnection().close();
        advanceUntil(ofSeconds(5), ofMinutes(2), () -> occasions.size() == 4);
        assertThat(occasions).containsExactly(CheckOccasion.values());
        assertThat(physical.calls()).doesNotContain("Connection.isValid");
    }

    @Test
    void aValidationQueryLeavesNoTransactionAndItsFailureReplacesTheConnection() throws Exception {
        pool.setValidationQuery("select 42");
        pool.setValidationInterval(Duration.ZERO);
        pool.setAutoCommit(false);
        StubConnection physical = startSingle();
        for (int i = 0; i < 3; i++) {
            try (Connection connection = pool.getConnection()) {
                assertThat(physical.inTransaction()).isFalse();
                execute(connection, "insert unfinished");
            }
        }
        assertThat(physical.executedSql()).filteredOn("select 42"::equals).hasSize(3);

        physical.fail("Statement.execute", () -> new SQLException("no"));
        pool.getConnection().close();
        assertThat(pool.stats().closed()).containsExactly(entry(CloseCause.FAILED_CHECK, 1L));
        assertThat(db.committed()).isEmpty();
    }

    @Test
    void aNewConnectionThatFailsItsCheckIsNeverLent() {
        pool.setValidateOnConnect(true);
        db.answer("Connection.isValid", false);
        assertThatThrownBy(pool::start).hasMessageContaining("failed its check");
        assertThat(db.openNow()).isZero();
    }

    @Test
    void theInitialSizeIsOpenedOnceAndNotKeptUp() throws Exception {
        pool.setInitialSize(6);
        pool.start();
        awaitStats("six are open", stats -> stats.idle() == 6);
        run(ofMinutes(11), ofSeconds(30));
        assertThat(pool.stats().total()).isEqualTo(2);
    }

    @Test
    void connectionsBeyondMaxIdleAreClosedOnReturn() throws Exception {
        pool.setMaxIdle(3);
        closeAll(borrow(7));
        awaitStats("three are left", stats -> stats.closed(CloseCause.IDLE) == 4 && stats.idle() == 3);
    }

    @Test
    void aConnectionIsReplacedAfterMaxUses() throws Exception {
        pool.setMaxUses(3);
        startSingle();
        assertThat(idsOfLoans(7)).containsExactly(1, 1, 1, 2, 2, 2, 3);
    }

    @Test
    void anEvictedConnectionServesOutItsLoan() throws Exception {
        startSingle();
        Connection connection = pool.getConnection();
        pool.evict(connection);
        execute(connection, "select 1");
        connection.close();
        assertThat(idsOfLoans(1)).containsExactly(2);
        assertThatIllegalArgumentException().isThrownBy(() -> pool.evict(connection));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> pool.evict(db.connections().get(1).connection()));
    }

    @Test
    void aPurgeClosesIdleConnectionsNowAndOthersOnReturn() throws Exception {
        startFull(3);
        try (Connection held = pool.getConnection()) {
            pool.purge();
            awaitStats("two are replaced", stats -> stats.closed(CloseCause.EVICTED) == 2 && stats.idle() == 2);
            execute(held, "select 1");
        }
        awaitStats("the third is replaced", stats -> stats.closed(CloseCause.EVICTED) == 3 && stats.idle() == 3);
    }

    @Test
    void aPurgeOnReturnLetsEachBeUsedOnceMore() throws Exception {
        startSingle();
        pool.purgeOnReturn();
        assertThat(idsOfLoans(3)).containsExactly(1, 2, 2);
    }

    @Test
    void housekeepingOnRequestFindsDeadIdleConnections() throws Exception {
        startSingle().kill();
        pool.housekeep();
        awaitStats("it is replaced", stats -> stats.opened() == 2);
    }

    private List<Integer> idsOfLoans(int count) throws SQLException {
        List<Integer> ids = new ArrayList<>();
        for (int i = 0; i < count; i++) {
            try (Connection connection = pool.getConnection()) {
                ids.add(db.behind(connection).id());
            }
        }
        return ids;
    }
}

package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;

/** What the pool gives up really ends: sockets, server sessions, locks and threads. */
class LetGoTest {
    @OnEveryDriver
    void droppedHandlesAreRolledBackAndReplaced(RealDriver driver) throws Exception {
        try (Rig rig = new Rig(driver)) {
            rig.createTable(rig.server);
            for (int id = 0; id < Rig.SIZE; id++) {
                insertAndForget(rig, id);
            }

            Rig.await("every leak is found", () -> {
                System.gc();
                return rig.pool.stats().leaks() == Rig.SIZE;
            });

            rig.assertRecovers();
            assertThat(rig.pool.stats().closed(CloseCause.LEAKED)).isEqualTo(Rig.SIZE);
            assertThat(rig.committedRows(rig.server)).isZero();
            // This would wait for any transaction that was still open.
            rig.request("drop table " + rig.table);
        }
    }

    @OnEveryDriver
    void drainEndsAtZeroSocketsAndResumeUsesTheNewPassword(RealDriver driver) throws Exception {
        try (Rig rig = new Rig(driver)) {
            rig.fill();
            rig.awaitSettled();
            try (Connection loan = rig.pool.getConnection()) {
                assertThat(rig.pool.drain(Duration.ZERO).inUse()).isOne();
                Rig.await("only the loan has a socket", () -> rig.proxy.openSockets() == 1);
                Sql.execute(loan, "select 1");
            }
            assertThat(rig.pool.drain(Rig.PATIENCE).isDrained()).isTrue();
            awaitNothingOpen(rig);
            rig.proxy.resetCounters();

            rig.assertBorrowFails(Duration.ofMillis(200), FailureReason.PAUSED);
            rig.server.changePassword(rig.login.user(), "restored");
            rig.pool.setPassword("restored");
            assertThat(rig.proxy.connectAttempts()).isZero();

            rig.pool.resume();
            rig.assertRecovers();
            assertThat(rig.server.failedLogins(rig.login.user())).isZero();
        }
    }

    @OnEveryDriver
    void closeCommitsNothingAndLeavesNothing(RealDriver driver) throws Exception {
        try (Rig rig = new Rig(driver)) {
            rig.createTable(rig.server);
            rig.fill();
            Connection loan = rig.pool.getConnection();
            loan.setAutoCommit(false);
            Sql.insert(loan, rig.table, 1);
            assertThat(rig.threads()).isNotEmpty();

            rig.pool.close();

            assertThatThrownBy(loan::commit).hasMessageContaining("its pool was closed");
            awaitNothingOpen(rig);
            Rig.await("the pool's threads end", () -> rig.threads().isEmpty());
            assertThat(rig.committedRows(rig.server)).isZero();
        }
    }

    private static void insertAndForget(Rig rig, int id) throws SQLException {
        Connection connection = rig.pool.getConnection();
        connection.setAutoCommit(false);
        Sql.insert(connection, rig.table, id);
    }

    private static void awaitNothingOpen(Rig rig) {
        Rig.await("no socket is open", () -> rig.proxy.openSockets() == 0);
        Rig.await("the server has no session", () -> rig.server.sessionCount(rig.login.user()) == 0);
    }
}

package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.StartCheck;
import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Future;

/** Packets vanish, and no socket is told. Stalled connections are never released, so the pool has to free itself. */
abstract class SilentNetworkContract {
    private static final Duration SHORT = Duration.ofSeconds(2);

    /** More than any driver and the pool together send to open a connection. */
    private static final int MOST_MESSAGES_TO_OPEN = 40;

    abstract Rig rig(RealDriver driver) throws SQLException;

    @OnEveryDriver
    void idleConnectionsAreNotLentAndAreReplaced(RealDriver driver) throws Exception {
        try (Rig rig = rig(driver)) {
            Set<Long> old = rig.fill();
            rig.pool.setConnectTimeout(SHORT.multipliedBy(2));
            rig.proxy.stallNew();
            rig.proxy.stallExisting();
            rig.outwaitTrust();

            rig.assertBorrowFails(SHORT, FailureReason.CONNECT_HUNG);
            assertThat(rig.pool.health().status()).isEqualTo(PoolHealth.Status.UNREACHABLE);

            rig.proxy.acceptNew();
            assertThat(rig.fill()).doesNotContainAnyElementsOf(old);
            rig.assertRecovers();
        }
    }

    /** From before the greeting, through the login, to the last query of the pool's set-up. */
    @OnEveryDriver
    void aConnectThatHangsAtAnyStepIsReplacedAndEnds(RealDriver driver) throws Exception {
        List<Rig> rigs = new ArrayList<>();
        try {
            do {
                assertThat(rigs).hasSizeLessThan(MOST_MESSAGES_TO_OPEN);
                rigs.add(rig(driver));
            } while (hangsAfter(rigs.get(rigs.size() - 1), rigs.size() - 1));

            assertThat(rigs).hasSizeGreaterThan(2);
            for (Rig rig : rigs) {
                rig.assertRecovers();
            }
        } finally {
            rigs.forEach(Rig::close);
        }
    }

    @OnEveryDriver
    void aRollbackOnReturnEndsAndCommitsNothing(RealDriver driver) throws Exception {
        try (Rig rig = rig(driver)) {
            rig.createTable(rig.server);
            rig.pool.setMaxSize(1);
            Connection connection = rig.pool.getConnection();
            connection.setAutoCommit(false);
            Sql.insert(connection, rig.table, 1);
            rig.proxy.stallExisting();

            Rig.outcome(Rig.inBackground(() -> {
                connection.close();
                return null;
            }));

            rig.assertRecovers();
            assertThat(rig.pool.stats().closed(CloseCause.NOT_RESET)).isOne();
            rig.proxy.releaseStalled();
            Rig.await("the old session ends", () -> rig.server.sessionCount(rig.login.user()) == 1);
            assertThat(rig.committedRows(rig.server)).isZero();
        }
    }

    @OnEveryDriver
    void abortFreesABorrowerWhoseQueryGetsNoAnswer(RealDriver driver) throws Exception {
        try (Rig rig = rig(driver)) {
            rig.pool.setMaxSize(1);
            Connection connection = rig.pool.getConnection();
            rig.proxy.stallExisting();
            rig.proxy.resetCounters();
            Future<Throwable> query = Rig.inBackground(() -> catchThrowable(() -> rig.sessionId(connection)));
            Rig.await("the query is sent", () -> rig.proxy.roundTrips() > 0);

            connection.abort(Runnable::run);

            assertThat(Rig.outcome(query)).isInstanceOf(SQLException.class);
            rig.assertRecovers();
        }
    }

    @OnEveryDriver
    void closeLeavesNoThreadAndNoSocket(RealDriver driver) throws Exception {
        try (Rig rig = rig(driver)) {
            rig.pool.setMaxSize(3);
            rig.fill();
            rig.proxy.stallNew();
            rig.proxy.stallExisting();

            rig.pool.close();

            rig.awaitSettled();
            assertThat(rig.proxy.openSockets()).isZero();
            Rig.await("the pool's threads end", () -> rig.threads().isEmpty());
        }
    }

    /** Starts the pool with its first connect set to stall. False if opening takes no more messages than these. */
    private static boolean hangsAfter(Rig rig, int messages) throws SQLException {
        rig.pool.setMaxSize(1);
        rig.pool.setConnectTimeout(SHORT.multipliedBy(2));
        rig.pool.setStartCheck(StartCheck.CONTINUE);
        if (messages == 0) {
            rig.proxy.stallNext();
        } else {
            rig.proxy.stallNextAfter(messages);
        }
        rig.pool.start();
        Rig.await(
                "it stalls or opens",
                () -> rig.proxy.stalled() > 0 || rig.pool.stats().opened() > 0);
        if (rig.proxy.stalled() > 0) {
            return true;
        }
        rig.proxy.releaseStalled();
        return false;
    }
}

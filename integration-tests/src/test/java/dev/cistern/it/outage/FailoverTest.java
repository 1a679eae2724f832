package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.pool.PoolHealth;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The pool's server turns read-only under it. The shared server stands in for the new primary. */
class FailoverTest {
    private static final int WRITES = 20;
    private static final OwnServers OLD_PRIMARIES = new OwnServers(PostgresServer::launch, MariaDbServer::launch);

    private Rig rig;
    private String write;

    @AfterEach
    void restoreServer() throws SQLException {
        if (rig != null) {
            rig.close();
            rig.server.setReadOnly(false);
        }
    }

    @AfterAll
    static void stopServers() {
        OLD_PRIMARIES.close();
    }

    @ParameterizedTest
    @EnumSource
    void writesMoveToTheNewPrimaryAndNoneIsReplayed(RealDriver driver) throws Exception {
        setUp(driver);
        rig.fill();
        try (Connection busy = rig.pool.getConnection()) {
            rig.server.setReadOnly(true);
            rig.proxy.switchTo(driver.server().port());

            int failed = rig.errorsIn(WRITES, write).size();

            assertThat(failed).isBetween(1, 2);
            assertThat(rig.committedRows(driver.server())).isEqualTo(WRITES - failed);
            assertThat(Sql.rows(busy, rig.table))
                    .as("a loan goes on, on the old server")
                    .isZero();
        }
        rig.assertRecovers();
        Rig.await("the old server has no session left", () -> rig.server.sessionCount(rig.login.user()) == 0);
        assertThat(rig.pool.health().status()).isEqualTo(PoolHealth.Status.UP);
    }

    @ParameterizedTest
    @EnumSource
    void aNewPrimaryThatComesLateIsFoundByTheNextFailedWrite(RealDriver driver) throws Exception {
        setUp(driver);
        demote();
        rig.fill();
        rig.awaitSettled();
        rig.proxy.switchTo(driver.server().port());

        assertThat(rig.errorsIn(WRITES, write)).hasSizeLessThanOrEqualTo(2);
        assertThat(rig.pool.health().status()).isEqualTo(PoolHealth.Status.UP);
    }

    @ParameterizedTest
    @EnumSource
    void withNoPrimaryReadsGoOnAndHealthSaysSoUntilWritesWork(RealDriver driver) throws Exception {
        setUp(driver);
        demote();
        rig.proxy.resetCounters();
        long start = System.nanoTime();

        assertThat(rig.errorsIn(10 * WRITES, write)).hasSize(10 * WRITES);

        long attempts = rig.proxy.connectAttempts();
        long seconds = Duration.ofNanos(System.nanoTime() - start).toSeconds();
        assertThat(attempts).as("reconnects are paced").isLessThanOrEqualTo(Rig.SIZE + 3 * seconds);
        assertThat(rig.errorsIn(WRITES, "select 1")).isEmpty();
        assertThat(rig.pool.health().status()).isEqualTo(PoolHealth.Status.READ_ONLY);

        rig.server.setReadOnly(false);
        assertThat(rig.errorsIn(WRITES, write)).isEmpty();
        Rig.await("health is UP", () -> rig.pool.health().status() == PoolHealth.Status.UP);
    }

    @ParameterizedTest
    @EnumSource
    void aWriteInADeliberatelyReadOnlyTransactionCostsNoConnection(RealDriver driver) throws Exception {
        setUp(driver);
        Set<Long> sessions = rig.fill();
        try (Connection connection = rig.pool.getConnection()) {
            connection.setAutoCommit(false);
            connection.setReadOnly(true);
            assertWriteRefused(connection);
        }
        String forSession = driver == RealDriver.POSTGRESQL
                ? "set session characteristics as transaction read only"
                : "set session transaction read only";
        for (String sql : List.of("start transaction read only", forSession)) {
            try (Connection connection = rig.pool.getConnection()) {
                Sql.execute(connection, sql);
                assertWriteRefused(connection);
            }
        }

        assertLeftAlone(sessions);
        assertThat(rig.errorsIn(WRITES, write)).isEmpty();
    }

    @ParameterizedTest
    @EnumSource
    void aPoolOfReplicasIsLeftAlone(RealDriver driver) throws Exception {
        setUp(driver);
        rig.server.setReadOnly(true);
        Set<Long> sessions = rig.fill();

        assertThat(rig.errorsIn(WRITES, write)).hasSize(WRITES);

        assertLeftAlone(sessions);
    }

    private void setUp(RealDriver driver) throws SQLException {
        DatabaseServer oldPrimary = OLD_PRIMARIES.of(driver);
        Login login = driver.server().createUser();
        rig = new Rig(driver, oldPrimary, oldPrimary.createUser(login.user(), login.password()));
        rig.createTable(oldPrimary);
        rig.createTable(driver.server());
        write = "insert into " + rig.table + " values (1)";
    }

    private void demote() throws SQLException {
        rig.fill();
        rig.server.setReadOnly(true);
        assertThat(rig.errorsIn(1, write)).hasSize(1);
        Rig.await("health is READ_ONLY", () -> rig.pool.health().status() == PoolHealth.Status.READ_ONLY);
    }

    private void assertWriteRefused(Connection connection) {
        assertThatThrownBy(() -> Sql.execute(connection, write))
                .isInstanceOf(SQLException.class)
                .hasMessageMatching("(?is).*read.only.*");
    }

    private void assertLeftAlone(Set<Long> sessions) throws SQLException {
        assertThat(rig.fill()).isEqualTo(sessions);
        assertThat(rig.pool.health().status()).isEqualTo(PoolHealth.Status.UP);
    }
}

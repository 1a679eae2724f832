package dev.cistern.it.trips;

import static dev.cistern.it.Sql.execute;
import static dev.cistern.it.Sql.number;
import static dev.cistern.it.Sql.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.FaultProxy;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** MariaDB's connection is a class, so the borrower gets the real one. It costs a reset only if it has sent something. */
@Timeout(60)
class MariaDbUnwrapTest {
    private interface Use {
        void on(Connection handle, Connection driver) throws SQLException;
    }

    private final FaultProxy relay = new FaultProxy(RealDriver.MARIADB.server().port());
    private final CisternDataSource pool = RealDriver.MARIADB.pool(relay.port());

    @AfterEach
    void close() {
        pool.close();
        relay.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?useServerPrepStmts=true", "?useCompression=true"})
    void anUnwrapThatSendsNothingCostsNoRoundTrip(String options) throws SQLException {
        start(options);
        for (int loan = 0; loan < 3; loan++) {
            relay.resetCounters();
            try (Connection connection = pool.getConnection()) {
                long id = unwrap(connection).getThreadId();
                assertThat(number(connection, "select connection_id()")).isEqualTo(id);
                assertThat(unwrap(connection).getThreadId()).isEqualTo(id);
                assertThat(number(connection, "select 2")).isEqualTo(2);
            }
            assertThat(relay.roundTrips()).isEqualTo(2);
        }
        assertThat(pool.resetStats().resets()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {"", "?useServerPrepStmts=true", "?useCompression=true"})
    void whateverIsSentThroughItIsReset(String options) throws SQLException {
        start(options);
        assertUndone((handle, driver) -> execute(driver, "set @unseen = 1"));
        assertUndone((handle, driver) -> assertThatThrownBy(
                        () -> execute(driver, "begin not atomic set @unseen = 1; signal sqlstate '45000'; end"))
                .isInstanceOf(SQLException.class));
        assertUndone((handle, driver) -> {
            PreparedStatement statement = driver.prepareStatement("select @unseen := ?");
            statement.setString(1, "long".repeat(10_000));
            statement.execute();
        });
        assertUndone((handle, driver) -> {
            Statement batch = driver.createStatement();
            batch.addBatch("set @unseen = 1");
            batch.addBatch("do 1");
            batch.executeBatch();
        });
        assertUndone((handle, driver) -> driver.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE));
        assertUndone((handle, driver) -> driver.setAutoCommit(false));
        assertUndone((handle, driver) -> driver.setCatalog("information_schema"));
        assertUndone((handle, driver) -> execute(
                handle.createStatement()
                        .unwrap(org.mariadb.jdbc.Statement.class)
                        .getConnection(),
                "set @unseen = 1"));
        assertUndone((handle, driver) -> execute(handle, "set @unseen = 1, sql_notes = 0"));
    }

    @Test
    void aCommandThatWaitsBehindTheHandlesOwnIsNotTakenForIt() throws Exception {
        start("");
        try (Connection connection = pool.getConnection()) {
            Connection driver = unwrap(connection);
            relay.resetCounters();
            relay.stallReplies();
            FutureTask<Long> own = new FutureTask<>(() -> number(connection, "select 1"));
            new Thread(own).start();
            Await.until("the handle's query is on its way", () -> relay.roundTrips() == 1);
            FutureTask<String> other = new FutureTask<>(() -> text(driver, "select @unseen := 1"));
            Thread behind = new Thread(other);
            behind.start();
            Await.until("the other waits for the driver", () -> behind.getState() == Thread.State.WAITING);
            relay.releaseStalled();
            assertThat(own.get()).isOne();
            assertThat(other.get()).isEqualTo("1");
        }
        assertClean();
    }

    @Test
    void settingsAndWorkAreUndoneWithoutAReset() throws SQLException {
        start("");
        try (Connection connection = pool.getConnection()) {
            execute(connection, "create table if not exists unwrapped_work (id int)");
        }
        long resets = pool.resetStats().resets();
        try (Connection connection = pool.getConnection()) {
            Connection driver = unwrap(connection);
            driver.setNetworkTimeout(Runnable::run, 12_345);
            driver.setClientInfo("tenant", "a");
            connection.setTransactionIsolation(Connection.TRANSACTION_SERIALIZABLE);
            connection.setAutoCommit(false);
            execute(connection, "set @unseen = 1", "insert into unwrapped_work values (1)");
        }
        assertThat(pool.resetStats().resets()).as("the undoing of the variable").isEqualTo(resets + 1);
        assertThat(pool.resetStats().toString()).doesNotContain("unwrap");
        assertClean();
        try (Connection connection = pool.getConnection()) {
            assertThat(number(connection, "select count(*) from unwrapped_work"))
                    .isZero();
        }
    }

    @Test
    void aMarkIsNotTrustedUntilACommandHasWipedOneOut() throws SQLException {
        start("");
        for (int loan = 0; loan < 3; loan++) {
            try (Connection connection = pool.getConnection()) {
                unwrap(connection);
            }
            assertThat(pool.resetStats().resets()).isOne();
        }
    }

    @Test
    void anUnwrapDoesNotUncoverAnotherThreadsKey() throws Exception {
        start("");
        FutureTask<Boolean> insert = new FutureTask<>(() -> {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "create table if not exists unwrapped_keys (id serial)");
            }
            try (Connection connection = pool.getConnection()) {
                execute(connection, "insert into unwrapped_keys values ()");
            }
            return true;
        });
        new Thread(insert).start();
        insert.get();
        try (Connection connection = pool.getConnection()) {
            unwrap(connection);
            number(connection, "select 1");
            assertThatThrownBy(() -> number(connection, "select last_insert_id()"))
                    .hasMessageContaining("getGeneratedKeys");
        }
    }

    /** The handle's own commands come before and after the use, and must not cover its traces. */
    private void assertUndone(Use use) throws SQLException {
        long resets = pool.resetStats().resets();
        try (Connection connection = pool.getConnection()) {
            Connection driver = unwrap(connection);
            number(connection, "select 1");
            use.on(connection, driver);
            unwrap(connection);
            number(connection, "select 1");
        }
        assertThat(pool.resetStats().resets()).isEqualTo(resets + 1);
        assertClean();
    }

    private void assertClean() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            assertThat(text(connection, "select concat_ws(' ', @unseen, @@autocommit + 0, @@tx_isolation, database())"))
                    .isEqualTo(
                            "1 REPEATABLE-READ " + RealDriver.MARIADB.server().database());
            Connection driver = unwrap(connection);
            assertThat(driver.getNetworkTimeout()).isZero();
            assertThat(driver.getClientInfo()).isEmpty();
        }
    }

    private void start(String options) throws SQLException {
        pool.setUrl(pool.getUrl() + options);
        pool.setMaxSize(1);
        pool.setValidationInterval(Duration.ofHours(1));
        pool.setValidationTimeout(Duration.ofSeconds(30));
        pool.start();
    }

    private static org.mariadb.jdbc.Connection unwrap(Connection connection) throws SQLException {
        return connection.unwrap(org.mariadb.jdbc.Connection.class);
    }
}

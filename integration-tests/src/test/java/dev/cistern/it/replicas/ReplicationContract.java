package dev.cistern.it.replicas;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.BorrowFailure;
import dev.cistern.CisternBuilder;
import dev.cistern.CisternDataSource;
import dev.cistern.HostStatus;
import dev.cistern.LeaseMode;
import dev.cistern.ReadFrom;
import dev.cistern.it.Sql;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.server.ReplicatedServer;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import javax.sql.DataSource;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.TransactionTemplate;

/** A pool on a real primary and its replicas. Servers are slow to start, so the tests that spoil them come last. */
@TestInstance(TestInstance.Lifecycle.PER_CLASS)
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
abstract class ReplicationContract {
    private final List<ReplicatedServer> replicas = new ArrayList<>();
    private final String portQuery;
    private final int replicaCount;
    ReplicatedServer primary;

    ReplicationContract(int replicaCount, String portQuery) {
        this.replicaCount = replicaCount;
        this.portQuery = portQuery;
    }

    abstract ReplicatedServer launchPrimary();

    @BeforeAll
    void launch() throws SQLException {
        primary = launchPrimary();
        try (Connection connection = primary.connect()) {
            Sql.execute(connection, "create table t (id int primary key)");
        }
        for (int i = 0; i < replicaCount; i++) {
            replicas.add(primary.launchReplica());
        }
    }

    @AfterAll
    void closeServers() {
        replicas.forEach(ReplicatedServer::close);
        if (primary != null) {
            primary.close();
        }
    }

    @Order(1)
    @ParameterizedTest
    @EnumSource
    void springsReadOnlyTransactionsGoToReplicasWithNoOtherChange(LeaseMode mode) {
        try (CisternDataSource pool = builder().leaseMode(mode).build()) {
            JdbcTemplate jdbc = new JdbcTemplate(pool);
            TransactionTemplate writing = new TransactionTemplate(new DataSourceTransactionManager(pool));
            TransactionTemplate reading = new TransactionTemplate(writing.getTransactionManager());
            reading.setReadOnly(true);
            for (int i = 0; i < 3; i++) {
                int id = mode == LeaseMode.SESSION ? i : 10 + i;
                assertThat(portIn(reading, jdbc)).isIn(replicaPorts());
                writing.executeWithoutResult(status -> jdbc.update("insert into t values (?)", id));
                assertThat(portIn(writing, jdbc)).isEqualTo(primary.port());
            }
            reading.setIsolationLevel(TransactionDefinition.ISOLATION_SERIALIZABLE);
            assertThat(portIn(reading, jdbc)).isEqualTo(primary.port());
            reading.setIsolationLevel(TransactionDefinition.ISOLATION_DEFAULT);
            for (int i = 0; i < 4; i++) {
                assertThat(portIn(reading, jdbc)).isIn(replicaPorts());
            }
        }
    }

    @Order(2)
    @Test
    void oneHandleReadsOnAReplicaAndThenWrites() throws SQLException {
        String primaryUrl = primary.url();
        String replicaUrl = replicas.get(0).url();
        String user = primary.user();
        String password = primary.password();
        // sample: replicas
        try (CisternDataSource pool = CisternDataSource.builder()
                        .hosts(primaryUrl + ", " + replicaUrl)
                        .username(user)
                        .password(password)
                        .readFrom(ReadFrom.PREFER_REPLICA)
                        .build();
                Connection connection = pool.getConnection();
                var statement = connection.createStatement()) {
            connection.setReadOnly(true);
            statement.executeQuery("select 1").close(); // on the replica
            connection.setReadOnly(false);
            statement.executeUpdate("insert into t values (100)"); // on the primary
        }
        // end sample
        Await.until("the row is replicated", () -> has(replicas.get(0), 100));
    }

    @Order(3)
    @Test
    void aReplicaIsLeftOutWhileItLags() throws Exception {
        try (CisternDataSource pool = builder().maxReplicaLag(ofSeconds(1)).build()) {
            Await.until("a replica is read", () -> port(pool, true) != primary.port());
            for (ReplicatedServer replica : replicas) {
                replica.setApplying(false);
            }
            insert(pool, 200);
            Await.until("reads fall back", () -> port(pool, true) == primary.port());
            for (ReplicatedServer replica : replicas) {
                replica.setApplying(true);
            }
            Await.until("reads return", () -> port(pool, true) != primary.port());

            // Once the last write is older than the limit, a measure by commit times would call the replica late.
            long written = System.nanoTime();
            Await.until(
                    "the idle primary's replica is still read",
                    () -> port(pool, true) != primary.port()
                            && System.nanoTime() - written > ofSeconds(2).toNanos());
        }
    }

    @Order(4)
    @Test
    void losingAReplicaFailsNoReadThatHadNotStarted() {
        ReplicatedServer lost = replicas.get(0);
        try (CisternDataSource pool = builder().build()) {
            Await.until("the replica is read", () -> port(pool, true) == lost.port());
            lost.kill();
            for (int i = 0; i < 20; i++) {
                assertThat(port(pool, true)).isNotEqualTo(lost.port());
            }
            lost.start();
            Await.until("the replica is read again", () -> port(pool, true) == lost.port());
        }
    }

    @Order(5)
    @Test
    void writesFollowAPromotionAndStopWhenTheOldPrimaryReturns() throws Exception {
        ReplicatedServer heir = replicas.get(replicas.size() - 1);
        try (CisternDataSource pool = builder().maxSize(1).build()) {
            insert(pool, 300);
            Await.until("the heir is read", () -> port(pool, true) == heir.port());
            Await.until("the row is replicated", () -> has(heir, 300));
            primary.kill();
            Await.until("the loss is seen", () -> !pool.health().detail().contains("is a primary"));
            assertRefused(pool, FailureReason.NO_PRIMARY);
            assertThat(port(pool, true)).isIn(replicaPorts());

            CompletableFuture<Integer> waiting = CompletableFuture.supplyAsync(() -> port(pool, false));
            heir.promote();
            assertThat(waiting.get(60, TimeUnit.SECONDS)).isEqualTo(heir.port());
            insert(pool, 301);
            HostStatus promoted = pool.hostStatus().get(replicas.size() - 1);
            assertThat(promoted.role()).isEqualTo(HostStatus.Role.PRIMARY);
            assertThat(promoted.stats().opened())
                    .as("the standby's connection is kept")
                    .isOne();
            for (ReplicatedServer other : replicas.subList(0, replicas.size() - 1)) {
                other.follow(heir);
                assertThat(port(pool, true)).isEqualTo(other.port());
            }

            primary.start();
            Await.until("the return is seen", () -> pool.health().detail().matches(".*is a primary.*is a primary.*"));
            assertRefused(pool, FailureReason.SEVERAL_PRIMARIES);
            primary.setReadOnly(true);
            insert(pool, 302);
            assertThat(has(heir, 302)).isTrue();
            assertThat(has(primary, 302)).isFalse();
        }
    }

    CisternBuilder builder() {
        String standbys = replicas.stream().map(ReplicatedServer::url).collect(Collectors.joining(","));
        return CisternDataSource.builder()
                .hosts(standbys + "," + primary.url())
                .username(primary.user())
                .password(primary.password())
                .validationTimeout(ofSeconds(20))
                .readFrom(ReadFrom.PREFER_REPLICA);
    }

    private List<Integer> replicaPorts() {
        return replicas.stream().map(ReplicatedServer::port).toList();
    }

    private Integer portIn(TransactionTemplate transaction, JdbcTemplate jdbc) {
        return transaction.execute(status -> jdbc.queryForObject(portQuery, Integer.class));
    }

    int port(DataSource pool, boolean readOnly) {
        try (Connection connection = pool.getConnection()) {
            connection.setReadOnly(readOnly);
            return (int) Sql.number(connection, portQuery);
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }

    private static void assertRefused(CisternDataSource pool, FailureReason reason) throws SQLException {
        try (Connection connection = pool.getConnection(ofSeconds(0))) {
            assertThatThrownBy(() -> Sql.insert(connection, "t", 999))
                    .extracting(failure -> ((BorrowFailure) failure).reason())
                    .isEqualTo(reason);
        }
    }

    private static void insert(DataSource pool, int id) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            Sql.insert(connection, "t", id);
        }
    }

    private static boolean has(ReplicatedServer server, int id) {
        try (Connection connection = server.connect()) {
            return Sql.rows(connection, "t where id = " + id) == 1;
        } catch (SQLException e) {
            throw new AssertionError(e);
        }
    }
}

package dev.cistern;

import static dev.cistern.PoolFixture.inBackground;
import static dev.cistern.PoolFixture.reasonOf;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.HostStatus.Role;
import dev.cistern.PoolFixture.Borrower;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolHealth.Status;
import dev.cistern.pool.PoolListener;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.stub.StubDatabase;
import java.lang.management.ManagementFactory;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import javax.management.ObjectName;
import org.junit.jupiter.api.Test;

/** What each operation of a data source means when it has several hosts. */
class HostOperationsTest extends HostsFixture {
    @Test
    void capsCountsAndHealthArePerHost() throws Exception {
        pool.resize(1, 1);
        last.die();
        try (Connection writer = pool.getConnection();
                Connection reader = reader()) {
            serverOf(writer);
            serverOf(reader);
            assertThat(pool.stats().inUse()).isEqualTo(2);
            assertThat(pool.holders()).hasSize(2);
            assertThat(pool.health().status()).isEqualTo(Status.BUSY);
            List<HostStatus> hosts = pool.hostStatus();
            assertThat(hosts).map(HostStatus::role).containsExactly(Role.REPLICA, Role.PRIMARY, Role.UNKNOWN);
            assertThat(hosts).map(host -> host.stats().inUse()).containsExactly(1, 1, 0);
            assertThat(hosts)
                    .map(host -> host.health().status())
                    .containsExactly(Status.BUSY, Status.BUSY, Status.UNREACHABLE);
            try (Connection third = pool.getConnection(Duration.ZERO)) {
                assertThat(reasonOf(catchThrowable(() -> serverOf(third)))).isEqualTo(FailureReason.EXHAUSTED);
            }
        }
    }

    @Test
    void resizingPurgingAndEvictingReachTheHosts() throws Exception {
        pool.start();
        pool.resize(3, 3);
        advanceUntil(ofSeconds(4), () -> pool.stats().idle() == 9);
        pool.purge();
        advanceUntil(ofSeconds(4), () -> pool.stats().closed(CloseCause.EVICTED) == 9);
        try (Connection connection = reader()) {
            serverOf(connection);
            pool.evict(connection);
        }
        advanceUntil(ofSeconds(4), () -> pool.stats().closed(CloseCause.EVICTED) == 10);
    }

    @Test
    void aDrainClosesTheProbesTooAndResumingAsksAgain() throws Exception {
        write();
        assertThat(pool.drain(ofSeconds(20)).isDrained()).isTrue();
        Borrower<Server> writer = inBackground(this::write);
        run(ofSeconds(1));
        assertThat(servers).allMatch(server -> server.db.openNow() == 0);
        assertThat(pool.health().status()).isEqualTo(Status.PAUSED);
        primary.become(Role.REPLICA);
        first.become(Role.PRIMARY);
        pool.resume();
        assertThat(finished(ofMillis(200), writer).get()).isSameAs(first);
    }

    @Test
    void closingFailsWaitersAndEndsTheThreads() throws Exception {
        primary.become(Role.REPLICA);
        pool.setName("closing-hosts");
        Borrower<Server> writer = inBackground(this::write);
        Await.until("the writer waits", () -> pool.stats().waiting() > 0);
        pool.close();
        assertThat(reasonOf(writer.failure())).isEqualTo(FailureReason.CLOSED);
        assertThat(reasonOf(catchThrowable(pool::getConnection))).isEqualTo(FailureReason.CLOSED);
        assertThat(pool.health().status()).isEqualTo(Status.CLOSED);
        Await.until(
                "the threads end",
                () -> Thread.getAllStackTraces().keySet().stream()
                        .noneMatch(thread -> thread.getName().contains("closing-hosts")));
    }

    @Test
    void aStartWithoutAPrimaryFailsAndCanBeRepeated() throws Exception {
        primary.become(Role.REPLICA);
        assertThat(reasonOf(catchThrowable(pool::start))).isEqualTo(FailureReason.NO_PRIMARY);
        pool.setReadFrom(ReadFrom.PRIMARY);
        first.become(Role.PRIMARY);
        pool.start();
        assertThat(read()).isSameAs(first);
    }

    @Test
    void listenersHearOfEveryHostAndOfOnlyRealFailures() throws Exception {
        List<Long> opened = new CopyOnWriteArrayList<>();
        List<FailureReason> failures = new CopyOnWriteArrayList<>();
        pool.resize(1, 1);
        pool.setAcquireTimeout(ofSeconds(2));
        pool.addListener(new PoolListener() {
            @Override
            public void opened(long id, Duration took) {
                opened.add(id);
            }

            @Override
            public void borrowFailed(FailureReason reason, Duration waited, String message) {
                failures.add(reason);
            }
        });
        try (Connection held = pool.getConnection()) {
            serverOf(held);
            primary.become(Role.REPLICA);
            finished(ofSeconds(4), inBackground(this::write));
        }
        Await.until("the failure is heard", () -> !failures.isEmpty());
        assertThat(failures).containsExactly(FailureReason.NO_PRIMARY);
        assertThat(opened).hasSize(3).doesNotHaveDuplicates();
    }

    @Test
    void otherUsersAndAsynchronousBorrowersAreRoutedToo() throws Exception {
        try (Connection connection = pool.getConnection("ann", "pw")) {
            connection.setReadOnly(true);
            assertThat(serverOf(connection)).isIn(first, last);
            assertThat(connection.getMetaData().getUserName()).isEqualTo("ann");
        }
        try (Connection connection = pool.getConnectionAsync().get()) {
            assertThat(serverOf(connection)).isSameAs(primary);
        }
    }

    @Test
    void statisticsOfOneTextAreAddedUp() throws Exception {
        pool.setSqlStatisticsSize(10);
        write();
        read();
        assertThat(pool.sqlStats())
                .singleElement()
                .extracting(SqlStats::executions)
                .isEqualTo(2L);
    }

    @Test
    void noSecretOfAnyUrlIsShown() throws Exception {
        pool.setHosts(first.db.url() + "?password=first-secret, " + last.db.url() + "?token=last-secret");
        pool.setName("secret-hosts");
        pool.setJmx(true);
        pool.setFailFast(true);
        first.db.fail("Statement.executeQuery", () -> new SQLException("no luck with first-secret"));
        last.db.fail("connect", () -> new SQLException("no luck with last-secret", "08001"));
        Throwable failure = finished(ofSeconds(1), inBackground(this::write)).failure();
        assertThat(reasonOf(failure)).isEqualTo(FailureReason.UNREACHABLE);
        pool.concealSecrets();
        ObjectName name = new ObjectName("dev.cistern:type=Pool,name=\"secret-hosts\"");
        var jmx = ManagementFactory.getPlatformMBeanServer();
        String[] lines = (String[]) jmx.getAttribute(name, "HostStatus");
        assertThat(lines).hasSize(2);
        String shown = "" + failure + failure.getCause() + pool.health() + pool.getHosts() + List.of(lines)
                + jmx.getAttribute(name, "Hosts");
        assertThat(shown).contains("no luck").doesNotContain("first-secret", "last-secret");
    }

    @Test
    void aDatabaseWithNoRolesIsRefused() {
        try (StubDatabase one = new StubDatabase();
                StubDatabase two = new StubDatabase()) {
            pool.setHosts(one.url() + " " + two.url());
            Throwable failure = catchThrowable(pool::start);
            assertThat(reasonOf(failure)).isEqualTo(FailureReason.MISCONFIGURED);
            assertThat(failure).hasMessageContaining("cannot be asked for its role");
        }
    }

    @Test
    void contradictionsAreRefused() {
        String two = "jdbc:stub:1,jdbc:stub:2";
        refused(CisternDataSource.builder().hosts("jdbc:postgresql://a,b/app"), "two or more whole JDBC URLs");
        refused(CisternDataSource.builder().hosts("jdbc:stub:1, jdbc:stub:1"), "listed twice");
        refused(CisternDataSource.builder().hosts(two).url("jdbc:stub:3"), "url and hosts exclude");
        refused(CisternDataSource.builder().url("jdbc:stub:1").readFrom(ReadFrom.REPLICA), "in hosts");
        refused(CisternDataSource.builder().hosts(two).maxReplicaLag(ofSeconds(1)), "until readFrom");
        refused(
                CisternDataSource.builder()
                        .hosts(two)
                        .readFrom(ReadFrom.REPLICA)
                        .maxReplicaLag(ofMillis(5)),
                "200ms or more");
    }

    private static void refused(CisternBuilder builder, String why) {
        assertThatThrownBy(builder::build).hasMessageContaining(why);
    }
}

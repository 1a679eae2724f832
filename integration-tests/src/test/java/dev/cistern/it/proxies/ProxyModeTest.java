package dev.cistern.it.proxies;

import static dev.cistern.it.Sql.execute;
import static dev.cistern.it.Sql.number;
import static dev.cistern.it.Sql.text;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.Routes;
import dev.cistern.it.RealDriver;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.PgBouncer;
import dev.cistern.testkit.server.PostgresServer;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.postgresql.PGConnection;
import org.postgresql.ds.PGSimpleDataSource;

/** What a pool with default settings makes of PgBouncer in each mode. */
class ProxyModeTest {
    private final PostgresServer server = PostgresServer.shared();

    @Test
    void sessionModeRestrictsNothingAndStillResets() throws SQLException {
        server.execute("create schema behind_bouncer authorization " + server.user());
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 5);
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port())) {
            SessionWork.migrate(pool, "behind_bouncer");
            SessionWork.useAndLeaveNothing(pool);

            assertThat(Routes.allBehindProxy(pool)).containsOnly(true);
            assertThat(pool.stats().closedTotal()).isZero();
            assertThat(threshold(pool)).isEqualTo(5);
        }
    }

    @Test
    void sessionModeWithNoSessionLeftForASecondLoginStarts() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 1);
                CisternDataSource pool = new CisternDataSource()) {
            pool.setDataSource(source(bouncer));
            pool.setMaxSize(1);
            pool.setConnectTimeout(Duration.ofSeconds(4));
            pool.start();

            SessionWork.useAndLeaveNothing(pool);
        }
    }

    /** With that option, pgjdbc logs in on a thread of its own. */
    @Test
    void aLoginTimeoutDoesNotHideThatTheSecondLoginWaitsForASession() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 1);
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port())) {
            pool.setUrl(pool.getUrl() + "?loginTimeout=30");
            pool.resize(1, 1);
            pool.setConnectTimeout(Duration.ofSeconds(3));
            pool.setInitSql("set work_mem = '5MB'");

            try (Connection connection = pool.getConnection()) {
                assertThat(text(connection, "show work_mem")).isEqualTo("5MB");
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1,0", "3,0", "2,1", "3,1"})
    void transactionModeIsFoundHoweverSessionsAreDealtOut(int sessions, int roundRobin) throws SQLException {
        try (PgBouncer bouncer =
                        PgBouncer.launch(server, "transaction", sessions, "server_round_robin = " + roundRobin);
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port())) {
            openSessions(bouncer, sessions);

            try (Connection first = pool.getConnection();
                    Connection second = pool.getConnection()) {
                for (Connection connection : List.of(first, second)) {
                    assertThatThrownBy(() -> execute(connection, "set lock_timeout = 7"))
                            .hasMessageContaining("SET LOCAL");
                }
            }
            assertThat(Routes.allBehindProxy(pool)).containsOnly(true);
        }
    }

    /** The set-up's schema and a borrower's SET would each reach the other client, which has the same server session. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void nothingReachesAnotherClientWhileTheSecondLoginFailsOrHangs(boolean hangs) throws SQLException {
        CompletableFuture<Boolean> over = new CompletableFuture<>();
        try (PgBouncer bouncer = PgBouncer.launch(server, "transaction", 1);
                Connection other = source(bouncer).getConnection();
                CisternDataSource pool = troubledPool(bouncer, number -> {
                    if (!hangs) {
                        throw new SQLException("no more connections allowed", "08004");
                    }
                    over.join();
                })) {
            pool.setSchema("information_schema");
            try (Connection connection = pool.getConnection()) {
                assertThatThrownBy(() -> execute(connection, "set lock_timeout = 7"))
                        .hasMessageContaining("proxyPooling=session");
                assertThat(text(connection, "select current_schema()")).isEqualTo("information_schema");
                assertThat(text(other, "select current_schema() || ' ' || current_setting('lock_timeout')"))
                        .isEqualTo("public 0");
            } finally {
                over.complete(true);
            }
        }
    }

    @Test
    void oneRefusedSecondLoginRestrictsNothingInSessionMode() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 3);
                CisternDataSource pool = troubledPool(bouncer, refusing(1))) {
            pool.setInitSql("set work_mem = '5MB'");
            try (Connection connection = pool.getConnection()) {
                assertThat(text(connection, "show work_mem")).isEqualTo("5MB");
            }
            assertThat(pool.stats().opened()).isOne();
        }
    }

    /** The pool is full, so only the replacement of its connection brings another trial. */
    @ParameterizedTest
    @CsvSource({"session,5", "transaction,0"})
    void theModeIsFoundOnceASecondLoginGetsIn(String mode, int threshold) throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, mode, 3);
                CisternDataSource pool = troubledPool(bouncer, refusing(3))) {
            pool.start();
            Await.until("the third trial is over", () -> pool.stats().opened() == 3);

            assertThat(threshold(pool)).isEqualTo(threshold);
            assertThat(pool.stats().opened()).isEqualTo(3);
        }
    }

    @Test
    void aLaterConnectLiftsTheRulesAfterEveryTrialHasFailed() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 3);
                CisternDataSource pool = troubledPool(bouncer, refusing(4))) {
            pool.start();
            Await.until("the third trial is over", () -> pool.stats().opened() == 3);
            assertThat(threshold(pool)).isZero();

            pool.resize(2, 2);
            Await.until(
                    "the restricted connection is closed", () -> pool.stats().closedTotal() == 3);
            SessionWork.useAndLeaveNothing(pool);
        }
    }

    @Test
    void aSecondLoginThatCameTooLateIsGivenLongerNextTime() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 3);
                CisternDataSource pool = troubledPool(
                        bouncer,
                        number -> new CompletableFuture<>()
                                .completeOnTimeout(true, 1100, TimeUnit.MILLISECONDS)
                                .join())) {
            pool.start();
            Await.until("the second trial is over", () -> pool.stats().opened() >= 2);
            SessionWork.useAndLeaveNothing(pool);
        }
    }

    @Test
    void sessionModeWithNoSessionLeftIsTriedOnlyThreeTimes() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "session", 1);
                FaultProxy relay = new FaultProxy(bouncer.port());
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(relay.port())) {
            pool.resize(1, 1);
            pool.setConnectTimeout(Duration.ofSeconds(1));
            pool.getConnection().close();

            Await.until("the third trial is over", () -> pool.stats().opened() == 3 && relay.openSockets() == 1);
            SessionWork.useAndLeaveNothing(pool);
            assertThat(pool.stats().opened()).isEqualTo(3);
            assertThat(relay.connectAttempts()).isEqualTo(6);
        }
    }

    @Test
    void transactionModeIsFoundWhereTheProxyWipesEachSession() throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "transaction", 1, "server_reset_query_always = 1");
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port())) {
            assertThat(threshold(pool)).isZero();
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"url", "property", "dataSource"})
    void theUsersOwnPrepareThresholdStays(String where) throws SQLException {
        try (PgBouncer bouncer = PgBouncer.launch(server, "transaction", 1);
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(bouncer.port())) {
            switch (where) {
                case "url" -> pool.setUrl(pool.getUrl() + "?prepareThreshold=5");
                case "property" -> pool.addDriverProperty("prepareThreshold", "5");
                default -> {
                    PGSimpleDataSource source = source(bouncer);
                    source.setPrepareThreshold(7);
                    pool.setUrl(null);
                    pool.setDataSource(source);
                }
            }

            assertThat(threshold(pool)).isEqualTo(where.equals("dataSource") ? 7 : 5);
            try (Connection connection = pool.getConnection()) {
                assertThatThrownBy(() -> execute(connection, "listen news")).hasMessageContaining("SET LOCAL");
            }
        }
    }

    @Test
    void aRelayOfBytesIsNoProxyAndCostsNoSecondLogin() throws SQLException {
        try (FaultProxy relay = new FaultProxy(server.port());
                CisternDataSource pool = RealDriver.POSTGRESQL.pool(relay.port())) {
            pool.setMaxSize(1);
            pool.start();

            assertThat(Routes.allBehindProxy(pool)).containsExactly(false);
            assertThat(relay.connectAttempts()).isOne();
        }
    }

    @Test
    void aServerThatIsReachedDirectlyIsAskedNothingThatFails() throws SQLException {
        try (CisternDataSource pool = RealDriver.POSTGRESQL.pool()) {
            pool.setUrl(server.url(server.port(), server.createDatabase()));
            try (Connection connection = pool.getConnection()) {
                text(connection, "select pg_stat_force_next_flush()");
                assertThat(number(
                                connection,
                                "select xact_rollback from pg_stat_database where datname = current_database()"))
                        .isZero();
            }
            assertThat(Routes.allBehindProxy(pool)).containsOnly(false);
        }
    }

    private interface Trouble {
        void beforeSecondLogin(int number) throws SQLException;
    }

    private static Trouble refusing(int logins) {
        return number -> {
            if (number <= logins) {
                throw new SQLException("no more connections allowed", "08004");
            }
        };
    }

    /** A pool of one, with trouble for the logins that only serve to find out the proxy's mode. */
    private CisternDataSource troubledPool(PgBouncer bouncer, Trouble trouble) {
        AtomicInteger secondLogins = new AtomicInteger();
        PGSimpleDataSource source = new PGSimpleDataSource() {
            @Override
            public Connection getConnection(String user, String password) throws SQLException {
                if (StackWalker.getInstance()
                        .walk(frames ->
                                frames.anyMatch(frame -> frame.getClassName().endsWith(".ProxyWitness")))) {
                    trouble.beforeSecondLogin(secondLogins.incrementAndGet());
                }
                return super.getConnection(user, password);
            }
        };
        CisternDataSource pool = new CisternDataSource();
        pool.setDataSource(pointAt(bouncer, source));
        pool.resize(1, 1);
        pool.setConnectTimeout(Duration.ofSeconds(2));
        return pool;
    }

    private static int threshold(CisternDataSource pool) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            return connection.unwrap(PGConnection.class).getPrepareThreshold();
        }
    }

    private PGSimpleDataSource source(PgBouncer bouncer) {
        return pointAt(bouncer, new PGSimpleDataSource());
    }

    private PGSimpleDataSource pointAt(PgBouncer bouncer, PGSimpleDataSource source) {
        source.setUrl(server.url(bouncer.port(), server.database()));
        source.setUser(server.user());
        source.setPassword(server.password());
        return source;
    }

    /** PgBouncer opens a session only when all that it has are in transactions. */
    private void openSessions(PgBouncer bouncer, int count) throws SQLException {
        List<Connection> clients = new ArrayList<>();
        while (clients.size() < count) {
            Connection client = DriverManager.getConnection(
                    server.url(bouncer.port(), server.database()), server.user(), server.password());
            clients.add(client);
            execute(client, "begin");
        }
        for (Connection client : clients) {
            execute(client, "commit");
            client.close();
        }
    }
}

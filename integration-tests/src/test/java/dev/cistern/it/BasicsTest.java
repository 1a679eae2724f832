package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.CisternDataSource;
import dev.cistern.Isolation;
import dev.cistern.PermanentBorrowException;
import dev.cistern.it.Backend.Way;
import dev.cistern.pool.FailureReason;
import dev.cistern.testkit.Await;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;
import org.junit.jupiter.params.provider.MethodSource;

/** The main job, on every driver and through every way of configuring a pool. */
class BasicsTest {
    static Stream<Arguments> everyWay() {
        return Stream.of(Backend.values())
                .flatMap(backend -> Stream.of(Way.values()).map(way -> Arguments.of(backend, way)));
    }

    static Stream<Arguments> everyNetworkWay() {
        return everyWay().filter(arguments -> arguments.get()[0] != Backend.H2);
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void concurrentBorrowersShareAFewConnections(Backend backend, Way way) throws Exception {
        int threads = 6;
        int rounds = 20;
        String table = backend.newTable();
        Set<Long> sessions = ConcurrentHashMap.newKeySet();
        ExecutorService executor = Executors.newFixedThreadPool(threads);
        CisternDataSource pool = backend.pool(way, backend.url());
        try (pool) {
            pool.setMaxSize(3);
            List<Callable<Void>> borrowers = new ArrayList<>();
            for (int id = 0; id < threads * rounds; id++) {
                int row = id;
                borrowers.add(() -> {
                    try (Connection connection = pool.getConnection();
                            PreparedStatement insert =
                                    connection.prepareStatement("insert into " + table + " values (?)")) {
                        connection.setAutoCommit(false);
                        sessions.add(backend.sessionId(connection));
                        insert.setInt(1, row);
                        insert.executeUpdate();
                        if (row % 2 == 0) {
                            connection.commit();
                        }
                    }
                    return null;
                });
            }
            for (Future<Void> outcome : executor.invokeAll(borrowers)) {
                outcome.get();
            }
            assertThat(pool.stats().borrows()).isEqualTo((long) threads * rounds);
            assertThat(pool.stats().closed()).isEmpty();
        } finally {
            executor.shutdown();
        }
        assertThat(sessions).hasSizeBetween(1, 3);
        assertThat(backend.committedRows(table)).isEqualTo(threads * rounds / 2);
        Await.until("the pool has closed everything", () -> pool.stats().isDrained());
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void everyBorrowerGetsTheConfiguredDefaults(Backend backend, Way way) throws SQLException {
        String namespace = backend.newNamespace();
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            pool.setAutoCommit(false);
            pool.setTransactionIsolation(Isolation.SERIALIZABLE);
            if (backend.isMySqlFamily()) {
                pool.setCatalog(namespace);
            } else {
                pool.setSchema(namespace);
            }
            for (int loan = 0; loan < 3; loan++) {
                try (Connection connection = pool.getConnection()) {
                    connection.rollback();
                    assertThat(connection.getAutoCommit()).isFalse();
                    assertThat(connection.getTransactionIsolation()).isEqualTo(Connection.TRANSACTION_SERIALIZABLE);
                    assertThat(backend.isMySqlFamily() ? connection.getCatalog() : connection.getSchema())
                            .isEqualTo(namespace);
                    assertThat(backend.isolation(connection)).isEqualTo("SERIALIZABLE");
                    assertThat(backend.namespace(connection)).isEqualTo(namespace);
                    changeSession(backend, connection);
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("everyNetworkWay")
    void aReadOnlyPoolCanBeSetUpAndThenRefusesWrites(Backend backend, Way way) throws SQLException {
        String table = backend.newTable();
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            pool.setReadOnly(true);
            pool.setAutoCommit(false);
            pool.setInitSql("delete from " + table);
            for (int loan = 0; loan < 3; loan++) {
                try (Connection connection = pool.getConnection()) {
                    assertThat(connection.isReadOnly()).isTrue();
                    changeSession(backend, connection);
                    assertThatThrownBy(() -> Sql.insert(connection, table, 1)).hasMessageFindingMatch("(?i)read.only");
                }
            }
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void initSqlMayHaveSeveralStatements(Backend backend, Way way) throws SQLException {
        String table = backend.newTable();
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            pool.setAutoCommit(false);
            pool.setInitSql("insert into %s values (length('a;b')); -- a comment; with a semicolon\n".formatted(table)
                    + "insert into %s values (4);".formatted(table));
            pool.start();
            assertThat(backend.committedRows(table)).isEqualTo(2);
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aWrongPasswordIsARejectedLogin(Backend backend, Way way) throws SQLException {
        backend.connect().close();
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            pool.setPassword("not-the-one");
            assertThat(refusal(pool, FailureReason.REJECTED_LOGIN))
                    .containsPattern("(?i)password")
                    .doesNotContain("not-the-one");
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void aMissingPasswordIsARejectedLogin(Backend backend, Way way) throws SQLException {
        backend.connect().close();
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            pool.setPassword(null);
            assertThat(refusal(pool, FailureReason.REJECTED_LOGIN)).containsPattern("(?i)password");
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void anUnknownDatabaseIsAMisconfiguration(Backend backend, Way way) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url("app_missing"))) {
            assertThat(refusal(pool, FailureReason.MISCONFIGURED)).contains("app_missing");
        }
    }

    @ParameterizedTest
    @MethodSource("everyWay")
    void badInitSqlIsAMisconfiguration(Backend backend, Way way) throws SQLException {
        String table = backend.newTable();
        String unknownFunction = "select no_such_function()";
        String duplicateKey = "insert into " + table + " values (1), (1)";
        for (String sql : List.of("selec 1", unknownFunction, duplicateKey)) {
            try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
                pool.setInitSql(sql);
                assertThat(refusal(pool, FailureReason.MISCONFIGURED)).contains("initSql");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(value = Backend.class, names = "H2", mode = Mode.EXCLUDE)
    void initSqlMayNotLeaveATransactionOpen(Backend backend) throws SQLException {
        String table = backend.newTable();
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setInitSql("begin; insert into " + table + " values (1)");
            assertThat(refusal(pool, FailureReason.MISCONFIGURED)).contains("initSql", "transaction open");
        }
        assertThat(backend.committedRows(table)).isZero();
    }

    @ParameterizedTest
    @EnumSource
    void aCatalogThatIsUnknownOrIgnoredIsAMisconfiguration(Backend backend) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setCatalog("app_missing");
            assertThat(refusal(pool, FailureReason.MISCONFIGURED)).contains("Setting catalog");
        }
    }

    @ParameterizedTest
    @EnumSource(value = Backend.class, names = "POSTGRESQL", mode = Mode.EXCLUDE)
    void aSchemaThatIsUnknownOrIgnoredIsAMisconfiguration(Backend backend) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne()) {
            pool.setSchema("app_missing");
            assertThat(refusal(pool, FailureReason.MISCONFIGURED)).contains("Setting schema");
        }
    }

    @ParameterizedTest
    @MethodSource("everyNetworkWay")
    void theLoginTimeoutDoesNotStayOnTheConnection(Backend backend, Way way) throws SQLException {
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url())) {
            assertNetworkTimeoutStays(backend, pool, 0);
        }
    }

    @ParameterizedTest
    @MethodSource("everyNetworkWay")
    void aSocketTimeoutOfTheUsersOwnStays(Backend backend, Way way) throws SQLException {
        String timeout = backend == Backend.POSTGRESQL ? "77" : "77000";
        try (CisternDataSource pool = backend.poolOfOne(way, backend.url() + "?socketTimeout=" + timeout)) {
            assertNetworkTimeoutStays(backend, pool, 77_000);
        }
        if (way == Way.URL) {
            try (CisternDataSource pool = backend.poolOfOne()) {
                pool.addDriverProperty("socketTimeout", timeout);
                assertNetworkTimeoutStays(backend, pool, 77_000);
            }
        }
    }

    /** Looks at a new connection, at one that has been reset, and at one that has been checked. */
    private static void assertNetworkTimeoutStays(Backend backend, CisternDataSource pool, int millis)
            throws SQLException {
        for (int loan = 0; loan < 3; loan++) {
            pool.setValidateOnReturn(loan == 1);
            try (Connection connection = pool.getConnection()) {
                assertThat(connection.getNetworkTimeout()).isEqualTo(millis);
                changeSession(backend, connection);
                // After such SQL the handle asks the driver.
                assertThat(connection.getNetworkTimeout()).isEqualTo(millis);
            }
        }
    }

    private static void changeSession(Backend backend, Connection connection) throws SQLException {
        Sql.execute(connection, backend == Backend.POSTGRESQL ? "set app.note = 1" : "set @note = 1");
    }

    /** The borrow could wait for longer than any test may run, so an answer is a prompt one. */
    private static String refusal(CisternDataSource pool, FailureReason reason) {
        pool.setAcquireTimeout(Duration.ofMinutes(10));
        assertThat(catchThrowable(pool::start))
                .isInstanceOfSatisfying(
                        PermanentBorrowException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(reason));
        Throwable thrown = catchThrowable(pool::getConnection);
        assertThat(thrown)
                .isInstanceOfSatisfying(
                        PermanentBorrowException.class,
                        failure -> assertThat(failure.reason()).isEqualTo(reason));
        return thrown.getMessage();
    }
}

package dev.cistern;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;
import org.sqlite.Function;
import org.sqlite.SQLiteConnection;
import org.sqlite.SQLiteDataSource;

/** Embedded databases keep their data, whatever makes the pool close connections. */
@ParameterizedClass
@MethodSource("everyDatabase")
class InMemoryTest extends PoolFixture {
    enum Database {
        H2_NAMED("jdbc:h2:mem:%s", false),
        H2_UNNAMED("jdbc:h2:mem:", true),
        SQLITE_MEMORY("jdbc:sqlite::memory:", true),
        SQLITE_SHARED("jdbc:sqlite:file:%s?mode=memory&cache=shared", false),
        SQLITE_FILE("jdbc:sqlite:%2$s/data.db", false);

        private final String url;
        private final boolean perConnection;

        Database(String url, boolean perConnection) {
            this.url = url;
            this.perConnection = perConnection;
        }
    }

    @Parameter(0)
    Database database;

    @Parameter(1)
    boolean byUrl;

    @TempDir
    Path folder;

    private String url;

    static Stream<Arguments> everyDatabase() {
        return Stream.of(Database.values())
                .flatMap(database -> Stream.of(Arguments.of(database, true), Arguments.of(database, false)));
    }

    @BeforeEach
    void configure() {
        url = database.url.formatted(UUID.randomUUID(), folder);
        pool.setUrl(byUrl ? url : null);
        pool.setDataSource(byUrl ? null : source());
    }

    @AfterEach
    void theDatabaseGoesWithThePool() throws SQLException {
        pool.close();
        awaitStats("the pool is closed", stats -> stats.isDrained());
        if (database != Database.SQLITE_FILE) {
            try (Connection fresh = DriverManager.getConnection(url)) {
                assertThatThrownBy(() -> execute(fresh, "select * from kept")).hasMessageFindingMatch("(?i)table");
            }
        }
    }

    @Test
    void survivesItsConnectionsLifetime() throws Exception {
        pool.setMaxSize(1);
        fill();
        advanceUntil(ofMinutes(7), ofMinutes(120), () -> pool.stats().closed(CloseCause.LIFETIME) >= 2);
        assertIntact();
    }

    @Test
    void survivesAnIdleTimeoutThatEmptiesThePool() throws Exception {
        pool.setMinSize(0);
        fill();
        advanceUntil(ofMinutes(3), ofMinutes(25), () -> pool.stats().isDrained());
        assertThat(pool.stats().closed(CloseCause.IDLE)).isPositive();
        assertIntact();
    }

    @Test
    void survivesSessionResets() throws SQLException {
        pool.setMaxSize(1);
        fill();
        for (int i = 0; i < 3; i++) {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "create temporary table scratch" + i + " (id int)");
                leaveWork(connection);
            }
            assertIntact();
        }
        assertThat(pool.stats().closed(CloseCause.NOT_RESET)).isEqualTo(3);
    }

    @Test
    void survivesRawTransactionControlOnTheSameConnection() throws SQLException {
        pool.setMaxSize(1);
        fill();
        try (Connection connection = pool.getConnection()) {
            execute(connection, "begin");
            execute(connection, "delete from kept");
        }
        assertIntact();
        try (Connection connection = pool.getConnection()) {
            leaveWork(connection);
            execute(connection, "rollback");
        }
        assertIntact();
        assertThat(pool.stats().closed()).isEmpty();
    }

    @Test
    void survivesAnAbort() throws SQLException {
        pool.setMaxSize(1);
        fill();
        Connection connection = pool.getConnection();
        leaveWork(connection);
        connection.abort(Runnable::run);
        assertIntact();
        assertThat(pool.stats().closed(CloseCause.ABORTED)).isOne();
    }

    @Test
    void survivesADrain() throws SQLException {
        fill();
        pool.drain(Duration.ZERO);
        awaitStats("the pool is empty", stats -> stats.isDrained());
        pool.resume();
        assertIntact();
    }

    @Test
    void survivesALeak() throws Exception {
        pool.setMaxSize(1);
        fill();
        leak();
        advanceUntil(ofSeconds(5), ofMinutes(5), () -> {
            System.gc();
            return pool.stats().closed(CloseCause.LEAKED) == 1;
        });
        try (Connection connection = pool.getConnection()) {
            assertIntact(connection);
            execute(connection, "drop table kept");
        }
    }

    @Test
    void survivesACallThatOutlastsThePoolsPatience() throws Exception {
        pool.setMaxSize(1);
        fill();
        Connection connection = pool.getConnection();
        if (url.startsWith("jdbc:h2:")) {
            execute(connection, "create alias hold for '" + Hold.class.getName() + ".hold'");
        } else {
            Function.create(connection.unwrap(SQLiteConnection.class), "hold", new Hold());
        }
        Hold.arrived = new CountDownLatch(1);
        Hold.released = new CountDownLatch(1);
        Borrower<Throwable> stuck = inBackground(() -> catchThrowable(() -> execute(connection, "select hold()")));
        Hold.arrived.await();
        connection.close();
        try {
            advanceUntil(ofSeconds(1), ofMinutes(1), () -> pool.stats().closed(CloseCause.ABORTED) == 1);
        } finally {
            Hold.released.countDown();
        }
        stuck.get();
        advanceUntil(
                ofSeconds(1),
                ofMinutes(1),
                () -> pool.stats().hung() == 0 && pool.stats().idle() == 1);
        assertIntact();
    }

    @Test
    void isOneDatabaseForAllBorrowersOrTheStartSaysWhyNot() throws SQLException {
        fill();
        if (database.perConnection) {
            assertThat(log.await("a database of its own")).contains("the pool keeps just one");
            try (Connection only = pool.getConnection()) {
                assertIntact(only);
                assertThat(reasonOf(catchThrowable(() -> pool.getConnection(Duration.ZERO))))
                        .isEqualTo(FailureReason.EXHAUSTED);
            }
            assertThatThrownBy(() -> pool.setMaxSize(2)).hasMessageContaining("a database of its own");
            assertThatThrownBy(() -> pool.getConnection("other", "secret"))
                    .hasMessageContaining("a database of its own");
            assertIntact();
        } else {
            List<Connection> several = borrow(3);
            for (Connection connection : several) {
                assertIntact(connection);
            }
            closeAll(several);
            assertThat(log.messages("a database of its own")).isEmpty();
        }
    }

    @Test
    void severalConnectionsMayBeAskedForOnlyIfTheyWouldShare() throws SQLException {
        pool.setMaxSize(2);
        if (database.perConnection) {
            Throwable refusal = catchThrowable(pool::start);
            assertThat(reasonOf(refusal)).isEqualTo(FailureReason.MISCONFIGURED);
            assertThat(refusal).hasMessageContainingAll("maxSize", "a database of its own");
        } else {
            fill();
            awaitStats("both are open", stats -> stats.idle() == 2);
        }
    }

    private void fill() throws SQLException {
        pool.start();
        try (Connection connection = pool.getConnection()) {
            execute(connection, "create table kept (id int)");
            execute(connection, "insert into kept values (7)");
        }
    }

    private void leak() throws SQLException {
        Connection connection = pool.getConnection();
        connection.createStatement().executeQuery("select * from kept").next();
        leaveWork(connection);
    }

    private static void leaveWork(Connection connection) throws SQLException {
        connection.setAutoCommit(false);
        execute(connection, "delete from kept");
    }

    private void assertIntact() throws SQLException {
        try (Connection connection = pool.getConnection()) {
            assertIntact(connection);
        }
    }

    private static void assertIntact(Connection connection) throws SQLException {
        assertThat(connection.getAutoCommit()).isTrue();
        try (Statement statement = connection.createStatement();
                ResultSet row = statement.executeQuery("select sum(id) from kept")) {
            row.next();
            assertThat(row.getInt(1)).isEqualTo(7);
        }
    }

    private DataSource source() {
        if (url.startsWith("jdbc:h2:")) {
            JdbcDataSource source = new JdbcDataSource();
            source.setURL(url);
            return source;
        }
        SQLiteDataSource source = new SQLiteDataSource();
        source.setUrl(url);
        return source;
    }

    /** A function for either database that does not return until it is told to. */
    public static final class Hold extends Function {
        static volatile CountDownLatch arrived;
        static volatile CountDownLatch released;

        @Override
        protected void xFunc() throws SQLException {
            try {
                hold();
            } catch (InterruptedException e) {
                throw new SQLException(e);
            }
        }

        public static void hold() throws InterruptedException {
            arrived.countDown();
            released.await();
        }
    }
}

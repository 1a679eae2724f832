package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.testkit.VirtualThreads;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** What becomes of a connection whose statement fails or is cut short. */
class StatementFailureTest {
    @OnEveryDriver
    void aQueryTimeoutKeepsTheConnection(RealDriver driver) throws Exception {
        try (Rig rig = rigOf(driver, 1)) {
            Set<Long> sessions = rig.fill();
            try (Connection connection = rig.pool.getConnection();
                    Statement statement = connection.createStatement()) {
                statement.setQueryTimeout(1);
                assertThatThrownBy(() -> statement.execute(longQuery(driver)))
                        .hasMessageMatching("(?s).*(cancel|interrupted).*");
                assertThat(rig.sessionId(connection)).isIn(sessions);
            }
            assertThat(rig.fill()).isEqualTo(sessions);
        }
    }

    @OnEveryDriver
    void lockFailuresAndDeadlocksKeepTheConnection(RealDriver driver) throws Exception {
        try (Rig rig = rigOf(driver, 2)) {
            rig.request("create table " + rig.table + " (id int primary key)");
            rig.request("insert into " + rig.table + " values (1), (2)");
            Set<Long> sessions = rig.fill();
            try (Connection first = rig.pool.getConnection();
                    Connection second = rig.pool.getConnection()) {
                first.setAutoCommit(false);
                second.setAutoCommit(false);
                Sql.execute(first, lock(rig, 1));
                assertThat(failureOf(second, lock(rig, 1) + " nowait")).hasMessageMatching("(?is).*lock.*");
                Sql.execute(second, lock(rig, 2));

                Future<Throwable> ofFirst = Rig.inBackground(() -> failureOf(first, lock(rig, 2)));
                Throwable ofSecond = failureOf(second, lock(rig, 1));

                assertThat(Stream.of(Rig.outcome(ofFirst), ofSecond).filter(Objects::nonNull))
                        .singleElement()
                        .satisfies(error -> assertThat(error).hasMessageMatching("(?is).*deadlock.*"));
                assertThat(Set.of(rig.sessionId(first), rig.sessionId(second))).isEqualTo(sessions);
            }
            assertThat(rig.fill()).isEqualTo(sessions);
        }
    }

    /** Closing the socket alone would leave the server at work. */
    @OnEveryDriver
    void abortStopsTheQueryOnTheServer(RealDriver driver) throws Exception {
        try (Rig rig = rigOf(driver, 1);
                Connection admin = rig.server.admin()) {
            Connection connection = rig.pool.getConnection();
            long session = rig.sessionId(connection);
            Future<Throwable> query =
                    Rig.inBackground(() -> catchThrowable(() -> Sql.execute(connection, longQuery(driver))));
            Rig.await("the query runs", () -> isSleeping(driver, admin, session));

            connection.abort(Runnable::run);

            assertThat(Rig.outcome(query)).isInstanceOf(SQLException.class);
            Rig.await("the query stops", () -> !isSleeping(driver, admin, session));
            assertThat(rig.fill()).doesNotContain(session);
            rig.assertRecovers();
        }
    }

    @OnEveryDriver
    void interruptingAVirtualThreadCostsItsConnectionAlone(RealDriver driver) throws Exception {
        assumeTrue(VirtualThreads.available(), "needs Java 21");
        try (Rig rig = rigOf(driver, 3);
                Connection admin = rig.server.admin()) {
            Set<Long> sessions = rig.fill();
            var session = new AtomicLong();
            var keptItsFlag = new FutureTask<>(() -> {
                try (Connection connection = rig.pool.getConnection()) {
                    session.set(rig.sessionId(connection));
                    assertThatThrownBy(() -> Sql.execute(connection, longQuery(driver)))
                            .isInstanceOf(SQLException.class);
                }
                return Thread.currentThread().isInterrupted();
            });
            Thread borrower = VirtualThreads.start(keptItsFlag);
            Rig.await("the query runs", () -> isSleeping(driver, admin, session.get()));

            borrower.interrupt();

            assertThat(Rig.outcome(keptItsFlag)).isTrue();
            sessions.remove(session.get());
            assertThat(rig.fill()).containsAll(sessions).doesNotContain(session.get());
            rig.assertRecovers();
        }
    }

    private static Rig rigOf(RealDriver driver, int size) throws SQLException {
        Rig rig = new Rig(driver);
        rig.pool.setMaxSize(size);
        return rig;
    }

    /** MySQL gives no error for a cancelled query that is nothing but a sleep. */
    private static String longQuery(RealDriver driver) {
        return driver == RealDriver.POSTGRESQL
                ? "select pg_sleep(100)"
                : "select 1 from information_schema.engines where sleep(100)";
    }

    private static boolean isSleeping(RealDriver driver, Connection admin, long session) throws SQLException {
        String sleeping = driver == RealDriver.POSTGRESQL
                ? "pg_stat_activity where wait_event = 'PgSleep' and pid = "
                : "information_schema.processlist where state = 'User sleep' and id = ";
        return Sql.rows(admin, sleeping + session) > 0;
    }

    private static String lock(Rig rig, int id) {
        return "select * from " + rig.table + " where id = " + id + " for update";
    }

    /** Null if the statement succeeds. After an error it rolls back, as an application would. */
    private static Throwable failureOf(Connection connection, String sql) throws SQLException {
        try {
            Sql.execute(connection, sql);
            return null;
        } catch (SQLException e) {
            connection.rollback();
            return e;
        }
    }
}

package dev.cistern.it.outage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.BorrowFailure;
import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import dev.cistern.it.Sql;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;

/** An unstarted pool at its defaults, with a proxy and a database user of its own, so that faults touch no other test. */
final class Rig implements AutoCloseable {
    static final int SIZE = 10;

    /** For what must happen in the end, however loaded the machine is. */
    static final Duration PATIENCE = Duration.ofSeconds(45);

    private static final AtomicInteger NAMES = new AtomicInteger();

    final RealDriver driver;
    final DatabaseServer server;
    final Login login;
    final FaultProxy proxy;
    final CisternDataSource pool = new CisternDataSource();
    final String table = "outage" + NAMES.incrementAndGet();

    Rig(RealDriver driver) throws SQLException {
        this(driver, driver.server());
    }

    Rig(RealDriver driver, DatabaseServer server) throws SQLException {
        this(driver, server, server.createUser());
    }

    Rig(RealDriver driver, DatabaseServer server, Login login) {
        this.driver = driver;
        this.server = server;
        this.login = login;
        proxy = new FaultProxy(server.port());
        pool.setName(table);
        pool.setUrl(driver.url(proxy.port(), server.database()));
        pool.setUsername(login.user());
        pool.setPassword(login.password());
    }

    static <T> Future<T> inBackground(Callable<T> work) {
        var task = new FutureTask<>(work);
        var thread = new Thread(task);
        thread.setDaemon(true);
        thread.start();
        return task;
    }

    static <T> T outcome(Future<T> work) throws Exception {
        return work.get(PATIENCE.toSeconds(), TimeUnit.SECONDS);
    }

    static void await(String expectation, Callable<Boolean> condition) {
        Await.until(expectation, PATIENCE, () -> {
            try {
                return condition.call();
            } catch (Exception e) {
                throw new AssertionError(e);
            }
        });
    }

    /** Creates {@link #table} on that server, with the column {@code id} and no key, so that a replay would show. */
    void createTable(DatabaseServer on) throws SQLException {
        try (Connection connection = DriverManager.getConnection(on.url(), login.user(), login.password())) {
            Sql.execute(connection, "create table " + table + " (id int)");
        }
    }

    long committedRows(DatabaseServer on) throws SQLException {
        try (Connection connection = on.admin()) {
            return Sql.rows(connection, table);
        }
    }

    /** Borrows as many as the pool may have, all at once, has the server answer on each, and gives the sessions' ids. */
    Set<Long> fill() throws SQLException {
        List<Connection> held = new ArrayList<>();
        Set<Long> sessions = new HashSet<>();
        try {
            while (held.size() < pool.getMaxSize()) {
                held.add(pool.getConnection());
            }
            for (Connection connection : held) {
                sessions.add(sessionId(connection));
            }
        } finally {
            for (Connection connection : held) {
                connection.close();
            }
        }
        return sessions;
    }

    long sessionId(Connection connection) throws SQLException {
        return Sql.number(connection, driver.sessionIdQuery());
    }

    void request(String sql) throws SQLException {
        try (Connection connection = pool.getConnection()) {
            Sql.execute(connection, sql);
        }
    }

    /** Makes requests one after another, and gives their errors. */
    List<SQLException> errorsIn(int requests, String sql) {
        List<SQLException> errors = new ArrayList<>();
        for (int i = 0; i < requests; i++) {
            try {
                request(sql);
            } catch (SQLException e) {
                errors.add(e);
            }
        }
        return errors;
    }

    /** Each client makes its requests on a thread of its own, and gives their errors. */
    List<Future<List<SQLException>>> startClients(int clients, int requestsEach) {
        return Stream.generate(() -> inBackground(() -> errorsIn(requestsEach, "select 1")))
                .limit(clients)
                .toList();
    }

    void assertBorrowFails(Duration timeout, FailureReason reason) {
        assertThatThrownBy(() -> pool.getConnection(timeout).close())
                .isInstanceOfSatisfying(
                        BorrowFailure.class,
                        failure ->
                                assertThat(failure.reason()).as("%s", failure).isEqualTo(reason));
    }

    /** The pool trusts a connection for a while after its last answer, and only real time ends that. */
    void outwaitTrust() throws InterruptedException {
        Thread.sleep(pool.getValidationInterval().multipliedBy(2).toMillis());
    }

    /** No call of the pool's is still out, and it holds no socket that it does not count. */
    void awaitSettled() {
        try {
            await("the pool has settled", () -> {
                PoolStats stats = pool.stats();
                return stats.opening() + stats.closing() + stats.hung() == 0 && proxy.openSockets() == stats.total();
            });
        } catch (AssertionError e) {
            throw new AssertionError(pool.stats() + " with " + proxy.openSockets() + " sockets", e);
        }
    }

    void assertRecovers() throws SQLException {
        assertThat(fill()).hasSize(pool.getMaxSize());
        awaitSettled();
        assertThat(pool.stats().inUse()).isZero();
    }

    List<Thread> threads() {
        return Thread.getAllStackTraces().keySet().stream()
                .filter(thread -> thread.getName().startsWith("cistern-" + pool.getName() + "-"))
                .toList();
    }

    /** The proxy goes first, which frees whatever is stalled. */
    @Override
    public void close() {
        proxy.close();
        pool.close();
    }
}

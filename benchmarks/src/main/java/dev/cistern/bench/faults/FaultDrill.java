package dev.cistern.bench.faults;

import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.Login;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/** Puts a new pool through one fault after another, and notes a figure for each {@link Target}. */
public final class FaultDrill {
    private interface Step {
        void run(FaultFixture fixture) throws Exception;
    }

    private static final long NEVER_ANSWERED = Long.MAX_VALUE;
    private static final int REQUESTS = 20;
    private static final String QUERY = "select 1";

    private final DatabaseServer server;
    private final DatabaseServer standby;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<Metric, Double> figures = new HashMap<>();

    private FaultDrill(DatabaseServer server, DatabaseServer standby) {
        this.server = server;
        this.standby = standby;
    }

    public static Map<Metric, Double> run(ServerKind kind) throws Exception {
        try (DatabaseServer server = kind.launch();
                DatabaseServer standby = kind.launch()) {
            return new FaultDrill(server, standby).runAll();
        }
    }

    private Map<Metric, Double> runAll() throws Exception {
        List<Step> steps = List.of(
                this::killIdle,
                this::killJustUsed,
                this::silence,
                this::refuse,
                this::hangConnects,
                this::deadlock,
                this::dropHandles,
                this::exhaust,
                this::wrongPassword,
                this::failOver);
        try {
            for (Step step : steps) {
                try (FaultFixture fixture = FaultFixture.on(server)) {
                    step.run(fixture);
                }
            }
            return figures;
        } finally {
            threads.shutdownNow();
        }
    }

    private void killIdle(FaultFixture fixture) throws Exception {
        fillAndIdle(fixture);
        fixture.killSessions();
        outlastProofs(fixture);
        note(Target.IDLE_KILLED, errors(fixture, QUERY));
    }

    private void killJustUsed(FaultFixture fixture) throws SQLException {
        fixture.fill();
        fixture.killSessions();
        note(Target.USED_KILLED, errors(fixture, QUERY));
    }

    private void silence(FaultFixture fixture) throws Exception {
        fillAndIdle(fixture);
        fixture.proxy().stallNew();
        fixture.proxy().stallExisting();
        outlastProofs(fixture);
        double worst = Collections.max(results(start(REQUESTS, () -> millisToAnswer(fixture))));
        note(Target.SILENT_OVERRUN, worst - fixture.pool().getAcquireTimeout().toMillis());
        note(
                Target.SILENT_LENT,
                (double) fixture.pool().stats().borrows() - fixture.pool().getMaxSize());
    }

    private void refuse(FaultFixture fixture) throws Exception {
        fillAndIdle(fixture);
        fixture.proxy().refuseNew();
        fixture.proxy().resetExisting();
        fixture.proxy().resetCounters();
        List<Future<Long>> answers = startRequests(fixture);
        Thread.sleep(8_000);
        note(Target.REFUSED_CONNECTS, fixture.proxy().connectAttempts());
        long back = System.nanoTime();
        fixture.proxy().acceptNew();
        List<Long> answeredAt = results(answers);
        note(Target.REFUSED_SERVED, (Collections.min(answeredAt) - back) / 1e6);
        note(Target.REFUSED_ERRORS, Collections.frequency(answeredAt, NEVER_ANSWERED));
    }

    private void hangConnects(FaultFixture fixture) throws Exception {
        fixture.proxy().stallNew();
        List<Future<Long>> answers = startRequests(fixture);
        Thread.sleep(5_000);
        long back = System.nanoTime();
        fixture.proxy().acceptNew();
        note(Target.HUNG_SERVED, (Collections.min(results(answers)) - back) / 1e6);
        fixture.fill();
        note(Target.HUNG_FULL, millisSince(back));
    }

    private void deadlock(FaultFixture fixture) throws Exception {
        int size = fixture.pool().getMaxSize();
        // These borrowers nest without a transaction manager, so the pool cannot be certain by itself.
        fixture.pool().setDeadlockTimeout(Duration.ofSeconds(1));
        var metAt = new AtomicLong();
        var allHold = new CyclicBarrier(size, () -> metAt.set(System.nanoTime()));
        List<Future<Double>> told = start(size, () -> {
            try (Connection outer = fixture.pool().getConnection()) {
                FaultFixture.execute(outer, QUERY);
                allHold.await();
                fixture.request(QUERY);
            } catch (SQLException e) {
                if (String.valueOf(e.getMessage()).contains("and waits")) {
                    return millisSince(metAt.get());
                }
            }
            return Double.POSITIVE_INFINITY;
        });
        note(Target.DEADLOCK_TOLD, Collections.min(results(told)));
    }

    private void dropHandles(FaultFixture fixture) throws Exception {
        int size = fixture.pool().getMaxSize();
        fixture.request("create table dropped (id int)");
        List<Connection> handles = results(start(size, fixture.pool()::getConnection));
        for (int i = 0; i < size; i++) {
            handles.get(i).setAutoCommit(false);
            FaultFixture.execute(handles.get(i), "insert into dropped values (1)");
        }
        handles.clear();
        long start = System.nanoTime();
        System.gc();
        fixture.fill();
        note(Target.DROPPED_FULL, millisSince(start));
        note(Target.DROPPED_COMMITTED, rows(server, "dropped"));
        note(Target.DROPPED_UNREPORTED, (double) size - fixture.pool().stats().leaks());
    }

    private void exhaust(FaultFixture fixture) throws SQLException {
        List<Connection> held =
                new OpenPool(fixture.pool(), () -> {}).hold(fixture.pool().getMaxSize());
        try {
            fixture.pool().getConnection(Duration.ofSeconds(1)).close();
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage());
            Stream<String> facts = Stream.of(Thread.currentThread().getName(), "held for", "now at ");
            note(Target.EXHAUSTED_UNNAMED, (double)
                    facts.filter(fact -> !message.contains(fact)).count());
        }
        OpenPool.giveBack(held);
    }

    private void wrongPassword(FaultFixture fixture) throws InterruptedException {
        fixture.pool().setPassword("wrong");
        double worst = 0;
        for (long start = System.nanoTime(); millisSince(start) < 10_000; Thread.sleep(10)) {
            worst = Math.max(worst, millisToAnswer(fixture));
        }
        note(Target.PASSWORD_TOLD, worst);
        note(Target.PASSWORD_LOGINS, server.failedLogins(fixture.login().user()));
    }

    /** This step must come last, since it leaves the server read-only. */
    private void failOver(FaultFixture fixture) throws SQLException {
        String create = "create table writes (id int)";
        Login login = standby.createUser(fixture.login().user(), fixture.login().password());
        try (Connection connection = DriverManager.getConnection(standby.url(), login.user(), login.password())) {
            FaultFixture.execute(connection, create);
        }
        fixture.request(create);
        fixture.fill();
        server.setReadOnly(true);
        fixture.proxy().switchTo(standby.port());
        int failed = errors(fixture, "insert into writes values (1)");
        note(Target.FAILOVER_FAILED, failed);
        note(Target.FAILOVER_REPLAYED, rows(standby, "writes") - (REQUESTS - failed));
    }

    private void note(Target target, double figure) {
        figures.put(target.metric(), figure);
    }

    /** Starts concurrent requests. Each future gives the {@code nanoTime} at which its request was answered. */
    private List<Future<Long>> startRequests(FaultFixture fixture) {
        return start(REQUESTS, () -> {
            try {
                fixture.request(QUERY);
                return System.nanoTime();
            } catch (SQLException e) {
                return NEVER_ANSWERED;
            }
        });
    }

    private <T> List<Future<T>> start(int count, Callable<T> task) {
        return Stream.generate(() -> threads.submit(task)).limit(count).toList();
    }

    private static <T> List<T> results(List<Future<T>> tasks) throws InterruptedException, ExecutionException {
        List<T> results = new ArrayList<>();
        for (Future<T> task : tasks) {
            results.add(task.get());
        }
        return results;
    }

    private static void fillAndIdle(FaultFixture fixture) throws SQLException, InterruptedException {
        fixture.fill();
        Thread.sleep(1_000);
    }

    /** A pool in use keeps one connection validated, and lends it unchecked for as long as a just-used one. */
    private static void outlastProofs(FaultFixture fixture) throws InterruptedException {
        Thread.sleep(fixture.pool().getValidationInterval().toMillis());
    }

    /** How long a borrow takes, whether it ends with a connection or an error. */
    private static double millisToAnswer(FaultFixture fixture) {
        long start = System.nanoTime();
        try {
            fixture.pool().getConnection().close();
        } catch (SQLException expected) {
            // A caller that needs to know whether the borrow failed reads the pool's statistics.
        }
        return millisSince(start);
    }

    private static int errors(FaultFixture fixture, String sql) {
        int errors = 0;
        for (int i = 0; i < REQUESTS; i++) {
            try {
                fixture.request(sql);
            } catch (SQLException e) {
                errors++;
            }
        }
        return errors;
    }

    private static int rows(DatabaseServer on, String table) throws SQLException {
        try (Connection connection = on.admin();
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("select count(*) from " + table)) {
            count.next();
            return count.getInt(1);
        }
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}

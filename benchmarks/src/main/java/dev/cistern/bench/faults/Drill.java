package dev.cistern.bench.faults;

import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.Product;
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
import java.util.EnumMap;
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
public final class Drill {
    private interface Step {
        void run(Stage stage) throws Exception;
    }

    private static final int REQUESTS = 20;
    private static final String QUERY = "select 1";

    private final DatabaseServer server;
    private final DatabaseServer standby;
    private final ExecutorService threads = Executors.newCachedThreadPool();
    private final Map<Target, Double> figures = new EnumMap<>(Target.class);

    private Drill(DatabaseServer server, DatabaseServer standby) {
        this.server = server;
        this.standby = standby;
    }

    public static Map<Target, Double> run(Product product) throws Exception {
        try (DatabaseServer server = product.launch();
                DatabaseServer standby = product.launch()) {
            return new Drill(server, standby).runAll();
        }
    }

    private Map<Target, Double> runAll() throws Exception {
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
                try (Stage stage = Stage.on(server)) {
                    step.run(stage);
                }
            }
            return figures;
        } finally {
            threads.shutdownNow();
        }
    }

    private void killIdle(Stage stage) throws Exception {
        fillAndIdle(stage);
        stage.killSessions();
        note(Target.IDLE_KILLED, errors(stage, QUERY));
    }

    private void killJustUsed(Stage stage) throws SQLException {
        stage.fill();
        stage.killSessions();
        note(Target.USED_KILLED, errors(stage, QUERY));
    }

    private void silence(Stage stage) throws Exception {
        fillAndIdle(stage);
        stage.proxy().stallNew();
        stage.proxy().stallExisting();
        double worst = Collections.max(results(start(REQUESTS, () -> millisToAnswer(stage))));
        note(Target.SILENT_OVERRUN, worst - stage.pool().getAcquireTimeout().toMillis());
        note(
                Target.SILENT_LENT,
                (double) stage.pool().stats().borrows() - stage.pool().getMaxSize());
    }

    private void refuse(Stage stage) throws Exception {
        fillAndIdle(stage);
        stage.proxy().refuseNew();
        stage.proxy().resetExisting();
        stage.proxy().resetCounters();
        List<Future<Long>> answers = startRequests(stage);
        Thread.sleep(8_000);
        note(Target.REFUSED_CONNECTS, stage.proxy().connectAttempts());
        long back = System.nanoTime();
        stage.proxy().acceptNew();
        note(Target.REFUSED_SERVED, (Collections.min(results(answers)) - back) / 1e6);
    }

    private void hangConnects(Stage stage) throws Exception {
        stage.proxy().stallNew();
        List<Future<Long>> answers = startRequests(stage);
        Thread.sleep(5_000);
        long back = System.nanoTime();
        stage.proxy().acceptNew();
        note(Target.HUNG_SERVED, (Collections.min(results(answers)) - back) / 1e6);
        stage.fill();
        note(Target.HUNG_FULL, millisSince(back));
    }

    private void deadlock(Stage stage) throws Exception {
        int size = stage.pool().getMaxSize();
        // These borrowers nest without a transaction manager, so the pool cannot be certain by itself.
        stage.pool().setDeadlockTimeout(Duration.ofSeconds(1));
        var metAt = new AtomicLong();
        var allHold = new CyclicBarrier(size, () -> metAt.set(System.nanoTime()));
        List<Future<Double>> told = start(size, () -> {
            try (Connection outer = stage.pool().getConnection()) {
                Stage.execute(outer, QUERY);
                allHold.await();
                stage.request(QUERY);
            } catch (SQLException e) {
                if (String.valueOf(e.getMessage()).contains("and waits")) {
                    return millisSince(metAt.get());
                }
            }
            return Double.POSITIVE_INFINITY;
        });
        note(Target.DEADLOCK_TOLD, Collections.min(results(told)));
    }

    private void dropHandles(Stage stage) throws Exception {
        int size = stage.pool().getMaxSize();
        stage.request("create table dropped (id int)");
        List<Connection> handles = results(start(size, stage.pool()::getConnection));
        for (int i = 0; i < size; i++) {
            handles.get(i).setAutoCommit(false);
            Stage.execute(handles.get(i), "insert into dropped values (1)");
        }
        handles.clear();
        long start = System.nanoTime();
        System.gc();
        stage.fill();
        note(Target.DROPPED_FULL, millisSince(start));
        note(Target.DROPPED_COMMITTED, rows(server, "dropped"));
        note(Target.DROPPED_UNREPORTED, (double) size - stage.pool().stats().leaks());
    }

    private void exhaust(Stage stage) throws SQLException {
        List<Connection> held =
                new OpenPool(stage.pool(), () -> {}).hold(stage.pool().getMaxSize());
        try {
            stage.pool().getConnection(Duration.ofSeconds(1)).close();
        } catch (SQLException e) {
            String message = String.valueOf(e.getMessage());
            Stream<String> facts = Stream.of(Thread.currentThread().getName(), "held for", "now at ");
            note(Target.EXHAUSTED_UNNAMED, (double)
                    facts.filter(fact -> !message.contains(fact)).count());
        }
        OpenPool.giveBack(held);
    }

    private void wrongPassword(Stage stage) throws InterruptedException {
        stage.pool().setPassword("wrong");
        double worst = 0;
        for (long start = System.nanoTime(); millisSince(start) < 10_000; Thread.sleep(10)) {
            worst = Math.max(worst, millisToAnswer(stage));
        }
        note(Target.PASSWORD_TOLD, worst);
        note(Target.PASSWORD_LOGINS, server.failedLogins(stage.login().user()));
    }

    /** Comes last, as it leaves the server read-only. */
    private void failOver(Stage stage) throws SQLException {
        String create = "create table writes (id int)";
        Login login = standby.createUser(stage.login().user(), stage.login().password());
        try (Connection connection = DriverManager.getConnection(standby.url(), login.user(), login.password())) {
            Stage.execute(connection, create);
        }
        stage.request(create);
        stage.fill();
        server.setReadOnly(true);
        stage.proxy().switchTo(standby.port());
        int failed = errors(stage, "insert into writes values (1)");
        note(Target.FAILOVER_FAILED, failed);
        note(Target.FAILOVER_REPLAYED, rows(standby, "writes") - (REQUESTS - failed));
    }

    private void note(Target target, double figure) {
        figures.put(target, figure);
    }

    /** Each gives the time of its answer. */
    private List<Future<Long>> startRequests(Stage stage) {
        return start(REQUESTS, () -> {
            stage.request(QUERY);
            return System.nanoTime();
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

    private static void fillAndIdle(Stage stage) throws SQLException, InterruptedException {
        stage.fill();
        Thread.sleep(1_000);
    }

    /** How long a borrow takes, whether it ends with a connection or an error. */
    private static double millisToAnswer(Stage stage) {
        long start = System.nanoTime();
        try {
            stage.pool().getConnection().close();
        } catch (SQLException expected) {
            // The pool's counts tell the two apart.
        }
        return millisSince(start);
    }

    private static int errors(Stage stage, String sql) {
        int errors = 0;
        for (int i = 0; i < REQUESTS; i++) {
            try {
                stage.request(sql);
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

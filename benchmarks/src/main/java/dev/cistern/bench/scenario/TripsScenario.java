package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.RotatingRounds;
import dev.cistern.bench.measure.TimedLoop;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Markdown;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.testkit.net.FaultProxy;
import java.io.Serializable;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.apache.commons.math3.stat.StatUtils;

/** What an application on PostgreSQL feels of its pool: whole transactions, near the server and a network away. */
record TripsScenario(Database database, boolean distant, boolean quick) implements Trial {
    static final int ROWS = 10_000;

    private static final Duration DELAY = Duration.ofNanos(500_000);
    private static final int CROWD = 50;
    private static final List<Contender> POOLS =
            List.of(Contender.CISTERN, Contender.HIKARI, Contender.AGROAL, Contender.BEECP);

    private static final String METHOD = """
            Transactions a second, with 10 connections. The pools share one JVM and take turns in short rounds. Each figure
            is a median over the rounds, and so is each lead. The last column is the server's processor time for a
            transaction, as a multiple of what it is on HikariCP.""";

    private record Case(TripWork work, int callers) implements Serializable {
        Metric metric(Object what) {
            return Metric.higherIsBetter(this + " " + what, what instanceof Contender ? 0 : 2);
        }
    }

    /** One pool, with the server processes of its connections. */
    private record Side(OpenPool pool, List<ProcessHandle> backends) {
        long serverNanos() {
            return backends.stream()
                    .mapToLong(
                            each -> each.info().totalCpuDuration().orElseThrow().toNanos())
                    .sum();
        }
    }

    static void run(Harness harness) throws Exception {
        harness.withServer("Round trips", ServerKind.POSTGRESQL, server -> {
            try (var connection = server.connect();
                    var statement = connection.createStatement()) {
                statement.execute("create table account (id int primary key, balance int)");
                statement.execute("insert into account select n, 42 from generate_series(1, " + ROWS + ") n");
            }
            for (boolean distant : List.of(true, false)) {
                new TripsScenario(Database.on(server), distant, harness.quick()).report(harness);
            }
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>();
        ExecutorService callers = Executors.newFixedThreadPool(CROWD);
        try (var proxy = new FaultProxy(database.port())) {
            List<Side> sides = new ArrayList<>();
            for (Contender pool : POOLS) {
                sides.add(open(pool, distant ? database.through(proxy) : database));
            }
            for (Case each : cases()) {
                List<Runnable> tasks = sides.stream()
                        .map(side -> each.work.on(side.pool.dataSource()))
                        .toList();
                // The warm-up has no delay, so that it runs often enough to be compiled.
                proxy.delay(Duration.ZERO);
                for (Runnable task : tasks) {
                    round(callers, task, each.callers, warmUp(each));
                }
                proxy.delay(DELAY);
                compare(each, sides, tasks, callers, figures);
            }
        } finally {
            callers.shutdownNow();
        }
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return Duration.ofSeconds(20L * cases().size());
    }

    private void compare(
            Case each, List<Side> sides, List<Runnable> tasks, ExecutorService callers, Map<Metric, Double> figures)
            throws Exception {
        // The pools differ least in a write, so it takes the most rounds to tell them apart.
        int rounds = (each.work == TripWork.WRITE ? 100 : each.callers == 1 ? 20 : 4) * (quick ? 1 : 2);
        Duration length = Duration.ofMillis(each.callers == 1 ? 25 : 150);
        double[] counts = new double[POOLS.size()];
        long[] serverBefore = sides.stream().mapToLong(Side::serverNanos).toArray();
        double[][] rates = RotatingRounds.run(POOLS.size(), rounds, Duration.ZERO, pool -> {
            TimedLoop runs = round(callers, tasks.get(pool), each.callers, length);
            counts[pool] += (double) runs.count();
            return runs.perSecond();
        });
        double[] leads = new double[POOLS.size()];
        double[] serverEach = new double[POOLS.size()];
        for (int pool = 0; pool < POOLS.size(); pool++) {
            double[] theirs = rates[pool];
            leads[pool] = median(IntStream.range(0, rounds)
                    .mapToDouble(round -> rates[0][round] / theirs[round])
                    .toArray());
            serverEach[pool] = (double) (sides.get(pool).serverNanos() - serverBefore[pool]) / counts[pool];
            figures.put(each.metric(POOLS.get(pool)), median(theirs));
        }
        figures.put(each.metric("over HikariCP"), leads[1]);
        figures.put(each.metric("over the fastest"), StatUtils.min(leads, 1, leads.length - 1));
        figures.put(each.metric("server"), serverEach[0] / serverEach[1]);
    }

    /** The frameworks take many seconds to be compiled, and the compiler gets little processor time beside a crowd. */
    private static Duration warmUp(Case each) {
        boolean first = each.callers == 1;
        return Duration.ofMillis(
                first && each.work == TripWork.SPRING_DATA
                        ? 6000
                        : first && each.work == TripWork.MYBATIS ? 1500 : 300);
    }

    private static TimedLoop round(ExecutorService threads, Runnable task, int callers, Duration length)
            throws Exception {
        Callable<TimedLoop> caller = () -> TimedLoop.of(earlier -> task.run(), length);
        if (callers == 1) {
            return caller.call();
        }
        long start = System.nanoTime();
        long count = 0;
        for (Future<TimedLoop> runs : threads.invokeAll(Collections.nCopies(callers, caller))) {
            count += runs.get().count();
        }
        return new TimedLoop(count, System.nanoTime() - start);
    }

    private static Side open(Contender contender, Database database) throws Exception {
        OpenPool pool = contender.open(database, Contender.USUAL_SIZE);
        List<Connection> held = pool.hold(Contender.USUAL_SIZE);
        List<ProcessHandle> backends = new ArrayList<>();
        for (Connection connection : held) {
            backends.add(backendOf(connection));
        }
        OpenPool.giveBack(held);
        return new Side(pool, backends);
    }

    private static ProcessHandle backendOf(Connection connection) throws SQLException {
        try (var statement = connection.createStatement();
                var row = statement.executeQuery("select pg_backend_pid()")) {
            row.next();
            return ProcessHandle.of(row.getLong(1)).orElseThrow();
        }
    }

    private static double median(double[] values) {
        return StatUtils.percentile(values, 50);
    }

    private List<Case> cases() {
        List<Case> cases = new ArrayList<>();
        for (TripWork work : TripWork.values()) {
            cases.add(new Case(work, 1));
            if (work.compareTo(TripWork.READ) <= 0 || work == TripWork.MIX) {
                cases.add(new Case(work, CROWD));
            }
        }
        return cases;
    }

    private void report(Harness harness) throws Exception {
        String title = distant ? "PostgreSQL at " + DELAY.toNanos() / 1000 + " us a round trip" : "A local PostgreSQL";
        Outcome outcome = harness.runCistern(title, this);
        if (outcome instanceof Outcome.Measured measured) {
            List<String> headings = new ArrayList<>(List.of("Transaction", "Callers"));
            POOLS.forEach(pool -> headings.add(pool.title()));
            headings.addAll(List.of("Lead over HikariCP", "Over the fastest peer", "Server time"));
            List<List<String>> rows =
                    cases().stream().map(each -> cells(each, measured)).toList();
            harness.print(title, METHOD, Markdown.table(headings, 1, rows));
        } else if (outcome instanceof Outcome.Failed failed) {
            harness.print(title, METHOD, "The run " + failed.reason() + "\n");
        }
    }

    private static List<String> cells(Case each, Outcome.Measured measured) {
        List<String> cells = new ArrayList<>(List.of(each.work.title, String.valueOf(each.callers)));
        POOLS.forEach(pool -> cells.add(measured.format(each.metric(pool))));
        for (String ratio : List.of("over HikariCP", "over the fastest", "server")) {
            cells.add(measured.format(each.metric(ratio)) + "x");
        }
        return cells;
    }
}

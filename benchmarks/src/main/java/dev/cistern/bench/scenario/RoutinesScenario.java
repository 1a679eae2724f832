package dev.cistern.bench.scenario;

import dev.cistern.CisternDataSource;
import dev.cistern.ResetStats;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.LiveHeap;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.bench.report.TargetTable;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** What a large catalog costs Cistern, which reads the source of each routine. No other pool does. */
record RoutinesScenario(ServerKind kind, Database database, int routines) implements Trial {
    private static final String TITLE = "Catalog of routines";
    private static final String METHOD = """
            Each function has about 400 characters and calls another, and one in a hundred changes the session. The JVM is
            cold but for the driver. The catalog counts as read once a call of a harmless function causes no reset.
            It is read again, after any rest that the pool takes between readings, for a function that another client has
            created. A new text has names that no other had, and is only added to a batch. Memory is what closing the
            pool frees.""";

    private static final String BODY = """
            declare total integer default 0;
            %s
              if n < 0 then
                insert into ledger (id, amount, note) values (n, n * 2, 'corrected by function %d');
                update ledger set amount = amount + 1, note = concat(note, ' again') where id = n and amount < 100;
                select coalesce(sum(l.amount), 0) into total from ledger l where l.id between n and n + 10;
                %s
              end if;
              return total + %s;
            end""";

    private static final Metric FIRST_BORROW = Metric.lowerIsBetter("ms to start and borrow", 0);
    private static final Metric FIRST_READING = Metric.lowerIsBetter("ms more until the catalog is read", 0);
    private static final Metric NEXT_READING = Metric.lowerIsBetter("ms to read it again", 0);
    private static final Metric LONGEST_BORROW = Metric.lowerIsBetter("ms of the longest borrow meanwhile", 0);
    private static final Metric NEW_TEXT = Metric.lowerIsBetter("µs to judge a new text", 1);
    private static final Metric MEMORY = Metric.lowerIsBetter("kB held", 0);
    private static final List<Metric> METRICS =
            List.of(FIRST_BORROW, FIRST_READING, NEXT_READING, LONGEST_BORROW, NEW_TEXT, MEMORY);

    private static final int NEW_TEXTS = 10_000;
    private static final long PAUSE_MILLIS = 5;

    static void run(Harness harness) throws Exception {
        for (ServerKind kind : harness.chosen(List.of(ServerKind.values()))) {
            harness.withServer(TITLE, kind, server -> {
                server.execute("create table ledger (id integer, amount integer, note text)");
                Map<String, Outcome> outcomes = new LinkedHashMap<>();
                int made = 0;
                for (int routines : List.of(1_000, 10_000)) {
                    var trial = new RoutinesScenario(kind, Database.on(server), routines);
                    trial.create(made, routines);
                    // The trial creates one more.
                    made = routines + 1;
                    String column = String.format(Locale.ROOT, "%,d routines", routines);
                    outcomes.put(column, harness.runCistern(TITLE + ": " + column, trial));
                }
                harness.print(TITLE + " (" + kind + ")", METHOD, TargetTable.render(METRICS, outcomes));
            });
        }
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        connect().close();
        Map<Metric, Double> figures = new HashMap<>();
        long heapWithPool = usePool(figures);
        figures.put(MEMORY, (heapWithPool - LiveHeap.bytes()) / 1024.0);
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return Duration.ofSeconds(40);
    }

    /** Returns the live heap just before the pool is closed. */
    private long usePool(Map<Metric, Double> figures) throws Exception {
        long start = System.nanoTime();
        try (OpenPool open = Contender.CISTERN.open(database, Contender.USUAL_SIZE)) {
            var pool = (CisternDataSource) open.dataSource();
            open.fill(1);
            figures.put(FIRST_BORROW, millisSince(start));
            figures.put(FIRST_READING, millisUntilKnown(pool, 1, figures));
            create(routines, routines + 1);
            figures.put(NEXT_READING, millisUntilKnown(pool, routines, figures));
            long heap = LiveHeap.bytes();
            microsPerNewText(pool, "warm");
            figures.put(NEW_TEXT, microsPerNewText(pool, "timed"));
            return heap;
        }
    }

    private static double millisUntilKnown(CisternDataSource pool, int function, Map<Metric, Double> figures)
            throws SQLException, InterruptedException {
        long start = System.nanoTime();
        while (true) {
            long before = resets(pool);
            long asked = System.nanoTime();
            try (Connection connection = pool.getConnection()) {
                figures.merge(LONGEST_BORROW, millisSince(asked), Math::max);
                try (Statement statement = connection.createStatement()) {
                    statement.execute("select f" + function + "(1)");
                }
            }
            double elapsed = millisSince(start);
            Thread.sleep(PAUSE_MILLIS);
            if (resets(pool) == before) {
                return elapsed;
            }
        }
    }

    private double microsPerNewText(CisternDataSource pool, String prefix) throws SQLException {
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            long start = System.nanoTime();
            for (int i = 0; i < NEW_TEXTS; i++) {
                statement.addBatch("update ledger set " + prefix + i + " = f" + i % routines + "(1) where id = 7");
                statement.clearBatch();
            }
            return millisSince(start) * 1000 / NEW_TEXTS;
        }
    }

    private void create(int from, int to) throws SQLException {
        try (Connection connection = connect();
                Statement statement = connection.createStatement()) {
            for (int number = from; number < to; number++) {
                statement.addBatch(definition(number));
            }
            statement.executeBatch();
        }
    }

    /** No function calls one with an odd number, so the change of the session reaches no caller. */
    private String definition(int number) {
        boolean postgres = kind == ServerKind.POSTGRESQL;
        String change = number % 100 != 99 ? "" : postgres ? "set app.tenant = '7';" : "set @tenant = 7;";
        String callee = number == 0 ? "n" : "f" + number / 4 * 2 + "(n)";
        String body = BODY.formatted(postgres ? "begin" : "", number, change, callee);
        String head = "create function f" + number + "(n integer) returns integer ";
        return head + (postgres ? "language plpgsql as $$" + body + "$$" : "begin " + body);
    }

    private Connection connect() throws SQLException {
        return DriverManager.getConnection(database.url(), database.user(), database.password());
    }

    private static long resets(CisternDataSource pool) {
        ResetStats stats = pool.resetStats();
        return stats.resets() + stats.replacements();
    }

    private static double millisSince(long start) {
        return (System.nanoTime() - start) / 1e6;
    }
}

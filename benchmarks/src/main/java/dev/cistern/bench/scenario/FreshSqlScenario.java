package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.GrowthTrial;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.SizedWork;
import dev.cistern.bench.harness.TurnTrial;
import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.measure.TimedLoop;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Locale;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;

/** Requests whose SQL no cache has seen. The size is the text's length. */
record FreshSqlScenario() implements SizedWork {
    private static final String TITLE = "Never-repeated SQL";
    private static final String METHOD = """
            Borrow, prepare, query and close on %s, each time with a new text of that many bytes: a `values`
            list with literals and comments, made before the clock starts.""";
    private static final List<Integer> SIZES = List.of(100, 100_000, 1_000_000);
    private static final String HEAD = "/* orders */ select count(*) from (values\n(";
    private static final String END = ") t -- ";
    private static final List<String> NOTES =
            List.of("O''Brien", "paid; set aside", "gift -- no invoice", "12 High St");

    /** Every value has ten digits, so that texts keep their length. */
    private static final AtomicLong serial = new AtomicLong(1_000_000_000);

    private record OnServer(Database database, int length) implements TurnTrial.Work {
        @Override
        public String title() {
            return String.format(Locale.ROOT, "%,d bytes", length);
        }

        /** Short texts get the code compiled, which a few long ones would not. */
        @Override
        public void warmUp(OpenPool pool) {
            TimedLoop.of(earlier -> requests(pool, texts(100, 200)), Duration.ofMillis(1500));
            round(pool);
        }

        @Override
        public double round(OpenPool pool) {
            int count = Math.max(1, 20_000 / length);
            Queue<String> texts = texts(count, length);
            long start = System.nanoTime();
            requests(pool, texts);
            return count * 1e9 / (System.nanoTime() - start);
        }

        private static void requests(OpenPool pool, Queue<String> texts) {
            try {
                request(pool, texts, new Stopwatch(false));
            } catch (SQLException e) {
                throw new IllegalStateException(e);
            }
        }
    }

    static void run(Harness harness) throws Exception {
        for (String where : harness.chosen(List.of("noop", "postgresql"))) {
            String title = TITLE + " (" + where + ")";
            if (where.equals("noop")) {
                String description =
                        METHOD.formatted("the do-nothing driver") + " A growth of 10 is in step with the work.";
                GrowthTrial.compare(harness, harness.jdk(), title, description, new FreshSqlScenario());
            } else {
                harness.withServer(title, ServerKind.POSTGRESQL, server -> {
                    List<OnServer> works = SIZES.stream()
                            .map(length -> new OnServer(Database.on(server), length))
                            .toList();
                    String description = METHOD.formatted("a local PostgreSQL");
                    TurnTrial.compare(harness, title, description, works, Duration.ofSeconds(6));
                });
            }
        }
    }

    @Override
    public String unit() {
        return "request";
    }

    @Override
    public List<Integer> sizes() {
        return SIZES;
    }

    @Override
    public int warmUpSize() {
        return 200;
    }

    @Override
    public int run(OpenPool pool, int length, Stopwatch stopwatch) throws SQLException {
        int count = Math.min(10_000, 16_000_000 / length);
        Queue<String> texts = texts(count, length);
        stopwatch.start();
        request(pool, texts, stopwatch);
        stopwatch.weighHeap();
        return count;
    }

    private static void request(OpenPool pool, Queue<String> texts, Stopwatch stopwatch) throws SQLException {
        while (!texts.isEmpty()) {
            try (Connection connection = pool.dataSource().getConnection();
                    PreparedStatement statement = connection.prepareStatement(texts.remove());
                    ResultSet result = statement.executeQuery()) {
                stopwatch.consume(connection);
                stopwatch.consume(statement);
                stopwatch.consume(result);
                if (!result.next() || result.getInt(1) < 1) {
                    throw new SQLException("The query counted no row");
                }
            }
        }
    }

    private static Queue<String> texts(int count, int length) {
        String rest = afterSerial(length - HEAD.length() - serial.toString().length());
        Queue<String> texts = new ArrayDeque<>(count);
        while (texts.size() < count) {
            texts.add(HEAD + serial.incrementAndGet() + rest);
        }
        return texts;
    }

    private static String afterSerial(int length) {
        var text = new StringBuilder(", 'O''Brien', 9.50)");
        for (int id = 1; ; id++) {
            String row = ",\n(" + id + ", '" + NOTES.get(id % NOTES.size()) + "', " + id % 1000 + ".25) /* line */";
            int spare = length - text.length() - END.length();
            if (row.length() > spare) {
                return text + END + "x".repeat(spare);
            }
            text.append(row);
        }
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.GrowthTrial;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.SizedWork;
import dev.cistern.bench.measure.Stopwatch;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import java.io.IOException;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicLong;

/** Requests whose SQL no cache has seen. The size is the text's length. */
record FreshSqlScenario(Database database, boolean real) implements SizedWork {
    private static final String TITLE = "Never-repeated SQL";
    private static final String HEAD = "/* orders */ select count(*) from (values\n(";
    private static final String END = ") t -- ";
    private static final List<String> NOTES =
            List.of("O''Brien", "paid; set aside", "gift -- no invoice", "12 High St");

    /** Every value has ten digits, so that texts keep their length. */
    private static final AtomicLong serial = new AtomicLong(1_000_000_000);

    static void run(Harness harness) throws Exception {
        for (String where : harness.chosen(List.of("noop", "postgresql"))) {
            if (where.equals("noop")) {
                new FreshSqlScenario(Database.noOp(), false).compare(harness, where);
            } else {
                harness.withServer(
                        TITLE,
                        ServerKind.POSTGRESQL,
                        server -> new FreshSqlScenario(Database.on(server), true).compare(harness, where));
            }
        }
    }

    private void compare(Harness harness, String name) throws IOException, InterruptedException {
        String description = """
                Borrow, prepare, query and close on %s, each time with a new text of that many bytes: a `values`
                list with literals and comments, made before the clock starts. A growth of 10 is in step with the work.""".formatted(real ? "a local PostgreSQL" : "the do-nothing driver");
        GrowthTrial.compare(harness, harness.jdk(), TITLE + " (" + name + ")", description, this);
    }

    @Override
    public String unit() {
        return "request";
    }

    @Override
    public List<Integer> sizes() {
        return List.of(100, 100_000, 1_000_000);
    }

    @Override
    public int warmUpSize() {
        return 200;
    }

    @Override
    public Duration window() {
        return real ? Duration.ofSeconds(1) : SizedWork.super.window();
    }

    @Override
    public int run(OpenPool pool, int length, Stopwatch stopwatch) throws SQLException {
        int count = real ? Math.max(2, 10_000 / length) : Math.min(10_000, 16_000_000 / length);
        Queue<String> texts = texts(count, length);
        stopwatch.start();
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
        stopwatch.weighHeap();
        return count;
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

package dev.cistern.bench.scenario;

import dev.cistern.bench.frameworks.Framework;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.PairedRounds;
import dev.cistern.bench.measure.TimedLoop;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Markdown;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.testkit.net.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * One query through each framework, on Cistern and on HikariCP in turn. A distant server is behind a delaying proxy.
 */
record FrameworksScenario(Database database, boolean distant, boolean quick) implements Trial {
    private static final int ROWS = 100_000;
    private static final Duration DELAY = Duration.ofNanos(500_000);
    private static final String METHOD = """
            One thread, with both pools in one JVM in alternating rounds of 20 ms or one query. Times are medians. The lead is
            the median over pairs of rounds, and its quartiles show the noise.""";
    private static final Duration ROUND = Duration.ofMillis(20);
    private static final List<String> HEADINGS =
            List.of("Framework", "Transaction", "Rows", "Cistern, us", "HikariCP, us", "Cistern's lead", "Quartiles");

    /** One row of the table. Its metrics only carry figures back from the trial, so their headings are not printed. */
    private record Case(Framework framework, String transaction, int rows) {
        Metric micros(Contender pool) {
            return Metric.lowerIsBetter(this + " on " + pool, 0);
        }

        Metric lead(int percentile) {
            return Metric.higherIsBetter(this + " lead " + percentile, 2);
        }

        List<String> cells(Outcome.Measured measured) {
            return List.of(
                    framework.title(),
                    transaction,
                    String.valueOf(rows),
                    measured.format(micros(Contender.CISTERN)),
                    measured.format(micros(Contender.HIKARI)),
                    measured.format(lead(50)) + "x",
                    measured.format(lead(25)) + " to " + measured.format(lead(75)));
        }
    }

    static void run(Harness harness) throws Exception {
        compare(harness, ServerKind.POSTGRESQL, "generate_series(1, " + ROWS + ") seq");
        compare(harness, ServerKind.MARIADB, "seq_1_to_" + ROWS);
    }

    private static void compare(Harness harness, ServerKind kind, String numbers) throws Exception {
        String title = "Frameworks on " + kind.title();
        harness.withServer(title, kind, server -> {
            try (var connection = server.connect();
                    var statement = connection.createStatement()) {
                statement.execute("create table account (id int primary key, balance int)");
                statement.execute("insert into account select seq, 42 from " + numbers);
            }
            var database = Database.on(server);
            new FrameworksScenario(database, false, harness.quick()).report(harness, title);
            if (kind == ServerKind.MARIADB) {
                new FrameworksScenario(database, true, harness.quick())
                        .report(harness, title + ", " + DELAY.toNanos() / 1000 + " us a round trip");
            }
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>();
        try (var proxy = new FaultProxy(database.port());
                OpenPool cistern = open(Contender.CISTERN, proxy);
                OpenPool hikari = open(Contender.HIKARI, proxy)) {
            for (Framework framework : Framework.values()) {
                Framework.Client onCistern = framework.on(cistern.dataSource());
                Framework.Client onHikari = framework.on(hikari.dataSource());
                for (Case each : cases(framework)) {
                    var rounds = new PairedRounds(round(task(onCistern, each)), round(task(onHikari, each)));
                    // The warm-up has no delay, so that it runs often enough to be compiled.
                    proxy.delay(Duration.ZERO);
                    rounds.run(1, window().dividedBy(2));
                    proxy.delay(DELAY);
                    PairedRounds.Figures micros = rounds.run(quick ? 2 : 8, window());
                    figures.put(each.micros(Contender.CISTERN), StatUtils.percentile(micros.first(), 50));
                    figures.put(each.micros(Contender.HIKARI), StatUtils.percentile(micros.second(), 50));
                    double[] leads = micros.combine((ours, theirs) -> theirs / ours);
                    for (int percentile : List.of(25, 50, 75)) {
                        figures.put(each.lead(percentile), StatUtils.percentile(leads, percentile));
                    }
                }
            }
        }
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return window().multipliedBy(18).plusSeconds(60);
    }

    private void report(Harness harness, String title) throws IOException, InterruptedException {
        Outcome outcome = harness.runCistern(title, this);
        if (outcome instanceof Outcome.Measured measured) {
            List<List<String>> rows = Stream.of(Framework.values())
                    .flatMap(framework -> cases(framework).stream())
                    .map(each -> each.cells(measured))
                    .toList();
            harness.print(title, METHOD, Markdown.table(HEADINGS, 2, rows));
        } else if (outcome instanceof Outcome.Failed failed) {
            harness.print(title, METHOD, "The run " + failed.reason() + "\n");
        }
    }

    private static PairedRounds.Round round(Runnable task) {
        return () -> TimedLoop.of(earlier -> task.run(), ROUND).nanosEach() / 1000;
    }

    private List<Case> cases(Framework framework) {
        if (distant) {
            return List.of(new Case(framework, "read-only", 1));
        }
        List<Case> cases = new ArrayList<>();
        for (int rows : List.of(1, ROWS)) {
            cases.add(new Case(framework, "none", rows));
            cases.add(new Case(framework, "read-write", rows));
        }
        return cases;
    }

    private OpenPool open(Contender contender, FaultProxy proxy) throws Exception {
        return contender.openFilled(distant ? database.through(proxy) : database);
    }

    private static Runnable task(Framework.Client client, Case each) {
        Runnable query = () -> {
            int rows = client.query().apply(each.rows() == ROWS).size();
            if (rows != each.rows()) {
                throw new IllegalStateException(each + " gave " + rows + " rows");
            }
        };
        if (each.transaction().equals("none")) {
            return query;
        }
        var transaction = new TransactionTemplate(client.transactions());
        transaction.setReadOnly(each.transaction().equals("read-only"));
        return () -> transaction.executeWithoutResult(status -> query.run());
    }

    private Duration window() {
        return Duration.ofMillis(quick ? 300 : 2400);
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.frameworks.Framework;
import dev.cistern.bench.measure.Duel;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.Product;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import dev.cistern.testkit.net.FaultProxy;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.commons.math3.stat.StatUtils;
import org.springframework.transaction.support.TransactionTemplate;

/** One query through each framework, on Cistern and on HikariCP in turn. A distant server is behind a delaying proxy. */
record FrameworksTrial(Database database, int port, boolean distant, boolean quick) implements Trial {
    private static final int ROWS = 100_000;
    private static final Duration DELAY = Duration.ofNanos(500_000);
    private static final String METHOD = """
            One thread, with both pools in one JVM in alternating rounds of 20 ms or one query. Times are medians. The lead is
            the median over pairs of rounds, and its quartiles show the noise.""";

    private record Case(Framework framework, String transaction, int rows) {
        Metric figure(String name, int decimals) {
            return Metric.lowerIsBetter(this + name, decimals);
        }
    }

    static void compare(Arena arena) throws Exception {
        compare(arena, Product.POSTGRESQL, "generate_series(1, " + ROWS + ") seq");
        compare(arena, Product.MARIADB, "seq_1_to_" + ROWS);
    }

    private static void compare(Arena arena, Product product, String numbers) throws Exception {
        String title = "Frameworks on " + product.title();
        arena.withServer(title, product::launch, server -> {
            try (var connection = server.connect();
                    var statement = connection.createStatement()) {
                statement.execute("create table account (id int primary key, balance int)");
                statement.execute("insert into account select seq, 42 from " + numbers);
            }
            var database = Database.on(server);
            new FrameworksTrial(database, server.port(), false, arena.options().quick).report(arena, title);
            if (product == Product.MARIADB) {
                new FrameworksTrial(database, server.port(), true, arena.options().quick)
                        .report(arena, title + ", " + DELAY.toNanos() / 1000 + " us a round trip");
            }
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>();
        try (var proxy = new FaultProxy(port);
                OpenPool cistern = open(Contender.CISTERN, proxy);
                OpenPool hikari = open(Contender.HIKARI, proxy)) {
            for (Framework framework : Framework.values()) {
                Framework.Client onCistern = framework.on(cistern.dataSource());
                Framework.Client onHikari = framework.on(hikari.dataSource());
                for (Case each : cases(framework)) {
                    Runnable ours = task(onCistern, each);
                    Runnable theirs = task(onHikari, each);
                    // The warm-up has no delay, so that it runs often enough to be compiled.
                    proxy.delay(Duration.ZERO);
                    Duel.run(ours, theirs, window().dividedBy(2), 1);
                    proxy.delay(DELAY);
                    Duel duel = Duel.run(ours, theirs, window(), quick ? 2 : 8);
                    figures.put(each.figure("ours", 0), StatUtils.percentile(duel.ours(), 50) / 1000);
                    figures.put(each.figure("theirs", 0), StatUtils.percentile(duel.theirs(), 50) / 1000);
                    for (int percentile : List.of(25, 50, 75)) {
                        figures.put(
                                each.figure("lead" + percentile, 2), StatUtils.percentile(duel.leads(), percentile));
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

    private void report(Arena arena, String title) throws IOException, InterruptedException {
        Outcome outcome = arena.alone(title, this);
        arena.printHeading(title, METHOD);
        if (!(outcome instanceof Outcome.Measured measured)) {
            System.out.printf("The run %s%n%n", ((Outcome.Failed) outcome).reason());
            return;
        }
        System.out.println(
                "| Framework | Transaction | Rows | Cistern, us | HikariCP, us | Cistern's lead | Quartiles |");
        System.out.println("|---|---|--:|--:|--:|--:|--:|");
        for (Framework framework : Framework.values()) {
            for (Case each : cases(framework)) {
                System.out.printf(
                        "| %s | %s | %d | %s | %s | %sx | %s to %s |%n",
                        framework.title(),
                        each.transaction(),
                        each.rows(),
                        cell(measured, each.figure("ours", 0)),
                        cell(measured, each.figure("theirs", 0)),
                        cell(measured, each.figure("lead50", 2)),
                        cell(measured, each.figure("lead25", 2)),
                        cell(measured, each.figure("lead75", 2)));
            }
        }
        System.out.println();
    }

    private static String cell(Outcome.Measured measured, Metric metric) {
        return metric.format(measured.get(metric));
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
        return contender.openFilled(distant ? database.movedTo(port, proxy.port()) : database);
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

package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.TimedLoop;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.net.FaultProxy;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * What a pool's round trips cost once the server is a network away. It has one client, since more would measure the
 * CPUs that they share with the proxy and the server.
 */
record TransactionsScenario(Contender pool, Database database, boolean quick) implements Trial {
    private static final String TITLE = "Read-only transactions";
    private static final Duration DELAY = Duration.ofNanos(500_000);
    private static final Metric RATE = Metric.higherIsBetter("transactions/s", 0);
    private static final Metric ROUND_TRIPS = Metric.lowerIsBetter("round trips each", 2);

    static void run(Harness harness) throws Exception {
        boolean quick = harness.quick();
        String method = """
                One thread loops a read-only Spring `TransactionTemplate` with one query, for %d s after as long a warm-up.
                MariaDB and its own driver, through a proxy that adds %d us to each round trip.""".formatted(window(quick).toSeconds(), DELAY.toNanos() / 1000);
        harness.withServer(TITLE, ServerKind.MARIADB, server -> {
            var database = Database.on(server);
            // Without a transactional table the server begins no transaction, and the driver skips the commit.
            server.execute(
                    "create table account (id int primary key, balance int)", "insert into account values (1, 42)");
            harness.compare(
                    new Table(TITLE, method, List.of(RATE), List.of(ROUND_TRIPS)),
                    pool -> new TransactionsScenario(pool, database, quick));
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        try (var proxy = new FaultProxy(database.port());
                // The pool starts full, so that no background connect is counted among the round trips.
                var open = pool.openFilled(database.through(proxy))) {
            Runnable transaction = transactionOn(open.dataSource());
            // The warm-up has no delay, so that it runs often enough to be compiled.
            TimedLoop.of(earlier -> transaction.run(), window(quick));

            proxy.delay(DELAY);
            proxy.resetCounters();
            TimedLoop runs = TimedLoop.of(earlier -> transaction.run(), window(quick));
            return Map.of(RATE, runs.perSecond(), ROUND_TRIPS, (double) proxy.roundTrips() / runs.count());
        }
    }

    @Override
    public Duration expectedTime() {
        return window(quick).multipliedBy(2).plusSeconds(3);
    }

    private static Runnable transactionOn(DataSource dataSource) {
        var jdbc = new JdbcTemplate(dataSource);
        var template = new TransactionTemplate(new DataSourceTransactionManager(dataSource));
        template.setReadOnly(true);
        return () -> template.executeWithoutResult(status -> {
            Integer balance = jdbc.queryForObject("select balance from account where id = ?", Integer.class, 1);
            if (balance == null || balance != 42) {
                throw new IllegalStateException("The query gave " + balance);
            }
        });
    }

    private static Duration window(boolean quick) {
        return Duration.ofSeconds(quick ? 1 : 2);
    }
}

package dev.cistern.bench.scenario;

import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.net.FaultProxy;
import dev.cistern.testkit.server.MariaDbServer;
import java.io.IOException;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.opentest4j.TestAbortedException;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.DataSourceTransactionManager;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * What a pool's round trips cost once the server is a network away. It has one client, since more would measure the
 * CPUs that they share with the proxy and the server.
 */
record TransactionsTrial(Contender pool, Database direct, int port, boolean quick) implements Trial {
    private static final String TITLE = "Read-only transactions";
    private static final Duration DELAY = Duration.ofNanos(500_000);
    private static final Metric RATE = Metric.higherIsBetter("transactions/s", 0);
    private static final Metric ROUND_TRIPS = Metric.lowerIsBetter("round trips each", 2);

    static void compare(Arena arena) throws IOException, InterruptedException {
        boolean quick = arena.options().quick;
        String method = """
                One thread loops a read-only Spring `TransactionTemplate` with one query, for %d s after as long a warm-up.
                MariaDB and its own driver, through a proxy that adds %d us to each round trip.""".formatted(window(quick).toSeconds(), DELAY.toNanos() / 1000);
        try (var server = MariaDbServer.launch()) {
            var database = new Database("org.mariadb.jdbc.Driver", server.url(), server.user(), server.password());
            // Without a transactional table the server begins no transaction, and the driver skips the commit.
            server.execute(
                    "create table account (id int primary key, balance int)", "insert into account values (1, 42)");
            arena.compare(
                    new Table(TITLE, method, List.of(RATE), List.of(ROUND_TRIPS)),
                    pool -> new TransactionsTrial(pool, database, server.port(), quick));
        } catch (TestAbortedException notInstalled) {
            arena.skip(TITLE, String.valueOf(notInstalled.getMessage()));
        } catch (SQLException e) {
            throw new IOException("The table could not be made", e);
        }
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        try (var proxy = new FaultProxy(port);
                var open = pool.open(direct.movedTo(port, proxy.port()), Contender.USUAL_SIZE)) {
            // Or a pool that fills itself in the background would have its connects counted.
            open.fill(Contender.USUAL_SIZE);
            Runnable transaction = transactionOn(open.dataSource());
            // The warm-up has no delay, so that it runs often enough to be compiled.
            repeat(transaction);

            proxy.delay(DELAY);
            proxy.resetCounters();
            long start = System.nanoTime();
            double count = repeat(transaction);
            return Map.of(RATE, count * 1e9 / (System.nanoTime() - start), ROUND_TRIPS, proxy.roundTrips() / count);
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

    private long repeat(Runnable transaction) {
        long end = System.nanoTime() + window(quick).toNanos();
        long count = 0;
        do {
            transaction.run();
            count++;
        } while (System.nanoTime() - end < 0);
        return count;
    }

    private static Duration window(boolean quick) {
        return Duration.ofSeconds(quick ? 1 : 2);
    }
}

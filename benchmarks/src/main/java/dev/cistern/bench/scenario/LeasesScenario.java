package dev.cistern.bench.scenario;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.ClosedLoop;
import dev.cistern.bench.measure.SelectOne;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.testkit.server.PgBouncer;
import dev.cistern.testkit.server.PostgresServer;
import java.io.IOException;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Clients that hold their handle while they wait for something else, on few server connections. */
record LeasesScenario(Contender pool, Database database, int poolSize, boolean quick) implements Trial {
    private static final String TITLE = "Leases";
    private static final int CLIENTS = 200;
    private static final Duration PAUSE = Duration.ofMillis(20);

    private static final Metric RATE = Metric.higherIsBetter("requests/s", 0);
    private static final Metric ERRORS = Metric.lowerIsBetter("errors", 0);

    static void run(Harness harness) throws Exception {
        harness.ifInstalled(TITLE, () -> compare(harness));
    }

    private static void compare(Harness harness) throws IOException, InterruptedException {
        int size = Contender.USUAL_SIZE;
        boolean quick = harness.quick();
        try (var server = PostgresServer.launch();
                var bouncer = PgBouncer.launch(server, "transaction", size)) {
            Database direct = Database.on(server);
            // Debian's PgBouncer cannot carry prepared statements from one server session to another.
            Database bounced = direct.at(server.url(bouncer.port()) + "?prepareThreshold=0");
            Map<String, Trial> trials = new LinkedHashMap<>();
            trials.put(Contender.CISTERN.title(), new LeasesScenario(Contender.CISTERN, direct, size, quick));
            trials.put(Contender.HIKARI.title(), new LeasesScenario(Contender.HIKARI, direct, size, quick));
            trials.put(
                    Contender.HIKARI.title() + " and PgBouncer",
                    new LeasesScenario(Contender.HIKARI, bounced, CLIENTS, quick));
            trials.values().removeIf(trial -> !harness.pools().contains(((LeasesScenario) trial).pool));
            String method = """
                    %d clients on %d PostgreSQL connections each hold a handle across two queries and a %d ms pause between
                    them, for %d s after %d s of warm-up. Cistern has `leaseMode=transaction`. Behind PgBouncer, in transaction
                    mode, HikariCP has a connection per client. The pause limits any pool to %d requests/s.""".formatted(
                            CLIENTS,
                            size,
                            PAUSE.toMillis(),
                            window(quick).toSeconds(),
                            warmUp(quick).toSeconds(),
                            CLIENTS * 1000 / PAUSE.toMillis());
            harness.compareRows(new Table(TITLE, method, List.of(RATE), List.of(ERRORS)), harness.jdk(), trials);
        }
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        OpenPool open = pool == Contender.CISTERN ? openWithLeases() : pool.open(database, poolSize);
        open.fill(poolSize);
        ClosedLoop.Totals totals = new ClosedLoop(open.dataSource(), LeasesScenario::request)
                .run(CLIENTS, Thread::new, warmUp(quick), window(quick));
        return Map.of(RATE, totals.perSecond(), ERRORS, (double) totals.errors());
    }

    /** The time grows with the pool's size, since HikariCP opens its connections one at a time. */
    @Override
    public Duration expectedTime() {
        return warmUp(quick).plus(window(quick)).plusMillis(2000 + 50L * poolSize);
    }

    private OpenPool openWithLeases() throws SQLException {
        var leasing = new CisternDataSource();
        leasing.setUrl(database.url());
        leasing.setUsername(database.user());
        leasing.setPassword(database.password());
        leasing.setMaxSize(poolSize);
        leasing.setLeaseMode(LeaseMode.TRANSACTION);
        var open = new OpenPool(leasing, leasing::close);
        // With leases, a borrow opens no connection. A transaction on each handle fills the pool, as the peers are
        // filled.
        List<Connection> handles = open.hold(poolSize);
        for (Connection handle : handles) {
            handle.setAutoCommit(false);
            SelectOne.on(handle);
        }
        OpenPool.giveBack(handles);
        return open;
    }

    private static void request(Connection connection) throws SQLException {
        SelectOne.on(connection);
        try {
            Thread.sleep(PAUSE.toMillis());
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new SQLException("Interrupted in the pause", e);
        }
        SelectOne.on(connection);
    }

    private static Duration warmUp(boolean quick) {
        return Duration.ofSeconds(quick ? 2 : 6);
    }

    private static Duration window(boolean quick) {
        return Duration.ofSeconds(quick ? 2 : 5);
    }
}

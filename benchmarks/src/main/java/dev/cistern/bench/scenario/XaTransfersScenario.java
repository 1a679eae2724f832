package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.TimedLoop;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Table;
import dev.cistern.bench.xa.LogFolder;
import dev.cistern.bench.xa.Narayana;
import dev.cistern.bench.xa.XaPool;
import dev.cistern.bench.xa.XaSide;
import dev.cistern.testkit.net.FaultProxy;
import jakarta.transaction.TransactionManager;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/** Two-phase commits between real servers. */
record XaTransfersScenario(Contender pool, Database from, Database to, boolean quick) implements Trial {
    private static final String TITLE = "Transfers between PostgreSQL and MariaDB";
    private static final Metric RATE = Metric.higherIsBetter("transfers/s", 0);
    private static final Metric ROUND_TRIPS = Metric.lowerIsBetter("round trips each", 2);

    static void run(Harness harness) throws Exception {
        boolean quick = harness.quick();
        String method = """
                One thread loops an update on each server and a two-phase commit under Narayana, for %d s after as long a
                warm-up. A proxy counts the round trips.""".formatted(window(quick).toSeconds());
        harness.ifInstalled(TITLE, () -> {
            try (var postgres = XaSide.launch(ServerKind.POSTGRESQL);
                    var maria = XaSide.launch(ServerKind.MARIADB)) {
                harness.compareAmong(
                        XaPool.CONTENDERS,
                        new Table(TITLE, method, List.of(RATE), List.of(ROUND_TRIPS)),
                        pool -> new XaTransfersScenario(pool, postgres.database(), maria.database(), quick));
            }
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        try (var log = LogFolder.create();
                var fromProxy = new FaultProxy(from.port());
                var toProxy = new FaultProxy(to.port())) {
            TransactionManager manager = Narayana.start(log.path(), 120);
            try (OpenPool debits = XaPool.open(pool, from.through(fromProxy), manager);
                    OpenPool credits = XaPool.open(pool, to.through(toProxy), manager)) {
                repeat(manager, debits, credits);
                fromProxy.resetCounters();
                toProxy.resetCounters();
                TimedLoop runs = repeat(manager, debits, credits);
                double roundTrips = (double) fromProxy.roundTrips() + toProxy.roundTrips();
                return Map.of(RATE, runs.perSecond(), ROUND_TRIPS, roundTrips / runs.count());
            }
        }
    }

    @Override
    public Duration expectedTime() {
        return window(quick).multipliedBy(2).plusSeconds(5);
    }

    private TimedLoop repeat(TransactionManager manager, OpenPool debits, OpenPool credits) throws Exception {
        TimedLoop.Task<Exception> transfer = earlier -> {
            int account = (int) (earlier % XaSide.ACCOUNTS);
            manager.begin();
            XaSide.credit(debits.dataSource(), account, -1);
            XaSide.credit(credits.dataSource(), account, 1);
            manager.commit();
        };
        return TimedLoop.of(transfer, window(quick));
    }

    private static Duration window(boolean quick) {
        return Duration.ofSeconds(quick ? 1 : 5);
    }
}

package dev.cistern.bench.soak;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.xa.LogFolder;
import dev.cistern.bench.xa.Narayana;
import dev.cistern.bench.xa.XaPool;
import dev.cistern.bench.xa.XaSide;
import dev.cistern.testkit.Await;
import jakarta.transaction.HeuristicMixedException;
import jakarta.transaction.HeuristicRollbackException;
import jakarta.transaction.RollbackException;
import jakarta.transaction.SystemException;
import jakarta.transaction.TransactionManager;
import java.io.PrintWriter;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Transfers between PostgreSQL and MariaDB under Narayana, while links, sessions, servers and timeouts strike at
 * random.
 */
final class XaSoak {
    private static final int CLIENTS = 8;
    private static final int TRANSFERS_PER_FAULT = 250;
    private static final int ONE_TIMES_OUT_IN = 200;
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final List<XaSide> sides;
    private final List<CisternDataSource> pools = new ArrayList<>();
    private final TransactionManager manager;
    private final long seed;
    private final AtomicInteger begun = new AtomicInteger();
    private final AtomicInteger dawdled = new AtomicInteger();
    private final Set<Long> committed = ConcurrentHashMap.newKeySet();
    private final Set<Long> rolledBack = ConcurrentHashMap.newKeySet();

    private XaSoak(List<XaSide> sides, TransactionManager manager, long seed) {
        this.sides = sides;
        this.manager = manager;
        this.seed = seed;
    }

    static List<Verdict> run(int transfers, long seed, PrintWriter out) throws Exception {
        try (var log = LogFolder.create();
                var postgres = XaSide.launch(ServerKind.POSTGRESQL);
                var maria = XaSide.launch(ServerKind.MARIADB)) {
            var soak = new XaSoak(List.of(postgres, maria), Narayana.start(log.path(), 1), seed);
            try {
                soak.play(transfers, out);
                return soak.audit(transfers);
            } finally {
                soak.pools.forEach(CisternDataSource::close);
            }
        }
    }

    private void play(int transfers, PrintWriter out) throws Exception {
        for (XaSide side : sides) {
            pools.add(XaPool.cistern(side.database().through(side.proxy()), manager));
        }
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        try {
            List<Future<Boolean>> running = new ArrayList<>();
            for (int client = 0; client < CLIENTS; client++) {
                running.add(clients.submit(() -> {
                    for (int id; (id = begun.getAndIncrement()) < transfers; ) {
                        transfer(id);
                    }
                    return true;
                }));
            }
            var random = new Random(seed);
            for (int mark = TRANSFERS_PER_FAULT; mark < transfers; mark += TRANSFERS_PER_FAULT) {
                int due = mark;
                Await.until("transfer " + due + " begins", PATIENCE, () -> begun.get() >= due);
                out.printf("%,7d  %s%n", due, strike(random));
            }
            for (Future<Boolean> client : running) {
                client.get();
            }
        } finally {
            clients.shutdownNow();
        }
    }

    private String strike(Random random) throws SQLException {
        XaSide side = sides.get(random.nextInt(sides.size()));
        int kind = random.nextInt(10);
        if (kind == 0) {
            side.server().kill();
            side.server().start();
            return side.kind().title() + " crashes";
        } else if (kind < 4) {
            side.server().killSessions(side.server().user());
            return side.kind().title() + " ends its sessions";
        }
        side.proxy().resetExisting();
        return side.kind().title() + "'s links are reset";
    }

    private void transfer(int id) throws Exception {
        var random = new SplittableRandom(seed * 1_000_003 + id);
        int amount = random.nextInt(1, 100);
        boolean dawdles = random.nextInt(ONE_TIMES_OUT_IN) == 0;
        manager.setTransactionTimeout(dawdles ? 1 : 10);
        manager.begin();
        try {
            post(pools.get(0), id, random.nextInt(XaSide.ACCOUNTS), -amount);
            if (dawdles) {
                // The sleep ends at about the moment when the manager times the transaction out.
                dawdled.incrementAndGet();
                Thread.sleep(random.nextInt(980, 1_020));
            }
            post(pools.get(1), id, random.nextInt(XaSide.ACCOUNTS), amount);
        } catch (SQLException e) {
            manager.rollback();
            rolledBack.add((long) id);
            return;
        }
        try {
            manager.commit();
            committed.add((long) id);
        } catch (RollbackException e) {
            rolledBack.add((long) id);
        } catch (HeuristicMixedException
                | HeuristicRollbackException
                | SystemException
                | IllegalStateException unknown) {
            // Either outcome will do, as long as both sides have the same.
        }
    }

    private static void post(CisternDataSource pool, int id, int account, int amount) throws SQLException {
        XaSide.credit(pool, account, amount);
        try (Connection connection = pool.getConnection();
                PreparedStatement insert = connection.prepareStatement("insert into receipt values (?)")) {
            insert.setInt(1, id);
            insert.executeUpdate();
        }
    }

    private List<Verdict> audit(int transfers) throws InterruptedException, SQLException {
        long deadline = System.nanoTime() + PATIENCE.toNanos();
        while (inDoubt() > 0 && deadline - System.nanoTime() > 0) {
            Thread.sleep(200);
        }
        int inDoubt = inDoubt();
        long total = 0;
        List<Set<Long>> receipts = new ArrayList<>();
        for (XaSide side : sides) {
            total += numbers(side, "select sum(balance) from account").get(0);
            receipts.add(new HashSet<>(numbers(side, "select id from receipt")));
        }
        Set<Long> kept = receipts.get(0);
        int lent = pools.stream().mapToInt(pool -> pool.stats().inUse()).sum();
        return List.of(
                Verdict.of("total", total == 0, "changed by %d", total),
                Verdict.of("in doubt", inDoubt == 0, "%d branches", inDoubt),
                Verdict.of(
                        "agreement",
                        kept.equals(receipts.get(1)),
                        "%,d and %,d receipts",
                        kept.size(),
                        receipts.get(1).size()),
                Verdict.of(
                        "outcomes",
                        !committed.isEmpty() && kept.containsAll(committed) && Collections.disjoint(kept, rolledBack),
                        "%,d committed, %,d rolled back, %,d unknown; %,d raced their timeout",
                        committed.size(),
                        rolledBack.size(),
                        transfers - committed.size() - rolledBack.size(),
                        dawdled.get()),
                Verdict.of("loans", lent == 0, "%d connections still in use", lent));
    }

    private int inDoubt() throws SQLException {
        return numbers(sides.get(0), "select 1 from pg_prepared_xacts").size()
                + numbers(sides.get(1), "XA RECOVER").size();
    }

    private static List<Long> numbers(XaSide side, String query) throws SQLException {
        try (Connection admin = side.server().admin();
                Statement statement = admin.createStatement();
                ResultSet rows = statement.executeQuery(query)) {
            List<Long> numbers = new ArrayList<>();
            while (rows.next()) {
                numbers.add(rows.getLong(1));
            }
            return numbers;
        }
    }
}

package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import dev.cistern.examples.transfers.Bank;
import dev.cistern.examples.transfers.TransferWorkload;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import java.io.PrintWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Locale;
import java.util.Random;
import java.util.concurrent.FutureTask;

/** Rounds of transfers and faults on one server, and the audits that follow them. */
final class SoakRun {
    private static final int ACCOUNTS = 1_000;
    private static final long CALM_MILLIS = 700;
    private static final long RECOVERY_SECONDS = 60;

    private final FaultFixture fixture;
    private final PrintWriter out;
    private final Bank bank;
    private final Receipts receipts;
    private final Footprint footprint;
    private final SessionWatch sessions;

    SoakRun(FaultFixture fixture, PrintWriter out) throws SQLException {
        this.fixture = fixture;
        this.out = out;
        bank = Bank.open(fixture.pool(), ACCOUNTS);
        receipts = new Receipts(fixture);
        footprint = new Footprint(fixture.pool().getMaxSize());
        sessions = new SessionWatch(fixture);
    }

    /** Plays rounds until they or the time run out, and closes the pool. Throws if a round does not recover. */
    List<Verdict> play(Iterator<Round> rounds, Duration length) throws Exception {
        long end = System.nanoTime() + length.toNanos();
        List<Verdict> verdicts = new ArrayList<>();
        try (sessions) {
            do {
                play(rounds.next());
                footprint.sample(receipts.bytes());
            } while (rounds.hasNext() && end - System.nanoTime() > 0);
            verdicts.addAll(List.of(capacity(), balances(), receipts.verdict(), sessions(), footprint.heap()));
        }
        fixture.pool().close();
        verdicts.add(footprint.threads());
        return verdicts;
    }

    private void play(Round round) throws Exception {
        out.print("  " + round + ": ");
        out.flush();
        var fault = new FutureTask<>(() -> {
            round.fault().strike().run(fixture, round.millis(), new Random(round.seed()));
            return true;
        });
        TransferWorkload workload;
        if (round.strikesIdle()) {
            Thread.sleep(CALM_MILLIS);
            daemon(fault).start();
            Thread.sleep(round.millis() / 10);
            workload = startClients(round);
        } else {
            workload = startClients(round);
            Thread.sleep(CALM_MILLIS);
            fault.run();
        }
        var stopped = new FutureTask<>(workload::stop);
        try {
            fault.get();
            long before = workload.progress().committed();
            // Commits that were held up on their way do not show that the pool works again.
            Await.until(
                    "transfers commit again",
                    Duration.ofSeconds(RECOVERY_SECONDS),
                    () -> workload.progress().committed() > before + round.clients());
            Thread.sleep(CALM_MILLIS);
        } finally {
            daemon(stopped).start();
        }
        Await.until("every client ends", Duration.ofSeconds(RECOVERY_SECONDS), stopped::isDone);
        out.printf(
                Locale.ROOT,
                "%,7d committed, %,7d failed%n",
                stopped.get().committed(),
                stopped.get().failed());
    }

    private TransferWorkload startClients(Round round) {
        return TransferWorkload.start(receipts.dataSource(), bank, round.clients(), SoakRun::daemon);
    }

    private Verdict capacity() {
        try {
            fixture.fill();
            Await.until("every call has returned, and every socket is counted", () -> {
                PoolStats stats = fixture.pool().stats();
                return stats.opening() + stats.closing() + stats.hung() == 0
                        && fixture.proxy().openSockets() == stats.total();
            });
            return Verdict.of(
                    "capacity",
                    true,
                    "all %d lent at once and working; %s",
                    fixture.pool().getMaxSize(),
                    fixture.pool().stats());
        } catch (SQLException | AssertionError e) {
            return Verdict.of(
                    "capacity", false, "%s; %s", e.getMessage(), fixture.pool().stats());
        }
    }

    private Verdict balances() throws SQLException {
        Bank.Audit books = bank.audit();
        return Verdict.of(
                "balances",
                books.addsUp(),
                "%,d before, %,d after, lowest %,d",
                books.expectedTotal(),
                books.total(),
                books.lowestBalance());
    }

    Verdict sessions() {
        return sessions.verdict();
    }

    Bank bank() {
        return bank;
    }

    private static Thread daemon(Runnable task) {
        var thread = new Thread(task, "soak");
        thread.setDaemon(true);
        return thread;
    }
}

package dev.cistern.examples.transfers;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicReference;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.HdrHistogram.ConcurrentHistogram;
import org.HdrHistogram.Histogram;

/** Clients that move random amounts between random accounts, one borrow per transfer, until stopped. */
public final class TransferWorkload {
    /** Transfers so far. A refused one found too little money and was rolled back; a failed one threw. */
    public record Progress(Duration elapsed, long committed, long refused, long failed) {
        public double perSecond() {
            return (committed + refused) * 1e9 / Math.max(1, elapsed.toNanos());
        }
    }

    private final DataSource dataSource;
    private final Bank bank;
    private final List<Thread> clients;
    private final long startNanos = System.nanoTime();
    private final LongAdder committed = new LongAdder();
    private final LongAdder refused = new LongAdder();
    private final LongAdder failed = new LongAdder();
    private final Histogram waitNanos = new ConcurrentHistogram(3);
    private final AtomicReference<Exception> firstFailure = new AtomicReference<>();
    private volatile boolean stopping;

    private TransferWorkload(DataSource dataSource, Bank bank, int clientCount, ThreadFactory threads) {
        this.dataSource = dataSource;
        this.bank = bank;
        this.clients = Stream.generate(() -> threads.newThread(this::transferUntilStopped))
                .limit(clientCount)
                .toList();
    }

    public static TransferWorkload start(DataSource dataSource, Bank bank, int clientCount, ThreadFactory threads) {
        var workload = new TransferWorkload(dataSource, bank, clientCount, threads);
        workload.clients.forEach(Thread::start);
        return workload;
    }

    public Progress progress() {
        return new Progress(
                Duration.ofNanos(System.nanoTime() - startNanos), committed.sum(), refused.sum(), failed.sum());
    }

    /** The time that successful borrows took, at a percentile from 0 to 100. */
    public Duration waitAt(double percentile) {
        return Duration.ofNanos(waitNanos.getValueAtPercentile(percentile));
    }

    public Optional<Exception> firstFailure() {
        return Optional.ofNullable(firstFailure.get());
    }

    /** Lets each client finish the transfer it is making. */
    public Progress stop() throws InterruptedException {
        stopping = true;
        for (Thread client : clients) {
            client.join();
        }
        return progress();
    }

    private void transferUntilStopped() {
        while (!stopping) {
            try {
                (transfer() ? committed : refused).increment();
            } catch (SQLException | RuntimeException e) {
                firstFailure.compareAndSet(null, e);
                failed.increment();
            }
        }
    }

    private boolean transfer() throws SQLException {
        var random = ThreadLocalRandom.current();
        int payer = random.nextInt(bank.accounts());
        int payee = (payer + random.nextInt(1, bank.accounts())) % bank.accounts();
        long amount = random.nextLong(1, Bank.OPENING_BALANCE / 4);
        long asked = System.nanoTime();
        try (Connection connection = dataSource.getConnection()) {
            waitNanos.recordValue(System.nanoTime() - asked);
            return bank.transfer(connection, payer, payee, amount);
        }
    }
}

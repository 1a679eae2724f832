package dev.cistern.bench.measure;

import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.Stream;
import javax.sql.DataSource;
import org.HdrHistogram.Histogram;
import org.HdrHistogram.Recorder;

/** A load driver whose clients each borrow, work and return without a pause. An instance runs only once. */
public final class ClosedLoop {
    private static final long NOT_WAITING = Long.MIN_VALUE;

    /** What a client does with a connection. */
    public interface Work {
        void on(Connection connection) throws SQLException;
    }

    /** The figures of a run. */
    public record Totals(double perSecond, Histogram waitNanos, long errors, long neverServed) {
        public double waitMillis(double percentile) {
            return waitNanos.getValueAtPercentile(percentile) / 1e6;
        }
    }

    private final DataSource dataSource;
    private final Work work;
    private final Recorder waitNanos = new Recorder(Duration.ofHours(1).toNanos(), 3);
    private final LongAdder completed = new LongAdder();
    private final LongAdder errors = new LongAdder();
    // A latch would wake its waiters one through another; a future wakes them all.
    private final CompletableFuture<Boolean> go = new CompletableFuture<>();
    private volatile boolean over;

    public ClosedLoop(DataSource dataSource, Work work) {
        this.dataSource = dataSource;
        this.work = work;
    }

    /**
     * Clients behave alike in the warm-up and in the window, so that no compiled code is discarded as the window starts. They are
     * not joined, since a starved one may never come back.
     */
    public Totals run(int clientCount, ThreadFactory threads, Duration warmUp, Duration window)
            throws InterruptedException {
        List<Client> clients = Stream.generate(Client::new).limit(clientCount).toList();
        // Starting a thread waits until it runs, which takes very long once the others load the CPUs.
        clients.forEach(client -> threads.newThread(client::loop).start());
        long released = System.nanoTime();
        // A virtual thread that never gets a carrier is waiting too.
        clients.forEach(client -> client.waitingSince = released);
        go.complete(true);
        Thread.sleep(warmUp.toMillis());

        waitNanos.reset();
        long errorsBefore = errors.sum();
        long start = System.nanoTime();
        long completedBefore = completed.sum();
        Thread.sleep(window.toMillis());
        long completedInWindow = completed.sum() - completedBefore;
        long end = System.nanoTime();
        over = true;

        Histogram waits = waitNanos.getIntervalHistogram();
        // Leaving out the unfinished waits would flatter a pool that starves its clients.
        clients.forEach(client -> client.recordUnfinishedWait(waits, end));
        long neverServed =
                clients.stream().filter(client -> client.lastServed - start < 0).count();
        return new Totals(completedInWindow * 1e9 / (end - start), waits, errors.sum() - errorsBefore, neverServed);
    }

    private final class Client {
        private volatile long waitingSince = NOT_WAITING;
        private volatile long lastServed = System.nanoTime();

        void recordUnfinishedWait(Histogram waits, long end) {
            long since = waitingSince;
            if (since != NOT_WAITING && end - since > 0) {
                waits.recordValue(end - since);
            }
        }

        void loop() {
            go.join();
            while (!over) {
                long asked = System.nanoTime();
                waitingSince = asked;
                try (Connection connection = dataSource.getConnection()) {
                    if (over) {
                        return;
                    }
                    lastServed = endWait(asked);
                    work.on(connection);
                    completed.increment();
                } catch (SQLException | RuntimeException e) {
                    errors.increment();
                    if (!over && waitingSince != NOT_WAITING) {
                        endWait(asked);
                    }
                }
            }
        }

        private long endWait(long asked) {
            long now = System.nanoTime();
            waitingSince = NOT_WAITING;
            waitNanos.recordValue(now - asked);
            return now;
        }
    }
}

package dev.cistern.report;

import static dev.cistern.report.Durations.millis;
import static dev.cistern.report.Words.oneLine;

import dev.cistern.CisternDataSource;
import dev.cistern.Execution;
import dev.cistern.StatementListener;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanListener;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolStats;
import dev.cistern.report.Measurements.Holder;
import dev.cistern.report.Measurements.Waiter;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Listens to a pool, and keeps what it hears in bounded memory. */
final class Recording implements LoanListener, StatementListener {
    private static final int TALLIES = 8;
    private static final int THREAD_BUCKETS = 4_096;

    /** A stack is read once in this much time on loan: always for a long loan, and by lot for a short one. */
    private static final long SIGHTING_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    private final CisternDataSource pool;
    private final LongSupplier clock;
    private final long began;
    private final Instant startedAt = Instant.now().truncatedTo(ChronoUnit.SECONDS);
    private final List<Tally> tallies =
            Stream.generate(Tally::new).limit(TALLIES).toList();
    private final Map<Long, Seat> seats = new ConcurrentHashMap<>();
    private final Ledger sites = new Ledger();
    private final Ledger sql = new Ledger();
    private final Incidents incidents = new Incidents();
    private final Timeline timeline;

    /** Each thread's latest loan. Threads that share a bucket can only hide each other's nesting. */
    private final @Nullable Seat[] latest = new Seat[THREAD_BUCKETS];

    Recording(CisternDataSource pool, LongSupplier clock) {
        this.pool = pool;
        this.clock = clock;
        began = clock.getAsLong();
        timeline = new Timeline(pool.stats());
    }

    @Override
    public void borrowed(long id, long queueNanos, long openNanos, long checkNanos) {
        Seat seat = seats.get(id);
        if (seat == null) {
            seat = new Seat(tallies.get(Math.floorMod(id, TALLIES)));
            seats.put(id, seat);
        }
        Thread thread = Thread.currentThread();
        int bucket = Math.floorMod(thread.getId(), THREAD_BUCKETS);
        Seat outer = latest[bucket];
        if (outer != null && outer.isHeldBy(thread)) {
            outer.borrowedAgain();
        }
        if (!seat.equals(outer)) {
            latest[bucket] = seat;
        }
        seat.begin(thread, clock.getAsLong());
        seat.tally.borrowed(queueNanos, openNanos, checkNanos);
    }

    @Override
    public void executed(Execution execution) {
        String masked = execution.maskedSql();
        sql.add(masked, 1, execution.nanos(), execution.failure() == null);
        Seat seat = seats.get(execution.connectionId());
        if (seat != null) {
            seat.executed(masked, execution.nanos(), clock.getAsLong());
        }
    }

    @Override
    public void returned(long id, long heldNanos) {
        Seat seat = seats.get(id);
        if (seat == null) {
            return;
        }
        if (seat.wasOuterLoan()) {
            incidents.nested(CallSites::current);
        }
        seat.end(heldNanos);
        ThreadLocalRandom random = ThreadLocalRandom.current();
        if (random.nextLong(SIGHTING_NANOS) < heldNanos) {
            // It stands for all the loans like it that were passed over. Rounding by lot keeps that unbiased.
            long loans = Math.max(1, (SIGHTING_NANOS + random.nextLong(heldNanos)) / heldNanos);
            sites.add(CallSites.current(), loans, heldNanos, true);
        }
    }

    @Override
    public void opened(long id, Duration took) {
        incidents.opened(took);
    }

    @Override
    public void openFailed(Throwable error) {
        incidents.openFailed(error);
    }

    @Override
    public void closed(long id, CloseCause cause, Duration age) {
        seats.remove(id);
    }

    @Override
    public void borrowFailed(FailureReason reason, Duration waited, String message) {
        incidents.borrowFailed(reason, message);
    }

    @Override
    public void leaked(LoanReport loan) {
        seats.remove(loan.id());
        incidents.leaked(loan);
    }

    @Override
    public void takenBack(LoanReport loan, CloseCause cause) {
        leaked(loan);
    }

    /** Called at each tick, and before a report. */
    synchronized void sample() {
        PoolStats stats = pool.stats();
        int maxSize = pool.capacity();
        long failed = incidents.failures().values().stream()
                .mapToLong(Long::longValue)
                .sum();
        boolean outage = incidents.pollOutage(stats.total() == 0 || (stats.waiting() > 0 && stats.total() < maxSize));
        timeline.add(clock.getAsLong() - began, stats, maxSize, failed, outage);
        sites.makeRoom();
        sql.makeRoom();
        // News of a close is dropped when events back up, which would leave its seat here for good.
        if (seats.size() > 2L * maxSize + 1_000) {
            seats.clear();
        }
    }

    Measurements measure() {
        sample();
        long now = clock.getAsLong();
        Tally sum = new Tally();
        tallies.forEach(tally -> tally.addTo(sum));
        List<LoanReport> holders = pool.holders();
        int forgotten = 0;
        for (LoanReport loan : holders) {
            Seat seat = seats.get(loan.id());
            forgotten += seat != null && seat.addIfStill(sum, now) ? 1 : 0;
        }
        return new Measurements(
                oneLine(pool.name()),
                startedAt.toString(),
                millis(now - began) / 1_000,
                pool.capacity(),
                pool.getLeaseMode(),
                sum.borrows(incidents.failures()),
                sum.loans(),
                incidents.connects(),
                incidents.misuse(forgotten),
                timeline.points(),
                sites.costliest(),
                sql.costliest(),
                holders.stream()
                        .map(loan -> new Holder(
                                loan.id(),
                                oneLine(loan.holder()),
                                millis(loan.held().toNanos()),
                                oneLine(loan.where())))
                        .toList(),
                pool.waiters().stream()
                        .map(waiter -> new Waiter(
                                oneLine(waiter.borrower()),
                                millis(waiter.waited().toNanos())))
                        .toList(),
                pool.pins());
    }
}

package dev.cistern.report;

import dev.cistern.LeaseMode;
import dev.cistern.PinReason;
import dev.cistern.pool.FailureReason;
import java.util.List;
import java.util.Map;

/**
 * The figures of one recording. Times in milliseconds are totals unless their names say otherwise.
 *
 * @param pool the pool's name
 * @param startedAt when the recording began, in ISO-8601
 * @param sites the code that held connections longest, estimated from samples
 * @param sql the costliest statements, with their literals masked
 * @param holders the loans under way, longest first
 * @param waiters the borrowers in the queue, longest first
 * @param pins the pool's own counts since it started
 */
public record Measurements(
        String pool,
        String startedAt,
        double seconds,
        int maxSize,
        LeaseMode leaseMode,
        Borrows borrows,
        Loans loans,
        Connects connects,
        Misuse misuse,
        List<Point> timeline,
        List<Cost> sites,
        List<Cost> sql,
        List<Holder> holders,
        List<Waiter> waiters,
        Map<PinReason, Long> pins) {

    /** How a time is distributed, in milliseconds. */
    public record Spread(double mean, double deviation, double p50, double p99, double max) {}

    /**
     * The waits of the borrowers who were served.
     *
     * @param waited the whole wait
     * @param queued the part of it behind other borrowers
     * @param failures the borrowers who were not served
     */
    public record Borrows(
            long count,
            Spread waited,
            Spread queued,
            double queueMillis,
            double connectMillis,
            double validateMillis,
            Map<FailureReason, Long> failures) {

        long failed(FailureReason... reasons) {
            long sum = 0;
            for (FailureReason reason : reasons) {
                sum += failures.getOrDefault(reason, 0L);
            }
            return sum;
        }
    }

    /**
     * The loans that ended, and those under way that have finished no SQL for a second.
     *
     * @param idleInTransactionMillis the part of the idle time between a statement and a later commit or rollback
     */
    public record Loans(
            long count,
            Spread held,
            long executions,
            double sqlMillis,
            double idleMillis,
            double idleInTransactionMillis) {

        double heldMillis() {
            return sqlMillis + idleMillis;
        }
    }

    /** Attempts to open a connection. */
    public record Connects(long opened, Spread took, long failed, String lastError) {}

    /**
     * What borrowers did wrong.
     *
     * @param leaked loans that were dropped, or that the pool took back
     * @param forgotten loans under way that have run no SQL for a minute
     * @param nested loans during which their thread borrowed again
     * @param selfBlocked borrows that failed while their thread held a connection
     */
    public record Misuse(
            long leaked, int forgotten, String lastLeak, long nested, long selfBlocked, String nestedSite) {}

    /**
     * One step of the timeline. The counts of connections and waiters are means over it.
     *
     * @param second when it began, from the start of the recording
     * @param peakDemand the most borrowers seen at once, served or waiting
     * @param full the share of it in which every connection was on loan and somebody waited
     * @param arrivals the borrowers who came
     * @param failures the borrowers who were given an error
     * @param outage whether connects were failing
     */
    public record Point(
            double second,
            double inUse,
            double idle,
            double waiting,
            int peakDemand,
            double full,
            long arrivals,
            long failures,
            boolean outage) {}

    /** The time that went to one call site or statement. */
    public record Cost(String name, long count, double totalMillis, double minMillis, double maxMillis) {}

    /** A loan under way. */
    public record Holder(long connection, String thread, double heldMillis, String where) {}

    /** A borrower in the queue. */
    public record Waiter(String thread, double waitedMillis) {}
}

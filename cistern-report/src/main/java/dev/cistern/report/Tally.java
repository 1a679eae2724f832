package dev.cistern.report;

import static dev.cistern.report.Durations.millis;

import dev.cistern.pool.FailureReason;
import dev.cistern.report.Measurements.Borrows;
import dev.cistern.report.Measurements.Loans;
import java.util.Map;
import java.util.concurrent.atomic.AtomicLong;

/** The waits and loans of some of the connections. There are several, so that borrowers seldom meet at one. */
final class Tally {
    private final Durations waited = new Durations();
    private final Durations queued = new Durations();
    private final Durations held = new Durations();

    /** Borrows with no wait, which most are. They join the distributions only in a sum. */
    private final AtomicLong atHand = new AtomicLong();

    private double connectMillis;
    private double validateMillis;
    private double sqlMillis;
    private double idleInTransactionMillis;
    private long executions;

    void borrowed(long queueNanos, long openNanos, long checkNanos) {
        if (queueNanos + openNanos + checkNanos == 0) {
            atHand.incrementAndGet();
        } else {
            waited(queueNanos, openNanos, checkNanos);
        }
    }

    private synchronized void waited(long queueNanos, long openNanos, long checkNanos) {
        waited.add(queueNanos + openNanos + checkNanos);
        queued.add(queueNanos);
        connectMillis += millis(openNanos);
        validateMillis += millis(checkNanos);
    }

    synchronized void loaned(long heldNanos, long statements, long sqlNanos, long idleInTransactionNanos) {
        held.add(heldNanos);
        executions += statements;
        sqlMillis += millis(Math.min(sqlNanos, heldNanos));
        idleInTransactionMillis += millis(idleInTransactionNanos);
    }

    /** The sum must belong to the calling thread alone. */
    synchronized void addTo(Tally sum) {
        sum.waited.add(waited);
        sum.queued.add(queued);
        long unwaited = atHand.get();
        sum.waited.addZeros(unwaited);
        sum.queued.addZeros(unwaited);
        sum.held.add(held);
        sum.connectMillis += connectMillis;
        sum.validateMillis += validateMillis;
        sum.sqlMillis += sqlMillis;
        sum.idleInTransactionMillis += idleInTransactionMillis;
        sum.executions += executions;
    }

    synchronized Borrows borrows(Map<FailureReason, Long> failures) {
        return new Borrows(
                waited.count(),
                waited.spread(),
                queued.spread(),
                queued.totalMillis(),
                connectMillis,
                validateMillis,
                failures);
    }

    synchronized Loans loans() {
        double idle = Math.max(0, held.totalMillis() - sqlMillis);
        return new Loans(
                held.count(), held.spread(), executions, sqlMillis, idle, Math.min(idle, idleInTransactionMillis));
    }
}

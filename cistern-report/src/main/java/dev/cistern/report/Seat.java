package dev.cistern.report;

import dev.cistern.internal.spi.ApplicationFrames;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * One connection's current loan. Only its borrower writes here, and the pool orders one borrower after another. A
 * report reads without a lock, and uses only loans that have been still for a while.
 */
final class Seat {
    private static final long STILL = TimeUnit.SECONDS.toNanos(1);
    private static final long FORGOTTEN = TimeUnit.MINUTES.toNanos(1);

    final Tally tally;

    private @Nullable Thread holder;
    private boolean borrowedAgain;
    private long beganAt;
    private long activeAt;
    private long statements;
    private long sqlNanos;
    private long idleInTransaction;

    /** The pauses since the first statement after the last commit. Only a commit shows that they were in a transaction. */
    private long pauses;

    private boolean working;

    Seat(Tally tally) {
        this.tally = tally;
    }

    static boolean endsTransaction(String sql) {
        return sql.equals("COMMIT") || sql.equals("ROLLBACK");
    }

    void begin(Thread borrower, long now) {
        beganAt = now;
        activeAt = now;
        statements = 0;
        sqlNanos = 0;
        idleInTransaction = 0;
        pauses = 0;
        working = false;
        borrowedAgain = false;
        holder = borrower;
    }

    boolean isHeldBy(Thread thread) {
        return thread.equals(holder);
    }

    void borrowedAgain() {
        borrowedAgain = true;
    }

    /** Asked at the return. A loan that was handed to another thread, or leaked, was not waiting for the inner one. */
    boolean wasOuterLoan() {
        return borrowedAgain && isHeldBy(Thread.currentThread());
    }

    void executed(String sql, long nanos, long now) {
        pauses += working ? Math.max(0, now - nanos - activeAt) : 0;
        activeAt = now;
        statements++;
        sqlNanos += nanos;
        working = !endsTransaction(sql);
        if (!working) {
            idleInTransaction += pauses;
            pauses = 0;
        }
    }

    void end(long heldNanos) {
        holder = null;
        tally.loaned(heldNanos, statements, sqlNanos, idleInTransaction);
    }

    /** Counts a loan that has gone still, as it may never end. True if it seems forgotten, which is not a hold time. */
    boolean addIfStill(Tally sum, long now) {
        Thread thread = holder;
        long still = now - activeAt;
        if (thread == null || still < STILL) {
            return false;
        }
        if (ApplicationFrames.isInDatabaseCall(thread.getStackTrace())) {
            sum.loaned(now - beganAt, statements + 1, sqlNanos + still, idleInTransaction);
        } else if (still < FORGOTTEN) {
            sum.loaned(now - beganAt, statements, sqlNanos, idleInTransaction);
        } else {
            return true;
        }
        return false;
    }
}

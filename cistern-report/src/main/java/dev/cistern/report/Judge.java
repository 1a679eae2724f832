package dev.cistern.report;

import static dev.cistern.report.Words.count;
import static dev.cistern.report.Words.number;
import static dev.cistern.report.Words.percent;
import static dev.cistern.report.Words.ratio;
import static dev.cistern.report.Words.time;

import dev.cistern.LeaseMode;
import dev.cistern.pool.FailureReason;
import dev.cistern.report.Measurements.Borrows;
import dev.cistern.report.Measurements.Connects;
import dev.cistern.report.Measurements.Cost;
import dev.cistern.report.Measurements.Loans;
import dev.cistern.report.Measurements.Misuse;
import java.util.ArrayList;
import java.util.List;

/** Turns measurements into findings. It looks at nothing else, so equal figures get equal verdicts. */
final class Judge {
    private static final double SLOW_CONNECT_MILLIS = 500;
    private static final double SLOW_SET_UP_MILLIS = 20;
    private static final double SLOW_STATEMENT_MILLIS = 100;
    private static final double LONG_IDLE_MILLIS = 100;
    private static final double IDLE_MILLIS_THAT_MATTER_IN_A_QUEUE = 2;

    /** Statements that take this many times their best time are waiting for each other inside the database. */
    private static final int CONTENDED_STRETCH = 3;

    /** A mean over fewer says more about a cold start than about the workload. */
    private static final int ENOUGH = 20;

    private final Measurements measured;
    private final Borrows borrows;
    private final Loans loans;
    private final Misuse misuse;
    private final Sizer sizer;
    private final boolean queueing;

    Judge(Measurements measured) {
        this.measured = measured;
        borrows = measured.borrows();
        loans = measured.loans();
        misuse = measured.misuse();
        sizer = new Sizer(measured);
        boolean seenFull = sizer.fullShare() > 0;
        // A borrower who may not wait is turned away between samples, and so is one behind an outage's backlog.
        queueing = (turnedAway() > 0 && (seenFull || !connectsFail()))
                || (seenFull && longQueueMillis() > sizer.tolerableMillis());
    }

    List<Finding> findings() {
        List<Finding> findings = new ArrayList<>();
        if (connectsFail() || connectsAreSlow()) {
            findings.add(connects());
        }
        if (misuse.leaked() + misuse.forgotten() > 0) {
            findings.add(leak());
        }
        if (misuse.nested() + misuse.selfBlocked() > 0) {
            findings.add(nested());
        }
        if (isShortOfCpu()) {
            findings.add(shortOfCpu());
        }
        if (databaseIsSlow()) {
            findings.add(slowDatabase());
        }
        if (isHeldIdle()) {
            findings.add(heldIdle());
        }
        if (queueing && !databaseIsSlow() && !isHeldIdle() && !isStarvedByMisuse() && !isShortOfCpu()) {
            findings.add(new Finding(Verdict.POOL_TOO_SMALL, queueEvidence().strip(), "Raise maxSize."));
        }
        return findings.isEmpty() ? List.of(nothingWrong()) : findings;
    }

    Sizing sizing() {
        if (databaseIsSlow()) {
            return sizer.keep("The database is the bottleneck, so more connections would only move the queue into it.");
        }
        if (isStarvedByMisuse()) {
            return sizer.keep("Leaks and nested borrows use up a pool of any size. Fix them, and record again.");
        }
        if (isShortOfCpu()) {
            return sizer.keep("The connections that it has are not kept busy, so more would not help.");
        }
        if (loans.count() == 0) {
            return sizer.keep("No loan has ended, so there is nothing to size the pool by.");
        }
        return queueing ? sizer.grow() : sizer.fit();
    }

    private long turnedAway() {
        return borrows.failed(FailureReason.EXHAUSTED, FailureReason.QUEUE_FULL);
    }

    /** Those still waiting count too, or a pool that serves nobody would look well. */
    private double longQueueMillis() {
        double waitingNow = measured.waiters().size() * 100L > borrows.count()
                ? measured.waiters().get(0).waitedMillis()
                : 0;
        return Math.max(borrows.queued().p99(), waitingNow);
    }

    private boolean isStarvedByMisuse() {
        return misuse.selfBlocked() > 0 || (queueing && misuse.leaked() + misuse.forgotten() > 0);
    }

    private long leftUnconnected() {
        return borrows.failed(
                FailureReason.UNREACHABLE,
                FailureReason.CONNECT_HUNG,
                FailureReason.REJECTED_LOGIN,
                FailureReason.MISCONFIGURED);
    }

    private boolean connectsFail() {
        return measured.connects().failed() + leftUnconnected() > 0;
    }

    private boolean connectsAreSlow() {
        Connects connects = measured.connects();
        double setUp = borrows.connectMillis() + borrows.validateMillis();
        // One slow connect may be the driver's classes loading.
        return (connects.opened() > 1 && connects.took().p50() >= SLOW_CONNECT_MILLIS)
                || (borrows.count() >= ENOUGH
                        && ratio(setUp, (double) borrows.count()) >= SLOW_SET_UP_MILLIS
                        && setUp >= loans.heldMillis() / 2);
    }

    private Finding connects() {
        Connects connects = measured.connects();
        String evidence = "%s succeeded, in a median of %s. Borrowers waited %s for connects and %s for checks in all."
                .formatted(
                        count(connects.opened(), "connect"),
                        time(connects.took().p50()),
                        time(borrows.connectMillis()),
                        time(borrows.validateMillis()));
        if (!connectsFail()) {
            return new Finding(
                    Verdict.CONNECTS_SLOW_OR_FAILING,
                    evidence,
                    "Raise minSize so that connections are open before they are needed, and look at the network,"
                            + " DNS and the login.");
        }
        return new Finding(
                Verdict.CONNECTS_SLOW_OR_FAILING,
                "%s failed, and %s got an error for it. %s%s"
                        .formatted(
                                count(connects.failed(), "connect"),
                                count(leftUnconnected(), "borrower"),
                                evidence,
                                mention("The last error", connects.lastError())),
                "Look at the server, the network and the login.");
    }

    private Finding leak() {
        return new Finding(
                Verdict.LEAK,
                "Dropped without close() or taken back: %s. Still out with no SQL for a minute: %s.%s"
                        .formatted(
                                count(misuse.leaked(), "connection"),
                                count(misuse.forgotten(), "connection"),
                                mention("The last leak", misuse.lastLeak())),
                "Close each connection with try-with-resources. Set traceBorrows to see where leaked ones were"
                        + " borrowed.");
    }

    private Finding nested() {
        return new Finding(
                Verdict.NESTED_BORROWS,
                "During %s the same thread borrowed again, and %s failed while the thread held a connection.%s"
                        .formatted(
                                count(misuse.nested(), "loan"),
                                count(misuse.selfBlocked(), "borrow"),
                                mention("An outer loan", misuse.nestedSite())),
                "Pass the connection down, or give the inner work a pool of its own. With %s doing this at once, none can go on."
                        .formatted(count(measured.maxSize(), "thread")));
    }

    /** A loan is timed from when its thread runs, so the time that loans do not account for went to scheduling. */
    private boolean isShortOfCpu() {
        boolean hasUntimedLoans = misuse.leaked() + misuse.forgotten() > 0
                || measured.holders().stream().anyMatch(holder -> holder.heldMillis() > measured.seconds() * 1_000);
        return queueing
                && !hasUntimedLoans
                && loans.count() >= (long) ENOUGH * measured.maxSize()
                && loans.heldMillis() < capacityWhileFullMillis() / 4;
    }

    private double capacityWhileFullMillis() {
        return sizer.fullShare() * measured.maxSize() * measured.seconds() * 1_000;
    }

    private Finding shortOfCpu() {
        return new Finding(
                Verdict.SHORT_OF_CPU,
                "While borrowers queued, connections were with a running borrower for at most %s of the time.%s"
                        .formatted(percent(loans.heldMillis(), capacityWhileFullMillis()), queueEvidence()),
                "Look at this machine's load, its CPU limit and its garbage collection, or run fewer threads.");
    }

    private boolean databaseIsSlow() {
        return loans.sqlMillis() > loans.idleMillis()
                && (meanStatementMillis() >= SLOW_STATEMENT_MILLIS || isContended());
    }

    /** Fewer connections than the stretch cannot have caused it. */
    private boolean isContended() {
        return queueing && !isShortOfCpu() && measured.maxSize() >= CONTENDED_STRETCH && stretch() >= CONTENDED_STRETCH;
    }

    private double meanStatementMillis() {
        return ratio(loans.sqlMillis(), (double) loans.executions());
    }

    /** Commits are left out: one that has nothing to write is always far faster than the rest. */
    private double stretch() {
        double actual = 0;
        double best = 0;
        for (Cost statement : measured.sql()) {
            boolean comparable = statement.count() >= ENOUGH
                    && !statement.name().equals(Ledger.OTHERS)
                    && !Seat.endsTransaction(statement.name());
            actual += statement.totalMillis();
            best += comparable ? statement.minMillis() * (double) statement.count() : statement.totalMillis();
        }
        return ratio(actual, best);
    }

    private Finding slowDatabase() {
        String contention = isContended()
                ? " That is %s times their best, which points to a wait for locks, CPU or disk."
                        .formatted(number(stretch()))
                : "";
        return new Finding(
                Verdict.DATABASE_SLOW,
                "SQL took %s of the time on loan, and statements took %s on average.%s%s"
                        .formatted(
                                percent(loans.sqlMillis(), loans.heldMillis()),
                                time(meanStatementMillis()),
                                contention,
                                queueEvidence()),
                "Start with the costliest SQL: its plan, its indexes and the locks that it waits for.");
    }

    private boolean isHeldIdle() {
        double meanIdle = ratio(loans.idleMillis(), (double) loans.count());
        return loans.idleMillis() >= 2 * loans.sqlMillis()
                && meanIdle >= (queueing ? IDLE_MILLIS_THAT_MATTER_IN_A_QUEUE : LONG_IDLE_MILLIS);
    }

    private Finding heldIdle() {
        return new Finding(
                Verdict.HELD_IDLE,
                "A loan lasted %s on average, and ran no SQL for %s of that.%s%s"
                        .formatted(
                                time(loans.held().mean()),
                                percent(loans.idleMillis(), loans.heldMillis()),
                                queueEvidence(),
                                mention(
                                        "The longest holder",
                                        measured.sites().isEmpty()
                                                ? ""
                                                : measured.sites().get(0).name())),
                leaseAdvice());
    }

    private String leaseAdvice() {
        double freed = loans.idleMillis() - loans.idleInTransactionMillis();
        if (freed < loans.idleInTransactionMillis()) {
            return "The idle time is mostly inside transactions, where leaseMode=transaction gains nothing. Move the"
                    + " slow work out of them.";
        }
        if (measured.leaseMode() == LeaseMode.TRANSACTION) {
            return "leaseMode is already transaction, so open results or pins keep the connections. Pins: "
                    + measured.pins() + ".";
        }
        double millis = measured.seconds() * 1_000;
        return "Borrow later and return sooner, or set leaseMode=transaction. It would free up to %s of the time on loan: %s connections in use on average, in place of %s."
                .formatted(
                        percent(freed, loans.heldMillis()),
                        number(ratio(loans.heldMillis() - freed, millis)),
                        number(ratio(loans.heldMillis(), millis)));
    }

    private String queueEvidence() {
        if (!queueing) {
            return "";
        }
        return " The pool of %d was full, with borrowers waiting, for %s of the time. The slowest 1%% queued for %s or more%s."
                .formatted(
                        measured.maxSize(),
                        percent(sizer.fullShare(), 1),
                        time(longQueueMillis()),
                        turnedAway() == 0 ? "" : ", and " + count(turnedAway(), "borrower") + " got no connection");
    }

    private Finding nothingWrong() {
        if (loans.count() == 0) {
            return new Finding(Verdict.UNUSED, count(borrows.count(), "loan") + " began.", "Record for longer.");
        }
        return new Finding(
                Verdict.HEALTHY,
                "Over %s, the p99 wait was %s. A loan lasted %s on average, %s of it in SQL."
                        .formatted(
                                count(borrows.count(), "borrow"),
                                time(borrows.waited().p99()),
                                time(loans.held().mean()),
                                percent(loans.sqlMillis(), loans.heldMillis())),
                "");
    }

    private static String mention(String label, String detail) {
        return detail.isEmpty() ? "" : " " + label + ": " + detail;
    }
}

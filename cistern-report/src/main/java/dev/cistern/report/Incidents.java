package dev.cistern.report;

import dev.cistern.pool.FailureReason;
import dev.cistern.pool.LoanReport;
import dev.cistern.report.Measurements.Connects;
import dev.cistern.report.Measurements.Misuse;
import java.time.Duration;
import java.util.Collections;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Supplier;

/** The rare events: connects, failures and misuse. */
final class Incidents {
    /** Reading a stack is too slow for each of a busy application's nested loans. */
    private static final int NESTED_LOANS_PER_SIGHTING = 1_000;

    private final Durations connects = new Durations();
    private final Map<FailureReason, Long> failures = new EnumMap<>(FailureReason.class);
    private long failedConnects;
    private String lastError = "";
    private boolean lastConnectFailed;
    private boolean failedSinceAsked;
    private long leaked;
    private String lastLeak = "";
    private long nested;
    private long selfBlocked;
    private String nestedSite = "";

    synchronized void opened(Duration took) {
        connects.add(took.toNanos());
        lastConnectFailed = false;
    }

    /** The pool has taken the secrets out of the error. */
    synchronized void openFailed(Throwable error) {
        failedConnects++;
        lastError = Words.oneLine(error.toString());
        lastConnectFailed = true;
        failedSinceAsked = true;
    }

    synchronized void borrowFailed(FailureReason reason, String message) {
        failures.merge(reason, 1L, Long::sum);
        failedSinceAsked |= reason == FailureReason.CONNECT_HUNG;
        // This is heard on another thread, so only the message tells what the borrower held.
        if (reason == FailureReason.DEADLOCK
                || (reason == FailureReason.EXHAUSTED && message.contains("This thread itself holds"))) {
            selfBlocked++;
        }
    }

    synchronized void leaked(LoanReport loan) {
        leaked++;
        String site = loan.borrowedAt().isEmpty() ? "" : ", borrowed at " + CallSites.in(loan.borrowedAt());
        lastLeak = Words.oneLine("held by " + loan.holder() + site);
    }

    synchronized void nested(Supplier<String> site) {
        if (nested++ % NESTED_LOANS_PER_SIGHTING == 0) {
            nestedSite = Words.oneLine(site.get());
        }
    }

    /** An outage lasts through the pauses between attempts, for as long as the pool wants a connection. */
    synchronized boolean pollOutage(boolean connectionWanted) {
        boolean outage = failedSinceAsked || (lastConnectFailed && connectionWanted);
        failedSinceAsked = false;
        return outage;
    }

    synchronized Map<FailureReason, Long> failures() {
        return Collections.unmodifiableMap(new EnumMap<>(failures));
    }

    synchronized Connects connects() {
        return new Connects(connects.count(), connects.spread(), failedConnects, lastError);
    }

    synchronized Misuse misuse(int forgotten) {
        return new Misuse(leaked, forgotten, lastLeak, nested, selfBlocked, nestedSite);
    }
}

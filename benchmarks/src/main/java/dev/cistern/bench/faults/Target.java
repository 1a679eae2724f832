package dev.cistern.bench.faults;

import dev.cistern.bench.report.Metric;

/** Each figure that a {@link FaultDrill} measures, and the most that it may be. */
public enum Target {
    SILENT_OVERRUN("The network has been silent for 500 ms: ms past the timeout, worst of 20 borrows", 100),
    SILENT_LENT("The network has been silent for 500 ms: dead connections lent", 0),
    IDLE_KILLED("The server killed idle connections 500 ms ago: errors in 20 requests", 0),
    USED_KILLED("The server kills 10 connections just used: errors in 20 requests", 1),
    REFUSED_SERVED("The server refuses for 8 s: ms from its return to the first answer", 500),
    REFUSED_ERRORS("The server refuses for 8 s: errors in 20 requests", 1),
    REFUSED_CONNECTS("The server refuses for 8 s: connects meanwhile, for 20 borrowers", 40),
    HUNG_SERVED("Connects hang for 5 s, then new ones work: ms from then to the first answer", 3_000),
    HUNG_FULL("Connects hang for 5 s, then new ones work: ms from then to full capacity", 4_000),
    FAILOVER_FAILED("Old connections turn read-only after a failover: failed writes in 20", 2),
    FAILOVER_REPLAYED("Old connections turn read-only after a failover: writes replayed", 0),
    DEADLOCK_TOLD("Nested borrows deadlock, with deadlockTimeout=1s: ms until one borrower is told the cycle", 2_000),
    DROPPED_FULL("10 handles are dropped without close: ms from a GC to full capacity", 2_000),
    DROPPED_COMMITTED("10 handles are dropped without close: rows committed", 0),
    DROPPED_UNREPORTED("10 handles are dropped without close: leaks not reported", 0),
    EXHAUSTED_UNNAMED("The pool is exhausted: how many of the holder's name, time and place the error lacks", 0),
    PASSWORD_TOLD("The password is wrong: ms until the error, worst of 10 s of borrows", 500),
    PASSWORD_LOGINS("The password is wrong: failed logins in those 10 s", 2);

    private final String heading;
    private final int most;

    Target(String heading, int most) {
        this.heading = heading;
        this.most = most;
    }

    public Metric metric() {
        return Metric.atMost(most, heading, 0);
    }
}

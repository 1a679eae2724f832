package dev.cistern.bench.faults;

import dev.cistern.bench.report.Metric;

/** Each figure that a {@link Drill} measures, and the most that it may be. */
public enum Target {
    SILENT_OVERRUN("The network goes silent under idle connections", "ms past the timeout, worst of 20 borrows", 100),
    SILENT_LENT("", "dead connections lent", 0),
    IDLE_KILLED("The server kills idle connections", "errors in 20 requests", 0),
    USED_KILLED("The server kills 10 connections just used", "errors in 20 requests", 1),
    REFUSED_SERVED("The server refuses for 8 s", "ms from its return to the first answer", 500),
    REFUSED_CONNECTS("", "connects meanwhile, for 20 borrowers", 40),
    HUNG_SERVED("Connects hang for 5 s, then new ones work", "ms from then to the first answer", 3_000),
    HUNG_FULL("", "ms from then to full capacity", 4_000),
    FAILOVER_FAILED("Old connections turn read-only after a failover", "failed writes in 20", 2),
    FAILOVER_REPLAYED("", "writes replayed", 0),
    DEADLOCK_TOLD("Nested borrows deadlock, with deadlockTimeout=1s", "ms until one borrower is told the cycle", 2_000),
    DROPPED_FULL("10 handles are dropped without close", "ms from a GC to full capacity", 2_000),
    DROPPED_COMMITTED("", "rows committed", 0),
    DROPPED_UNREPORTED("", "leaks not reported", 0),
    EXHAUSTED_UNNAMED("The pool is exhausted", "of the holder's name, time and place, missing in the error", 0),
    PASSWORD_TOLD("The password is wrong", "ms until the error, worst of 10 s of borrows", 500),
    PASSWORD_LOGINS("", "failed logins in those 10 s", 2);

    private final String fault;
    private final String figure;
    private final int most;

    Target(String fault, String figure, int most) {
        this.fault = fault;
        this.figure = figure;
        this.most = most;
    }

    /** Empty where it is that of the target before. */
    public String fault() {
        return fault;
    }

    public String figure() {
        return figure;
    }

    public int most() {
        return most;
    }

    public Metric metric() {
        return Metric.lowerIsBetter(name(), 0);
    }
}

package dev.cistern.bench.scenario;

import java.util.Locale;

/** The scenarios by their names on the command line. */
public enum Scenario {
    BORROW,
    REQUEST,
    DRIVERS,
    ROWS,
    STATEMENTS,
    FRESHSQL,
    USERS,
    MICROMETER,
    TRANSACTIONS,
    FRAMEWORKS,
    COLDSTART,
    XA,
    SATURATED,
    WAITERS,
    ARRIVALS,
    SPARSE,
    LEASES,
    BURST,
    IDLE,
    FAILOVER,
    REPORT,
    FAULTS;

    public void run(Arena arena) throws Exception {
        switch (this) {
            case BORROW -> BorrowBenchmark.compare(arena);
            case REQUEST -> RequestBenchmark.compare(arena);
            case DRIVERS -> DriversBenchmark.compare(arena);
            case ROWS -> RowsJob.compare(arena);
            case STATEMENTS -> StatementsJob.compare(arena);
            case FRESHSQL -> FreshSqlJob.compare(arena);
            case USERS -> UsersBenchmark.compare(arena);
            case TRANSACTIONS -> TransactionsTrial.compare(arena);
            case MICROMETER -> MicrometerBenchmark.compare(arena);
            case FRAMEWORKS -> FrameworksTrial.compare(arena);
            case COLDSTART -> ColdStart.compare(arena);
            case XA -> {
                XaBenchmark.compare(arena);
                XaTrial.compare(arena);
            }
            case SATURATED -> SaturatedTrial.compare(arena);
            case WAITERS -> WaitersJob.compare(arena);
            case ARRIVALS -> ArrivalsTrial.compare(arena);
            case SPARSE -> SparseTrial.compare(arena);
            case LEASES -> LeasesTrial.compare(arena);
            case BURST -> BurstTrial.compare(arena);
            case REPORT -> ReportTrial.report(arena);
            case FAILOVER -> FailoverTrial.report(arena);
            case FAULTS -> FaultsTrial.report(arena);
            case IDLE -> WakeUpTrial.compare(arena);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

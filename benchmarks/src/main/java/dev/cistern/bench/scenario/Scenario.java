package dev.cistern.bench.scenario;

import dev.cistern.bench.harness.Harness;
import java.util.List;
import java.util.Locale;

/** The scenarios, by their names on the command line. */
@SuppressWarnings("ImmutableEnumChecker") // The steps are static methods, which have no state.
public enum Scenario {
    BORROW(BorrowScenario::run),
    REQUEST(RequestScenario::run),
    DRIVERS(DriversScenario::run),
    HELD(HeldScenario::run),
    ROWS(RowsScenario::run),
    STATEMENTS(StatementsScenario::run),
    FRESHSQL(FreshSqlScenario::run),
    ROUTINES(RoutinesScenario::run),
    USERS(UsersScenario::run),
    MICROMETER(MicrometerScenario::run),
    TRANSACTIONS(TransactionsScenario::run),
    TRIPS(TripsScenario::run),
    FRAMEWORKS(FrameworksScenario::run),
    COLDSTART(ColdStartScenario::run),
    XA(XaOverheadScenario::run, XaTransfersScenario::run),
    SATURATED(SaturatedScenario::run),
    WAITERS(WaitersScenario::run),
    ARRIVALS(ArrivalsScenario::run),
    NEIGHBOUR(NeighbourScenario::run),
    SPARSE(SparseScenario::run),
    LEASES(LeasesScenario::run),
    BURST(BurstScenario::run),
    IDLE(IdleScenario::run),
    POOLS(PoolsScenario::run),
    SITES(SitesScenario::run),
    FAILOVER(FailoverScenario::run),
    REPORT(ReportScenario::run),
    FAULTS(FaultsScenario::run);

    private interface Step {
        void run(Harness harness) throws Exception;
    }

    private final List<Step> steps;

    Scenario(Step... steps) {
        this.steps = List.of(steps);
    }

    public void run(Harness harness) throws Exception {
        for (Step step : steps) {
            step.run(harness);
        }
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT);
    }
}

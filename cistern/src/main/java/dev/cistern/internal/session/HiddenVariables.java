package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Variables;
import dev.cistern.internal.sql.Assignments;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;

/**
 * Keeps a borrower from reading a user variable that a hidden trigger set for an earlier one, in a way that MySQL does not
 * report. Nothing says which variables those are. So the pool learns the names that the application reads without having
 * assigned them, and clears these before a loan reads them or writes. A program that reads no such name pays nothing.
 */
final class HiddenVariables {
    private static final int MOST_NAMES = 64;
    private static final long NEVER = -1;

    private final Session session;

    /** The stamp of the last loan that may have run hidden code, since the last reset. */
    private long ranUnder = NEVER;

    HiddenVariables(Session session) {
        this.session = session;
    }

    /** @param mentioned the variables that this loan's earlier texts have named */
    void beforeExecution(CurrentLoan loan, SqlImpact impact, Set<String> mentioned) throws SQLException {
        Variables variables = session.variables;
        // After other session-changing SQL, or under a kept lock, any variable may be this borrower's own.
        if (variables == null || session.isChanged() || session.isUnwrapped() || session.sql.locks.isKept()) {
            return;
        }
        Set<String> suspects = session.context.variablesReadUnassigned;
        Assignments named = impact.assignments();
        boolean namesAnother = named != null && !mentioned.containsAll(named.names());
        if (named != null && namesAnother && suspects.size() < MOST_NAMES && impact.onlyReadsVariables()) {
            named.names().stream().filter(name -> !mentioned.contains(name)).forEach(suspects::add);
        }
        boolean runsHiddenCode = impact.routines().needsTracking();
        if ((runsHiddenCode || namesAnother) && ranUnder != NEVER && ranUnder != loan.stamp() && !suspects.isEmpty()) {
            Set<String> stale = new HashSet<>(suspects);
            stale.removeAll(mentioned);
            if (!stale.isEmpty()) {
                loan.call(() -> {
                    variables.run(variables.undoing(stale));
                    return true;
                });
            }
        }
        if (runsHiddenCode) {
            ranUnder = loan.stamp();
        }
    }

    void sessionWasReset() {
        ranUnder = NEVER;
    }
}

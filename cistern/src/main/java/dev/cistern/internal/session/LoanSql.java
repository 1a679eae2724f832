package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.sql.Assignments;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Follows the SQL that runs on one connection, so that its return knows what to undo, keep or warn of. Plain texts do not
 * come here: they only set {@link CurrentLoan#ranPlainSql()}. Used only by the connection's owner.
 */
public final class LoanSql {
    /** A loan that sets more variables than this is reset. */
    private static final int MOST_VARIABLES = 64;

    public final SessionLocks locks;

    /** The written tables that {@link SetUpTables} looks up when the loan ends: each full name with its bare one. */
    public final Map<String, String> unjudgedTables = new HashMap<>();

    private final Session session;
    private final SessionKeys keys;
    private final HiddenVariables hiddenVariables;

    /** The latest text that came here, in this loan or an earlier one. */
    private SqlImpact latest = SqlImpact.PLAIN;

    /** The first text that made a reset necessary. */
    private @Nullable String resetCause;

    /** The first text of this loan that only prepared for later SQL. */
    private @Nullable String preparation;

    private @Nullable String firstAssignment;
    private final Set<String> variablesSet = new HashSet<>();

    private boolean didMoreThanPrepare;
    private boolean routineChangedSession;
    private boolean metProvisionalVerdict;
    private int keysDrawn;

    /** Whether the execution in hand, which may be a batch of several texts, has DDL that outdates plans. */
    private boolean outdatesPlans;

    /** Whether this loan has run such DDL. */
    private boolean outdatedPlans;

    LoanSql(Session session) {
        this.session = session;
        this.locks = new SessionLocks(session);
        this.keys = new SessionKeys(session);
        this.hiddenVariables = new HiddenVariables(session);
    }

    /**
     * Refuses a text that must not run, and otherwise notes it. False means that it has turned out to be plain.
     *
     * @param answered the {@link SessionDiagnostics} answers that earlier texts of its batch will leave
     */
    public boolean beforeExecution(CurrentLoan loan, String sql, int answered) throws SQLException {
        session.impacts.setUpTables.lookUpTargets(loan, session, sql);
        SqlImpact impact = session.impacts.of(session, sql);
        if (impact.isPlain()) {
            return false;
        }
        // Nothing below may touch a session that is already someone else's.
        loan.requireOn();
        if (session.diagnostics != null) {
            session.diagnostics.beforeExecution(loan, impact.footprint(), answered);
        }
        if (impact.footprint().asksKey()) {
            keys.requireOwn(loan, impact.footprint());
        }
        locks.beforeExecution(sql, impact);
        if (impact.awaitsCommit()) {
            session.didMoreThanRead();
        }
        if (session.hiddenCode != null) {
            hiddenVariables.beforeExecution(loan, impact, variablesSet);
        }
        // After other session-changing SQL, the variables of a call may well be its input.
        boolean prepares =
                impact.onlyPrepares() || (impact.fillsVariable() && !hasSetVariables() && !session.isChanged());
        Assignments undoable = noteIfUndoable(loan, sql, impact);
        Reset reset = session.reset;
        if (impact.effect() == Effect.SESSION && undoable == null && reset != null) {
            loan.call(() -> {
                reset.beforeSessionSql(sql);
                return true;
            });
        }
        if (impact.drawsKey()) {
            keys.beforeDrawing(loan, impact.footprint());
        }
        note(loan, sql, impact, undoable == null ? impact.effect() : undoable.rest());
        latest = impact;
        if (impact.routines().needsTracking() && session.hiddenCode != null) {
            session.hiddenCode.beforeExecution(sql);
        }
        if (locks.mayTake(impact)) {
            loan.ranPlainSql(false);
            didMoreThanPrepare = true;
        } else if (!prepares) {
            loan.ranPlainSql(true);
        } else if (preparation == null) {
            preparation = sql;
        }
        return true;
    }

    /** Follows {@link #beforeExecution}. The driver's statement is null if the text has only been added to a batch. */
    public void afterExecution(CurrentLoan loan, @Nullable Statement ran, boolean succeeded) {
        locks.afterExecution(latest, succeeded);
        if (outdatesPlans) {
            // A query that is prepared from now on waits for the DDL's lock, and so sees what the commit leaves.
            forgetEveryPlan();
            outdatesPlans = false;
        }
        if (succeeded && latest.drawsKey()) {
            keysDrawn++;
            keys.drawn(loan, latest.footprint().onlyInserts() ? ran : null);
        }
        if (latest.routines().needsTracking() && session.hiddenCode != null) {
            String culprit = session.hiddenCode.afterExecution(loan, succeeded);
            if (culprit != null && loan.slot().markDirty(loan.stamp())) {
                changedByHiddenCode(culprit);
            }
        }
    }

    private void forgetEveryPlan() {
        for (Session any : session.engine.control().resources()) {
            any.dialect.forgetPlans(any.raw);
        }
    }

    private void changedByHiddenCode(String sql) {
        session.changedSession();
        routineChangedSession = true;
        if (resetCause == null) {
            resetCause = sql;
        }
    }

    /** An updatable result is about to insert a row, which is the same as running an insert. */
    public void insertingRow(CurrentLoan loan) throws SQLException {
        loan.requireOn();
        keys.beforeDrawing(loan, Footprint.NONE);
        keys.drawn(loan, null);
    }

    /** See {@link SessionKeys#leaveToServer}. */
    public boolean leaveKeyToServer(CurrentLoan loan, Footprint question) throws SQLException {
        loan.requireOn();
        return keys.leaveToServer(loan, question);
    }

    /** The text in hand is about to run as a batch. */
    public void beganBatch() {
        if (latest.drawsKey()) {
            keys.inherited.forget();
        }
    }

    /** The pool sends a ping, or a statement that uses no table, between two loans. */
    void sendsOwnCommand(boolean isStatement) {
        if (session.diagnostics != null) {
            session.diagnostics.sendsOwnCommand(isStatement);
        }
    }

    /** The pool runs queries of its own between two loans. */
    void runsOwnQueries() {
        if (session.diagnostics != null) {
            session.diagnostics.runsOwnQueries();
        }
    }

    /** Notes what a text may do to the session, before it can do so. */
    public void note(CurrentLoan loan, String sql) {
        SqlImpact impact = session.impacts.of(session, sql);
        note(loan, sql, impact, impact.effect());
    }

    /** What a borrow hook has set up is the pool's doing, and says nothing about the borrower. */
    public void borrowHookRan(CurrentLoan loan) {
        preparation = null;
        routineChangedSession = false;
        loan.ranPlainSql(false);
        locks.disown();
    }

    /** The text of a loan that did nothing but prepare for SQL that never came, or null. */
    public @Nullable String unusedPreparation(CurrentLoan loan) {
        return loan.ranPlainSql() || didMoreThanPrepare || session.isUnwrapped() ? null : preparation;
    }

    @Nullable
    String resetCause() {
        return resetCause;
    }

    /** Goes up with each text that may have drawn a key, itself or through a routine. */
    public int keysDrawn() {
        return keysDrawn;
    }

    public boolean routineChangedSession() {
        return routineChangedSession;
    }

    boolean metProvisionalVerdict() {
        return metProvisionalVerdict;
    }

    void sessionWasReset(boolean withAllVariables) {
        keys.cleared();
        runsOwnQueries();
        hiddenVariables.sessionWasReset();
        if (withAllVariables) {
            forgetVariables();
        }
    }

    /** The first text of this loan that set variables which are to be put back one by one, or null. */
    @Nullable
    String firstAssignment() {
        return firstAssignment;
    }

    boolean hasSetVariables() {
        return firstAssignment != null;
    }

    Set<String> variablesSet() {
        return variablesSet;
    }

    void forgetLoan() {
        forgetVariables();
        if (outdatedPlans) {
            // The DDL may have been rolled back, or have held no lock that kept others from preparing until its commit.
            forgetEveryPlan();
        }
        outdatesPlans = false;
        outdatedPlans = false;
        locks.forget();
        resetCause = null;
        preparation = null;
        didMoreThanPrepare = false;
        routineChangedSession = false;
        metProvisionalVerdict = false;
    }

    private void forgetVariables() {
        if (firstAssignment != null) {
            firstAssignment = null;
            variablesSet.clear();
        }
    }

    /** Notes the variables that a text sets, if putting those back is all that it calls for. Otherwise it gives null. */
    private @Nullable Assignments noteIfUndoable(CurrentLoan loan, String sql, SqlImpact impact) {
        Assignments assignments = impact.assignments();
        if (assignments == null
                || session.variables == null
                || variablesSet.size() + assignments.names().size() > MOST_VARIABLES
                || !session.variables.canUndo(assignments.names())
                || !loan.slot().markDirty(loan.stamp())) {
            return null;
        }
        firstAssignment = firstAssignment != null ? firstAssignment : sql;
        variablesSet.addAll(assignments.names());
        return assignments;
    }

    private void note(CurrentLoan loan, String sql, SqlImpact impact, Effect effect) {
        boolean byRoutine = impact.routines().changesSession();
        boolean leavesState = effect == Effect.SESSION || byRoutine;
        boolean needsCleanUp = effect.evadesDriver()
                || impact.redirectsNames()
                || impact.outdatesPlans()
                || byRoutine
                || impact.routines().provisional();
        if (!needsCleanUp || !loan.slot().markDirty(loan.stamp())) {
            return;
        }
        if (effect.evadesDriver()) {
            session.lostTrack();
        }
        if (leavesState) {
            session.changedSession();
        }
        outdatesPlans |= impact.outdatesPlans();
        outdatedPlans |= outdatesPlans;
        metProvisionalVerdict |= impact.routines().provisional();
        if (leavesState && resetCause == null) {
            resetCause = sql;
        }
        if (byRoutine) {
            routineChangedSession = true;
            if (session.reset != null) {
                session.reset.unknownChange();
            }
        }
        if (impact.redirectsNames()) {
            // Earlier borrowers' plans must not serve this one, nor its plans the next.
            session.redirectedNames();
            session.dialect.forgetPlans(session.raw);
        }
    }
}

package dev.cistern.internal.session;

import dev.cistern.SessionReset;
import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.dialect.Variables;
import dev.cistern.internal.observe.StatementFeatures;
import dev.cistern.internal.sql.Syntax;
import java.sql.SQLException;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Makes a returned connection fit for its next borrower. JDBC settings are left for that borrower's first call. */
public final class SessionCleaner {
    private SessionCleaner() {}

    /**
     * Rolls back, and resets the session if need be. If it gives false or throws, the connection has to be replaced.
     *
     * @param id the connection's number, for listeners
     * @param used whether the borrower reached the driver at all
     */
    public static boolean clean(Session session, long id, boolean used) throws SQLException {
        if (session.isUnwrappedButUnused() && !session.raw.isClosed()) {
            // The driver keeps these to itself, so a borrower can change them without a command.
            session.applied.verify(SessionProperty.NETWORK_TIMEOUT);
            session.applied.verify(SessionProperty.CLIENT_INFO);
            session.applied.verify(SessionProperty.READ_ONLY);
            session.regainedTrack();
        }
        session.impacts.setUpTables.lookUpPutOff(session);
        SessionReset mode = session.context.sessionReset;
        boolean mustReset =
                mode != SessionReset.NEVER && (session.isChanged() || (used && mode == SessionReset.ALWAYS));
        if (mustReset) {
            session.lostTrack();
        }
        if (session.statements != null && (mustReset || session.isChanged() || session.isUnwrapped())) {
            session.statements.clear();
        }
        if (session.hasRedirectedNames() && !session.dialect.forgetPlans(session.raw)) {
            return false;
        }
        if (mustReset || (session.isUnwrapped() && session.reset != null)) {
            if (!resetAndCount(session, id, mustReset)) {
                return false;
            }
        } else if (session.needsRollback()) {
            if (!rollBackAndTell(session, id)) {
                return false;
            }
        } else {
            session.rollBack();
        }
        boolean namesInPlace = !session.isUnwrapped() || (session.reset != null && session.reset.foundNamesInPlace());
        if (!namesInPlace && !session.dialect.forgetPlans(session.raw)) {
            return false;
        }
        undoVariables(session, id);
        if (session.dialect.settingsBeginTransactions()) {
            // Otherwise a check of the idle connection would take the snapshot that the next borrower reads from.
            session.applied.changeAutoCommit(true);
        }
        if (session.requestBoundaries && used && !session.bounded(() -> endRequest(session))) {
            return false;
        }
        if (session.sql.metProvisionalVerdict()) {
            if (session.context.routines.onReturn(session)) {
                session.doubt();
            }
        }
        session.endedLoan();
        return session.applied.canRestore();
    }

    /** Ends the work of a loan whose connection may be kept for its thread, and says whether a lock remains. */
    public static boolean endWorkAndFindLocks(Session session) throws SQLException {
        return session.bounded(() -> {
            session.rollBack();
            session.applied.changeAutoCommit(true);
            return session.sql.locks.anyRemain();
        });
    }

    /** Puts back the variables that the loan has set, unless a reset has seen to that. */
    private static void undoVariables(Session session, long id) throws SQLException {
        Variables variables = session.variables;
        String sql = session.sql.firstAssignment();
        if (sql == null || variables == null) {
            return;
        }
        StatementFeatures features = session.context.features;
        long startedAt = features == null ? 0 : features.startTiming();
        session.sql.sendsOwnCommand(true);
        List<String> undoing = variables.undoing(session.sql.variablesSet());
        if (session.owed == null || !session.owed.undoLater(undoing)) {
            session.bounded(() -> {
                variables.run(undoing);
                return true;
            });
        }
        recordReset(session, features, id, session.texts.masks().of(sql), startedAt, false);
    }

    /** Counts a reset, and tells the features that timed it. */
    private static void recordReset(
            Session session,
            @Nullable StatementFeatures features,
            long id,
            String cause,
            long startedAt,
            boolean replaced) {
        session.context.resets.count(cause, replaced);
        if (features != null) {
            features.reset(id, cause, startedAt, replaced);
        }
    }

    private static boolean rollBackAndTell(Session session, long id) throws SQLException {
        StatementFeatures features = session.context.features;
        long startedAt = features == null ? 0 : features.startTiming();
        boolean kept = session.bounded(() -> undo(session, false));
        if (features != null) {
            features.rolledBack(id, startedAt);
        }
        return kept;
    }

    private static boolean resetAndCount(Session session, long id, boolean mustReset) throws SQLException {
        StatementFeatures features = session.context.features;
        long startedAt = features == null ? 0 : features.startTiming();
        String sql = session.sql.resetCause();
        if (session.reset != null
                && (sql == null || session.isUnwrapped() || session.context.sessionReset == SessionReset.ALWAYS)) {
            session.reset.unknownChange();
        }
        boolean kept = false;
        try {
            kept = session.bounded(() -> undo(session, mustReset));
            return kept;
        } finally {
            String reason = session.isUnwrapped()
                    ? "(unwrap)"
                    : session.isChanged() ? "(a JDBC call)" : "(sessionReset=always)";
            String cause = sql != null ? session.texts.masks().of(sql) : reason;
            recordReset(session, features, id, cause, startedAt, !kept);
        }
    }

    private static boolean undo(Session session, boolean mustReset) throws SQLException {
        // What was done through an unwrapped connection is unknown. That is worth a reset, but not a reconnect.
        Reset reset = mustReset || session.isUnwrapped() ? session.reset : null;
        if (reset == null || !reset.rollsBack()) {
            session.rollBack();
        }
        boolean schemaChanged = session.applied.current.get(SessionProperty.SCHEMA) != null;
        for (SessionProperty property : SessionProperty.ALL) {
            if (property == SessionProperty.NETWORK_TIMEOUT) {
                continue;
            }
            if (reset != null && reset.coversServerSettings() && property.isServerSide()) {
                session.applied.current = session.applied.current.with(property, null);
                continue;
            }
            if (session.isUnwrapped() || (mustReset && reset == null)) {
                session.applied.verify(property);
            }
            if (reset != null) {
                // Settings go back through the driver first, so that its record of them is still true after the reset.
                if (!session.applied.canRestore()) {
                    return false;
                }
                session.applied.change(property, null);
            }
        }
        if (reset == null) {
            if (session.isUnwrapped()) {
                session.doubt();
            }
            return !mustReset;
        }
        if (!(schemaChanged ? reset.runAfterSchemaChange() : reset.run())) {
            return false;
        }
        session.applied.current = session.applied.current.withAutoCommit(true);
        session.sql.sessionWasReset(reset.coversAllVariables());
        SessionOpener.runOpenHook(session.context.hook, session.raw);
        if (session.variables != null) {
            session.variables.afterReset();
        }
        return true;
    }

    /** A driver may close statements, put settings back or retire the connection in this call. False if it has closed it. */
    private static boolean endRequest(Session session) throws SQLException {
        if (session.statements != null) {
            session.statements.clear();
        }
        // A driver that goes back to the settings of beginRequest then goes back to the baseline.
        session.applied.changeTo(BorrowerSettings.baseline(true));
        session.raw.endRequest();
        if (session.raw.isClosed()) {
            return false;
        }
        if (session.dialect.syntax() == Syntax.GENERIC) {
            // HSQLDB goes back to the settings of its login instead, and an unknown driver may do anything.
            session.applied.current = session.applied.current.withAutoCommit(session.raw.getAutoCommit());
            session.applied.changeAutoCommit(true);
            for (SessionProperty property : SessionProperty.ALL) {
                if (property != SessionProperty.NETWORK_TIMEOUT) {
                    session.applied.verify(property);
                }
            }
        }
        return true;
    }
}

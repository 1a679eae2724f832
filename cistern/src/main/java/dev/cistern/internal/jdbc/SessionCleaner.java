package dev.cistern.internal.jdbc;

import dev.cistern.SessionReset;
import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.sql.Syntax;
import java.sql.SQLException;

/** Makes a returned connection fit for its next borrower. JDBC settings are left for that borrower's first call. */
final class SessionCleaner {
    private SessionCleaner() {}

    /**
     * False means that the connection has to be replaced, as does an exception.
     *
     * @param used whether the borrower reached the driver at all
     */
    static boolean clean(Session session, boolean used) throws SQLException {
        SessionReset mode = session.pool.sessionReset;
        boolean mustReset = mode != SessionReset.NEVER && (session.changed || (used && mode == SessionReset.ALWAYS));
        session.direct |= mustReset;
        if (session.statements != null && (mustReset || session.changed || session.unwrapped)) {
            session.statements.clear();
        }
        if ((session.redirected || session.unwrapped) && !session.dialect.forgetPlans(session.raw)) {
            return false;
        }
        if (mustReset || (session.unwrapped && session.reset != null)) {
            if (!resetAndCount(session, mustReset)) {
                return false;
            }
        } else if (session.mayHaveWork()) {
            if (!session.bounded(() -> undo(session, false))) {
                return false;
            }
        } else {
            session.rollBack();
        }
        if (session.dialect.settingsBeginTransactions()) {
            // Or a check while it is idle would take the snapshot that the next borrower reads from.
            session.state.changeAutoCommit(true);
        }
        if (session.requestBoundaries && used && !session.bounded(() -> endRequest(session))) {
            return false;
        }
        if (session.sql.metProvisionalVerdict()) {
            session.doubted |= session.pool.routines.onReturn(session);
        }
        forgetLoan(session);
        return session.state.canRestore();
    }

    /** Ends the work of a loan whose connection may be kept for its thread, and says whether a lock remains. */
    static boolean endWorkAndFindLocks(Session session) throws SQLException {
        return session.bounded(() -> {
            session.rollBack();
            session.state.changeAutoCommit(true);
            return session.sql.locks.anyRemain();
        });
    }

    static void forgetLoan(Session session) {
        session.working = false;
        session.direct = false;
        session.changed = false;
        session.redirected = false;
        session.unwrapped = false;
        session.escaped = false;
        session.sql.forgetLoan();
    }

    private static boolean resetAndCount(Session session, boolean mustReset) throws SQLException {
        String sql = session.sql.resetCause();
        if (session.reset != null
                && (sql == null || session.unwrapped || session.pool.sessionReset == SessionReset.ALWAYS)) {
            session.reset.unknownChange();
        }
        boolean kept = false;
        try {
            kept = session.bounded(() -> undo(session, mustReset));
            return kept;
        } finally {
            String reason =
                    session.unwrapped ? "(unwrap)" : session.changed ? "(a JDBC call)" : "(sessionReset=always)";
            session.pool.resets.count(sql != null ? session.texts.masks().of(sql) : reason, !kept);
        }
    }

    private static boolean undo(Session session, boolean mustReset) throws SQLException {
        // What was done through an unwrapped connection is unknown. That is worth a reset, but not a reconnect.
        Reset reset = mustReset || session.unwrapped ? session.reset : null;
        if (reset == null || !reset.rollsBack()) {
            session.rollBack();
        }
        boolean schemaChanged = session.state.has.get(SessionProperty.SCHEMA) != null;
        for (SessionProperty property : SessionProperty.ALL) {
            if (property == SessionProperty.NETWORK_TIMEOUT) {
                continue;
            }
            if (reset != null && reset.coversServerSettings() && property.isServerSide()) {
                session.state.has = session.state.has.with(property, null);
                continue;
            }
            if (session.unwrapped || (mustReset && reset == null)) {
                session.state.verify(property);
            }
            if (reset != null) {
                // Through the driver first, so that what it believes stays true of the session after the reset.
                if (!session.state.canRestore()) {
                    return false;
                }
                session.state.change(property, null);
            }
        }
        if (reset == null) {
            session.doubted |= session.unwrapped;
            return !mustReset;
        }
        if (!(schemaChanged ? reset.runAfterSchemaChange() : reset.run())) {
            return false;
        }
        session.state.has = session.state.has.withAutoCommit(true);
        session.sql.sessionWasReset();
        SessionOpener.runOpenHook(session.pool.hook, session.raw);
        return true;
    }

    /** A driver may close statements, put settings back or retire the connection in this call. False if it has closed it. */
    private static boolean endRequest(Session session) throws SQLException {
        if (session.statements != null) {
            session.statements.clear();
        }
        // A driver that goes back to the settings of beginRequest then goes back to the baseline.
        session.state.changeTo(SessionSettings.baseline(true));
        session.raw.endRequest();
        if (session.raw.isClosed()) {
            return false;
        }
        if (session.dialect.syntax() == Syntax.GENERIC) {
            // HSQLDB goes back to the settings of its login instead, and an unknown driver may do anything.
            session.state.has = session.state.has.withAutoCommit(session.raw.getAutoCommit());
            session.state.changeAutoCommit(true);
            for (SessionProperty property : SessionProperty.ALL) {
                if (property != SessionProperty.NETWORK_TIMEOUT) {
                    session.state.verify(property);
                }
            }
        }
        return true;
    }
}

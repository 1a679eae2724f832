package dev.cistern.internal.jdbc;

import dev.cistern.SessionReset;
import dev.cistern.internal.dialect.Reset;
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
        boolean mustReset = mode == SessionReset.ALWAYS ? used : mode == SessionReset.AUTO && session.changed;
        session.direct |= mustReset;
        if (session.statements != null && (mustReset || session.changed || session.unwrapped)) {
            session.statements.clear();
        }
        if ((session.redirected || session.unwrapped) && !session.dialect.forgetPlans(session.raw)) {
            return false;
        }
        if (session.mayHaveWork()) {
            if (!session.bounded(() -> undo(session, mustReset))) {
                return false;
            }
        } else {
            session.rollBack();
        }
        if (session.dialect.settingsBeginTransactions()) {
            // Or a check while it is idle would take the snapshot that the next borrower reads from.
            session.state.changeAutoCommit(true);
        }
        if (session.requestBoundaries) {
            endRequest(session);
        }
        forgetLoan(session);
        return session.state.canRestore();
    }

    static void forgetLoan(Session session) {
        session.working = false;
        session.direct = false;
        session.changed = false;
        session.redirected = false;
        session.unwrapped = false;
        session.escaped = false;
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
        SessionOpener.runOpenHook(session.pool.hook, session.raw);
        return true;
    }

    private static void endRequest(Session session) throws SQLException {
        // Drivers put settings back in endRequest, so they must not differ from the baseline then.
        session.state.changeTo(SessionSettings.baseline(true));
        session.raw.endRequest();
    }
}

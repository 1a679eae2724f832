package dev.cistern.internal.jdbc;

import dev.cistern.internal.sql.RoutineEffects;
import java.sql.SQLException;

/** What one pool knows of its database's routines, triggers and views. */
final class Routines {
    /** @param forgetVerdicts makes the pool ask {@link #effectsOf} again for every text */
    Routines(JdbcPool pool, Runnable forgetVerdicts) {}

    /** On the borrower's thread, before a text can run. It must not reach the server. */
    RoutineEffects effectsOf(Session session, String sql) {
        return RoutineEffects.NONE;
    }

    /**
     * On the closing thread, after the rollback and any reset of a loan that met a provisional verdict.
     *
     * @return whether the connection should go through {@link #onCheck} before its next loan
     */
    boolean onReturn(Session session) {
        return false;
    }

    /** On a worker, once a new connection is set up and before anyone can borrow it. */
    void onOpen(Session session) throws SQLException {}

    /** On a worker, once an idle connection has passed a check, and under that check's timeout. */
    void onCheck(Session session) throws SQLException {}

    /** On the keeper, under the engine's lock, at each sweep. It must not block. */
    void onSweep() {}
}

package dev.cistern.internal.jdbc;

import dev.cistern.SessionReset;
import dev.cistern.internal.sql.LockCalls;
import dev.cistern.internal.sql.RoutineEffects;
import dev.cistern.internal.sql.Syntax;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one session that outlive a transaction. PostgreSQL can be asked whether any remain. Other servers cannot,
 * so there the calls are counted, and corrected by the answers that the borrower reads.
 */
final class SessionLocks {
    private static final String HOLDS_ADVISORY_LOCK = """
            SELECT EXISTS (SELECT FROM pg_catalog.pg_locks
              WHERE locktype = 'advisory' AND granted AND pid = pg_catalog.pg_backend_pid())""";

    private final Session session;
    private final boolean serverKnows;
    private int count;
    private boolean tablesLocked;

    /** The thread that ran the latest text that was not plain, if that text took a lock. */
    private @Nullable Thread taker;

    /** The thread that the connection is kept for, or null. */
    private @Nullable Thread keeper;

    private boolean changedSinceAsked;

    /** What the latest call added to the count, to be taken back if its result says that it failed. */
    private int awaitingAnswer;

    SessionLocks(Session session) {
        this.session = session;
        this.serverKnows = session.dialect.syntax() == Syntax.POSTGRESQL;
    }

    void beforeExecution(SqlImpact impact) throws SQLException {
        awaitingAnswer = 0;
        if (impact.locks().takesAny() && keeper == null) {
            session.pool.kept.requireRoom();
        }
    }

    void afterExecution(SqlImpact impact, boolean succeeded) {
        LockCalls calls = impact.locks();
        RoutineEffects routines = impact.routines();
        taker = succeeded && mayTake(impact) ? Thread.currentThread() : null;
        if (calls.isNone() && !mayTake(impact) && !routines.releasesLock()) {
            return;
        }
        changedSinceAsked = true;
        if (succeeded) {
            int before = count;
            count += calls.taken() + (routines.takesLock() ? 1 : 0);
            count = Math.max(0, count - calls.released() - (routines.releasesLock() ? 1 : 0));
            tablesLocked = calls.locksTables() || (tablesLocked && !calls.unlocksTables());
            awaitingAnswer = calls.answers() && !serverKnows ? count - before : 0;
        }
    }

    boolean awaitsAnswer() {
        return awaitingAnswer != 0;
    }

    /** The borrower has read whether the latest call succeeded. */
    void answered(boolean succeeded) {
        count -= succeeded ? 0 : awaitingAnswer;
        awaitingAnswer = 0;
    }

    /** The thread to keep the connection for if a lock remains, or null if the loan's locks end with it. */
    @Nullable
    Thread claimant(Loan loan) {
        if (keeper != null || session.pool.sessionReset == SessionReset.NEVER) {
            return keeper;
        }
        return loan.ranPlainSql ? null : taker;
    }

    /** Needs auto-commit to be on. */
    boolean anyRemain() throws SQLException {
        if (serverKnows && (changedSinceAsked || session.unwrapped)) {
            try (Statement statement = session.raw.createStatement();
                    ResultSet row = statement.executeQuery(HOLDS_ADVISORY_LOCK)) {
                count = row.next() && row.getBoolean(1) ? 1 : 0;
            }
        }
        changedSinceAsked = false;
        return count > 0 || tablesLocked;
    }

    /** The latest lock was not the borrower's, so it ends with the loan. */
    void disown() {
        taker = null;
    }

    void keepFor(Thread thread) {
        keeper = thread;
    }

    void forget() {
        count = 0;
        tablesLocked = false;
        taker = null;
        keeper = null;
        changedSinceAsked = false;
        awaitingAnswer = 0;
    }

    /** A routine that the pool has not read yet may take one too, where the server can tell. */
    boolean mayTake(SqlImpact impact) {
        RoutineEffects routines = impact.routines();
        return impact.locks().takesAny()
                || routines.takesLock()
                || (serverKnows && routines.changesSession() && routines.provisional());
    }
}

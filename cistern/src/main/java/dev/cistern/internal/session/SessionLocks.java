package dev.cistern.internal.session;

import dev.cistern.SessionReset;
import dev.cistern.internal.sql.LockCalls;
import dev.cistern.internal.sql.RoutineEffects;
import dev.cistern.internal.sql.Syntax;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The locks of one session that outlive a transaction. PostgreSQL can be asked whether any remain. Other servers cannot,
 * so there the pool keeps a list from the calls that it sees, and corrects it by the answers that the borrower reads.
 */
public final class SessionLocks {
    private static final String HOLDS_ADVISORY_LOCK = """
            SELECT EXISTS (SELECT FROM pg_catalog.pg_locks
              WHERE locktype = 'advisory' AND granted AND pid = pg_catalog.pg_backend_pid())""";

    /** Stands for a lock whose name the SQL does not show. No server takes an empty name. */
    private static final String UNNAMED = "";

    private final Session session;
    private final boolean serverKnows;
    private final List<String> held = new ArrayList<>();
    private boolean tablesLocked;

    /** The thread that ran the latest text that was not plain, if that text took a lock or may have. */
    private @Nullable Thread taker;

    /** That text, if it calls a routine that the pool has yet to read. */
    private @Nullable String unreadCall;

    /** The thread that the connection is kept for, or null. */
    private @Nullable Thread keeper;

    private boolean changedSinceAsked;

    /** What the latest call added to the list or took from it, to be undone if its result says that it failed. */
    private @Nullable String awaitingAnswer;

    private boolean awaitedCallTook;

    SessionLocks(Session session) {
        this.session = session;
        this.serverKnows = session.dialect.syntax() == Syntax.POSTGRESQL;
    }

    void beforeExecution(String sql, SqlImpact impact) throws SQLException {
        awaitingAnswer = null;
        unreadCall = !serverKnows && isUnread(impact.routines()) ? sql : null;
        if (impact.locks().takesAny() && keeper == null) {
            session.context.kept.requireRoom();
        }
    }

    /**
     * Whether the text counts as taking a lock, should it turn out to be the loan's last. A guess counts only in a loan
     * that has no lock yet, or it would keep one that the loan has gone on from.
     */
    boolean mayTake(SqlImpact impact) {
        RoutineEffects routines = impact.routines();
        boolean guessed = routines.takesLock() || isUnread(routines);
        return surelyTakes(impact) || (guessed && held.isEmpty() && !tablesLocked);
    }

    void afterExecution(SqlImpact impact, boolean succeeded) {
        LockCalls calls = impact.locks();
        RoutineEffects routines = impact.routines();
        taker = succeeded && mayTake(impact) ? Thread.currentThread() : null;
        changedSinceAsked |= !calls.isNone() || routines.takesLock() || routines.releasesLock() || isUnread(routines);
        if (!succeeded) {
            return;
        }
        String name = calls.name() != null ? calls.name() : UNNAMED;
        held.addAll(Collections.nCopies(calls.taken() + (routines.takesLock() ? 1 : 0), name));
        String released = null;
        for (int i = calls.released() + (routines.releasesLock() ? 1 : 0); i > 0 && !held.isEmpty(); i--) {
            released = release(name);
        }
        tablesLocked = calls.locksTables() || (tablesLocked && !calls.unlocksTables());
        awaitedCallTook = calls.taken() > 0;
        if (calls.answers() && !serverKnows) {
            awaitingAnswer = awaitedCallTook ? name : released;
        }
    }

    public boolean awaitsAnswer() {
        return awaitingAnswer != null;
    }

    /** The borrower has read whether the latest call succeeded. */
    public void answered(boolean succeeded) {
        if (!succeeded && awaitingAnswer != null && awaitedCallTook) {
            held.remove(awaitingAnswer);
        } else if (!succeeded && awaitingAnswer != null) {
            held.add(awaitingAnswer);
        }
        awaitingAnswer = null;
    }

    /** The thread to keep the connection for if a lock remains, or null if the loan's locks end with it. */
    public @Nullable Thread claimant(CurrentLoan loan) {
        if (keeper != null || session.context.sessionReset == SessionReset.NEVER) {
            return keeper;
        }
        return loan.ranPlainSql() ? null : taker;
    }

    /** Whether the session still holds a lock. This may run a query, so auto-commit must be on. */
    boolean anyRemain() throws SQLException {
        if (serverKnows && (changedSinceAsked || session.isUnwrapped())) {
            held.clear();
            try (Statement statement = session.raw.createStatement();
                    ResultSet row = statement.executeQuery(HOLDS_ADVISORY_LOCK)) {
                if (row.next() && row.getBoolean(1)) {
                    held.add(UNNAMED);
                }
            }
        } else if (held.isEmpty()
                && unreadCall != null
                && session.context.routines.takesLockOnceRead(session, unreadCall)) {
            held.add(UNNAMED);
        }
        changedSinceAsked = false;
        unreadCall = null;
        return !held.isEmpty() || tablesLocked;
    }

    /** The latest lock was not the borrower's, so it ends with the loan. */
    void disown() {
        taker = null;
    }

    public void keepFor(Thread thread) {
        keeper = thread;
    }

    public boolean isKept() {
        return keeper != null;
    }

    void forget() {
        held.clear();
        tablesLocked = false;
        taker = null;
        unreadCall = null;
        keeper = null;
        changedSinceAsked = false;
        awaitingAnswer = null;
    }

    /** Takes the lock that a call may have meant off the list, and gives it. Null if there is none of that name. */
    private @Nullable String release(String name) {
        int unnamed = held.lastIndexOf(UNNAMED);
        for (int i = held.size() - 1; i >= 0; i--) {
            if (name.equals(UNNAMED) || held.get(i).equalsIgnoreCase(name)) {
                return held.remove(i);
            }
        }
        return unnamed < 0 ? null : held.remove(unnamed);
    }

    private static boolean surelyTakes(SqlImpact impact) {
        return impact.locks().takesAny()
                || (impact.routines().takesLock() && !impact.routines().releasesLock());
    }

    private static boolean isUnread(RoutineEffects routines) {
        return routines.changesSession() && routines.provisional();
    }
}

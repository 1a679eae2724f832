package dev.cistern.internal.session;

import static dev.cistern.internal.sql.Diagnostics.ANSWERS;
import static dev.cistern.internal.sql.Diagnostics.COUNTS_ROWS;
import static dev.cistern.internal.sql.Diagnostics.FOUND_ROWS;
import static dev.cistern.internal.sql.Diagnostics.LOADS;
import static dev.cistern.internal.sql.Diagnostics.ROW_COUNT;
import static dev.cistern.internal.sql.Diagnostics.SELECTS;
import static dev.cistern.internal.sql.Diagnostics.USES_TABLE;
import static dev.cistern.internal.sql.Diagnostics.WARNINGS;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Footprint;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Whose statement {@code ROW_COUNT()}, {@code FOUND_ROWS()} and {@code SHOW WARNINGS} would tell of, on one connection to
 * MariaDB or MySQL. A session remembers these answers across loans, and each lasts until a statement of the right kind
 * replaces it. Nothing is sent unless a borrower asks. Only the connection's owner uses this.
 */
public final class SessionDiagnostics {
    static final int THREADS = 1024;

    /** It names a table, which makes MariaDB drop its warnings, but runs no query, which would change FOUND_ROWS(). */
    private static final String CLEAR_WARNINGS = "DO IF(FALSE, (SELECT 1 FROM (SELECT 1) t), 0)";

    private final Session session;
    private final boolean keepsWarnings;

    /**
     * The pool's table, by thread id, of the {@link #mark} of each thread's latest statement. It has no lock. A thread that
     * finds another's mark in its place only fails to notice that it has a newer answer on some other connection.
     */
    private final long[] latestSessions;

    /** The {@link #mark} of the last thread that used this connection, or zero. */
    private long user;

    /** The answers that do not tell of that thread's latest statements. */
    private int stale;

    /** The answers that the latest batch of a plain statement leaves. */
    private int batchAnswers;

    SessionDiagnostics(Session session, boolean keepsWarnings) {
        this.session = session;
        this.keepsWarnings = keepsWarnings;
        this.latestSessions = session.context.latestSessions();
    }

    /** A loan reaches the driver for the first time. */
    public void beganLoan() {
        long mark = mark();
        long latest = latestSessions[place(mark)];
        boolean ranElsewhere = latest != mark && latest >>> Integer.SIZE == mark >>> Integer.SIZE;
        if (ranElsewhere || (user != mark && user != 0)) {
            stale = ANSWERS;
        }
        user = mark;
    }

    /** Refuses a question whose answer would be neither this loan's, nor that of its thread's latest statement. */
    void beforeExecution(CurrentLoan loan, Footprint text, int answered) throws SQLException {
        if ((text.diagnostics() & (ANSWERS | COUNTS_ROWS)) != 0) {
            // So that the thread's next borrow, which may ask, finds this connection.
            loan.slot().keepHints();
        }
        int missing = stale & ~answered;
        int wrong = text.diagnostics() & missing;
        if (wrong == 0 || session.mayHaveRunUnseenSql()) {
            return;
        }
        // Clearing the warnings would replace the row count.
        boolean asksRowCount = (text.diagnostics() & ROW_COUNT) != 0;
        if (wrong != WARNINGS
                || ((missing & ROW_COUNT) != 0 && text.asksPrevious())
                // One statement that asks for the row count can learn only the number of the warnings, not their text.
                || (asksRowCount && text.several())) {
            throw new SQLException(
                    "This SQL asks for the row count or the warnings of an earlier statement, but this connection does"
                            + " not have those of this thread's last one. Ask before you close the connection that ran it",
                    "55000");
        }
        if (!asksRowCount) {
            // The borrower's own statements gave no warning, but may have left the earlier ones in place.
            if (keepsWarnings) {
                loan.call(() -> {
                    Dialect.execute(session.raw, CLEAR_WARNINGS);
                    return true;
                });
            }
            stale &= ~WARNINGS;
        }
    }

    /** A batch is about to run, for whose texts {@link #replacedBy} gave these answers. */
    public void beganBatch(int answers) {
        batchAnswers = answers;
    }

    public void afterExecution(@Nullable Throwable failure) {
        user = mark();
        if (latestSessions[place(user)] != user) {
            latestSessions[place(user)] = user;
        }
        if (stale == 0) {
            return;
        }
        if (failure == null) {
            String sql = session.lastSql();
            stale &= ~(sql == null ? batchAnswers : replacedBy(sql));
            if ((stale & (ROW_COUNT | WARNINGS)) == WARNINGS && mayHaveWarned()) {
                stale &= ~WARNINGS;
            }
        } else if (failure instanceof SQLException error && error.getErrorCode() > 0) {
            // An error without a code is the driver's own, and its statement may not have reached the server.
            stale &= ~(ROW_COUNT | WARNINGS);
        }
    }

    /** The pool sends a ping or a {@code SET} of its own. */
    void sendsOwnCommand(boolean isStatement) {
        stale |= user == 0 ? 0 : isStatement && !keepsWarnings ? ROW_COUNT | WARNINGS : ROW_COUNT;
    }

    /** The pool runs queries of its own, or resets the session. */
    void runsOwnQueries() {
        stale = user == 0 ? 0 : ANSWERS;
    }

    /** The answers that the text is sure to replace. While none is stale, the text is not read and all count. */
    public int replacedBy(String sql) {
        int flags = stale == 0
                ? SELECTS | USES_TABLE
                : session.texts.footprints().of(sql).diagnostics();
        if (!keepsWarnings) {
            // MySQL also sets FOUND_ROWS() at a write, but a LOAD may leave it alone.
            boolean setsFoundRows = (flags & SELECTS) != 0 || (flags & (USES_TABLE | LOADS)) == USES_TABLE;
            return setsFoundRows ? ANSWERS : ROW_COUNT | WARNINGS;
        }
        return ROW_COUNT | ((flags & SELECTS) != 0 ? FOUND_ROWS : 0) | ((flags & USES_TABLE) != 0 ? WARNINGS : 0);
    }

    private boolean mayHaveWarned() {
        try {
            return session.dialect.mayHaveWarned(session.raw);
        } catch (SQLException e) {
            return false;
        }
    }

    /** Stands for the calling thread on this connection. */
    private long mark() {
        return (Thread.currentThread().getId() << Integer.SIZE) | Integer.toUnsignedLong(hashCode());
    }

    private static int place(long mark) {
        return (int) (mark >>> Integer.SIZE) & (THREADS - 1);
    }
}

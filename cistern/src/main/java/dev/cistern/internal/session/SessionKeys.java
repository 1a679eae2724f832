package dev.cistern.internal.session;

import dev.cistern.internal.session.ThreadKeys.Draw;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Whose key {@code LAST_INSERT_ID()}, {@code currval} or the like would give on one connection. A session remembers its
 * last key across loans, so without this a borrower could be given another's.
 */
final class SessionKeys {
    private static final Pattern INSERT = Pattern.compile("(?i)\\b(insert|replace)\\b");

    /** An insert with one of these words may well add no row, and then leaves the session's key as it was. */
    private static final Pattern MAY_ADD_NO_ROW = Pattern.compile("(?i)\\b(ignore|duplicate|select)\\b");

    private final Session session;
    private final ThreadKeys threads;

    /** The latest attempt to draw a key here, or null if the session has no key. */
    private @Nullable Draw latest;

    /** The stamp of the last loan that drew one. */
    private long drawnUnder = -1;

    /** The text of the latest attempt. */
    private String drawnBy = "";

    SessionKeys(Session session) {
        this.session = session;
        this.threads = session.context.threadKeys;
    }

    /** Refuses a question whose answer would not be this loan's key, nor the one that its thread drew last. */
    void requireOwn(CurrentLoan loan) throws SQLException {
        if (!threads.askedAfterUncertainInsert && mayAddNoRow(drawnBy)) {
            threads.askedAfterUncertainInsert = true;
        }
        // A borrower with the driver's own connection may have inserted unseen.
        if (drawnUnder == loan.stamp() || (session.isUnwrapped() && !session.isUnwrappedButUnused())) {
            return;
        }
        Draw own = threads.latestOfThisThread();
        if (own != latest) {
            throw new SQLException(
                    "This SQL asks for a generated key, but this connection's last key is not the one that this thread"
                            + " drew last. Ask in the same transaction as the insert, or use getGeneratedKeys",
                    "55000");
        }
        if (own != null) {
            threads.askedAcrossLoans = true;
        }
    }

    /**
     * Counts even if the statement then fails, because a failed insert may still have drawn from a sequence.
     *
     * @param asksKey whether the text also reads the key, which {@link #requireOwn} has then found to be the borrower's
     */
    void beforeDrawing(CurrentLoan loan, String sql, boolean asksKey) throws SQLException {
        drawnBy = sql;
        Draw before = latest;
        if (before != null && before.isOfThisThread()) {
            return;
        }
        // Where a proxy shares sessions, SQL that changes one is refused, and the key is not this connection's anyway.
        if (before != null
                && !asksKey
                && !session.sharesSessions
                && drawnUnder != loan.stamp()
                && (threads.askedAcrossLoans || (threads.askedAfterUncertainInsert && mayAddNoRow(sql)))) {
            clearOnServer(loan);
        }
        latest = new Draw();
    }

    void drawn(CurrentLoan loan) {
        drawnUnder = loan.stamp();
        if (latest != null) {
            threads.remember(latest);
        }
        // So that the thread's next borrow, which may ask for the key, finds this connection.
        loan.slot().keepHints();
    }

    void cleared() {
        latest = null;
    }

    private static boolean mayAddNoRow(String sql) {
        Matcher verb = INSERT.matcher(sql);
        return verb.find() && MAY_ADD_NO_ROW.matcher(sql).find(verb.end());
    }

    /** SQL does not show whether an insert draws a key. If this one does not, the other thread's must not be left. */
    private void clearOnServer(CurrentLoan loan) throws SQLException {
        String sql = switch (session.dialect.syntax()) {
            case POSTGRESQL -> "DISCARD SEQUENCES";
            case MYSQL -> "DO LAST_INSERT_ID(0)";
            default -> null;
        };
        if (sql != null) {
            loan.call(() -> {
                if (!session.applied.current.autoCommit) {
                    session.beganWork();
                }
                try (Statement statement = session.raw.createStatement()) {
                    return statement.execute(sql);
                }
            });
        }
    }
}

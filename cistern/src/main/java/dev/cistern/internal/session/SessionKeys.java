package dev.cistern.internal.session;

import dev.cistern.internal.session.ThreadKeys.Draw;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Whose key {@code LAST_INSERT_ID()}, {@code currval} or the like would give on one connection. A session remembers its
 * last key across loans, so without this a borrower could be given another's.
 */
final class SessionKeys {
    final InheritedKey inherited;
    private final Session session;
    private final ThreadKeys threads;

    /** The latest attempt to draw a key here, or null if the session has no key. */
    private @Nullable Draw latest;

    /** The stamp of the last loan that drew one. */
    private long drawnUnder = -1;

    /** Whether the latest attempt was an insert that may add no row. */
    private boolean mayHaveAddedNoRow;

    SessionKeys(Session session) {
        this.session = session;
        this.threads = session.context.threadKeys;
        this.inherited = new InheritedKey(session);
    }

    /** Refuses a question whose answer would not be this loan's key, nor the one that its thread drew last. */
    void requireOwn(CurrentLoan loan, Footprint question) throws SQLException {
        if (!threads.askedAfterUncertainInsert && mayHaveAddedNoRow) {
            threads.askedAfterUncertainInsert = true;
        }
        if (session.mayHaveRunUnseenSql()) {
            inherited.forget();
            return;
        }
        if (drawnUnder != loan.stamp()) {
            requireDrawnByThisThread(loan, question);
        }
        // The pool's own statements would replace a row count that the same text asks for.
        if (!question.asksPrevious()) {
            if (inherited.remains(loan)) {
                clearOnServer(loan);
            }
            inherited.forget();
        }
    }

    /**
     * PostgreSQL draws an insert's defaults before it answers a {@code currval} in the same statement. So for a text that
     * may draw, it is enough to clear the session's keys: the server fails a question that the text has not answered itself.
     *
     * @return false if the question has to be refused instead
     */
    boolean leaveToServer(CurrentLoan loan, Footprint question) throws SQLException {
        if (!question.generates() || session.dialect.syntax() != Syntax.POSTGRESQL) {
            return false;
        }
        // A connection that shares server sessions clears them itself, inside the statement's transaction.
        if (latest != null && !session.sharesSessions) {
            clearOnServer(loan);
            cleared();
        }
        return true;
    }

    private void requireDrawnByThisThread(CurrentLoan loan, Footprint question) throws SQLException {
        Draw own = threads.latestOfThisThread();
        if (own == latest) {
            if (own != null) {
                threads.askedAcrossLoans = true;
            }
        } else if (!leaveToServer(loan, question)) {
            throw new SQLException(
                    "This SQL asks for a generated key, but this connection's last key is not the one that this thread"
                            + " drew last. Ask in the same transaction as the insert, or use getGeneratedKeys",
                    "55000");
        }
    }

    /**
     * Counts even if the statement then fails, because a failed insert may still have drawn from a sequence.
     */
    void beforeDrawing(CurrentLoan loan, Footprint text) throws SQLException {
        mayHaveAddedNoRow = text.mayAddNoRow();
        Draw before = latest;
        if (before != null && before.isOfThisThread()) {
            return;
        }
        // Where a proxy shares sessions, SQL that changes one is refused, and the key is not this connection's anyway.
        // If the text also reads the key, that has just been found to be the borrower's.
        if (before != null && !text.asksKey() && !session.sharesSessions && drawnUnder != loan.stamp()) {
            if (threads.askedAcrossLoans || (threads.askedAfterUncertainInsert && text.mayAddNoRow())) {
                clearOnServer(loan);
                inherited.forget();
            } else {
                inherited.suspect();
            }
        }
        latest = new Draw();
    }

    /** @param insert the driver's statement if it has run one insert and nothing else, or null */
    void drawn(CurrentLoan loan, @Nullable Statement insert) {
        inherited.afterDrawing(insert);
        drawnUnder = loan.stamp();
        if (latest != null) {
            threads.remember(latest);
        }
        // So that the thread's next borrow, which may ask for the key, finds this connection.
        loan.slot().keepHints();
    }

    void cleared() {
        latest = null;
        inherited.forget();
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

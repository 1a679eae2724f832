package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Gist;
import dev.cistern.internal.sql.Syntax;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a thread's inserts have replaced the key that another thread left in a MariaDB or MySQL session. The
 * server reports a key for each insert. None means that the insert generated none, but a reported key may also be one that
 * the insert supplied, or that of the row which it updated. Only the session's own key then tells.
 */
final class InheritedKey {
    // These two bound the SQL that an idle connection holds on to.
    private static final int MOST_INSERTS = 16;
    private static final int LONGEST_SQL = 20_000;

    private static final int MOST_GISTS = 4096;

    private final Session session;

    /** Whether the other thread's key may still be in the session. */
    private boolean suspected;

    /** The keys reported since then, each with the text of its insert. */
    private final Map<Long, String> reported = new HashMap<>();

    InheritedKey(Session session) {
        this.session = session;
    }

    /** An insert is about to run while the session has another thread's key. */
    void suspect() {
        reported.clear();
        suspected = session.dialect.syntax() == Syntax.MYSQL;
    }

    /** The key is gone, or the pool can no longer tell. */
    void forget() {
        suspected = false;
        reported.clear();
    }

    /** @param insert null if the execution may have set the key in a way that the server does not report */
    void afterDrawing(@Nullable Statement insert) {
        if (!suspected) {
            return;
        }
        String sql = session.lastSql();
        try {
            long key = insert == null ? -1 : session.dialect.reportedKey(session.raw, insert);
            if (key < 0 || sql == null || sql.length() > LONGEST_SQL || reported.size() == MOST_INSERTS) {
                forget();
            } else if (key > 0) {
                reported.put(key, sql);
            }
        } catch (SQLException e) {
            forget();
        }
    }

    /**
     * Whether the other thread's key is known to be there still. It asks the server only until an insert with the same gist
     * has been seen to generate its key, so that a program whose inserts do pays once for each of them.
     */
    boolean remains(CurrentLoan loan) throws SQLException {
        if (!suspected || reported.isEmpty()) {
            return suspected;
        }
        Set<Integer> generating = session.context.threadKeys.generatingInserts;
        if (generating.size() >= MOST_GISTS
                || reported.values().stream().anyMatch(sql -> generating.contains(gistOf(sql)))) {
            return false;
        }
        String key = loan.call(() -> String.valueOf(Dialect.selectText(session.raw, "SELECT LAST_INSERT_ID()")));
        String insert = reported.get(Long.parseUnsignedLong(key));
        if (insert != null && !session.texts.footprints().of(insert).mayAddNoRow()) {
            generating.add(gistOf(insert));
        }
        return insert == null;
    }

    private static int gistOf(String sql) {
        return Gist.of(sql, Syntax.MYSQL).hashCode();
    }
}

package dev.cistern.internal.session;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.sql.Wrapper;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;

/**
 * The driver's statements and results on a connection that may be kept after its handle has been lost or revoked. Closed
 * ones are swept out as it grows.
 */
public final class OpenCursors {
    private static final int FIRST_SWEEP = 16;

    private final Set<Wrapper> cursors = Collections.newSetFromMap(new IdentityHashMap<>());
    private int sweepAt = FIRST_SWEEP;

    public synchronized void add(Wrapper cursor) {
        if (cursors.size() >= sweepAt) {
            cursors.removeIf(OpenCursors::isClosed);
            sweepAt = Math.max(FIRST_SWEEP, 2 * cursors.size());
        }
        cursors.add(cursor);
    }

    synchronized void closeAll() throws SQLException {
        for (Wrapper cursor : cursors) {
            if (cursor instanceof Statement statement) {
                statement.close();
            } else if (cursor instanceof ResultSet result) {
                result.close();
            }
        }
        cursors.clear();
    }

    private static boolean isClosed(Wrapper cursor) {
        try {
            return cursor instanceof Statement statement ? statement.isClosed() : ((ResultSet) cursor).isClosed();
        } catch (SQLException e) {
            return true;
        }
    }
}

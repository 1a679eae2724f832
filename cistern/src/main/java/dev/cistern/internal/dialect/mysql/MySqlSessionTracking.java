package dev.cistern.internal.dialect.mysql;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.DriverApi;
import dev.cistern.internal.dialect.SessionTracking;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.List;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/**
 * The note that MySQL and MariaDB add to an answer when the session has changed since the answer before. The drivers keep
 * only the latest answer's. An error carries no note: MySQL adds it to the next answer, and MariaDB drops it.
 */
final class MySqlSessionTracking implements SessionTracking {
    static final String OPTION = "trackSessionState";

    private static final int HAS_NOTES = 0x4000;
    private static final Integer STATE_CHANGE_NOTE = 2;

    private final Connection raw;

    /** The driver's own connection. One of the two is null. */
    private final @Nullable Object mariadb;

    private final @Nullable Object mysql;

    private MySqlSessionTracking(Connection raw) {
        this.raw = raw;
        this.mariadb = DriverApi.as(raw, MySqlDialect.MARIADB_CONNECTION);
        this.mysql = DriverApi.as(raw, MySqlDialect.MYSQL_CONNECTION);
    }

    /** Null unless the server's note has been seen to arrive. Needs auto-commit to be on. */
    static @Nullable MySqlSessionTracking start(Connection raw) throws SQLException {
        MySqlSessionTracking tracking = new MySqlSessionTracking(raw);
        if (!tracking.driverAsksForNotes()) {
            return null;
        }
        // The second assignment changes nothing, but the server notes it all the same.
        Dialect.execute(raw, "SET session_track_state_change = 1, autocommit = 1");
        return tracking.sawChange() ? tracking : null;
    }

    @Override
    public void clear() throws SQLException {
        int flags = flags();
        if ((flags & HAS_NOTES) == 0) {
            return;
        }
        Object context = DriverApi.call(mariadb, "getContext");
        Object session = DriverApi.call(mysql, "getSession", "getServerSession");
        if (context != null) {
            DriverApi.set(context, "setServerStatus", flags & ~HAS_NOTES);
        } else if (session != null) {
            DriverApi.set(session, "setStatusFlags", flags & ~HAS_NOTES);
        }
    }

    @Override
    public boolean sawChange() throws SQLException {
        if ((flags() & HAS_NOTES) == 0) {
            return false;
        }
        // Other notes, such as a transaction's GTID, say nothing of the session. Only MySQL's driver tells them apart.
        Object latest = DriverApi.call(mysql, "getServerSessionStateController", "getSessionStateChanges");
        if (!(DriverApi.call(latest, "getSessionStateChangesList") instanceof List<?> notes)) {
            return true;
        }
        for (Object note : notes) {
            if (STATE_CHANGE_NOTE.equals(DriverApi.call(note, "getType"))) {
                return true;
            }
        }
        return false;
    }

    /** Gets the note that MySQL has held back at an error. Unlike most statements, this leaves the error's details. */
    @Override
    public void fetchNote() throws SQLException {
        Dialect.execute(raw, "SHOW WARNINGS LIMIT 0");
    }

    private boolean driverAsksForNotes() throws SQLException {
        return mariadb != null
                || (DriverApi.call(mysql, "getPropertySet", "exposeAsProperties") instanceof Properties options
                        && MySqlDriver.isOn(options, OPTION));
    }

    private int flags() throws SQLException {
        return MySqlDialect.statusFlags(mariadb != null ? mariadb : mysql, mariadb != null);
    }
}

package dev.cistern.internal.jdbc;

import dev.cistern.internal.dialect.Dialect.Storage;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an in-memory database alive while its pool is open, whatever makes the pool close connections. The last one is
 * rolled back and set aside instead of closed. If it is the database, it comes back as the next "new" connection;
 * otherwise it is closed once another has opened.
 */
final class MemoryDatabase {
    private int open;
    private @Nullable Session setAside;
    private boolean released;

    /** The connection to use in place of opening one, if any. */
    synchronized @Nullable Session takeBack() {
        Session session = setAside;
        if (session == null || session.storage != Storage.PRIVATE_MEMORY) {
            return null;
        }
        setAside = null;
        open++;
        return session;
    }

    void opened(Session session) throws SQLException {
        if (session.storage == Storage.DURABLE) {
            return;
        }
        Session relieved;
        synchronized (this) {
            open++;
            relieved = setAside;
            setAside = null;
        }
        closeIfAny(relieved);
    }

    /** Whether it has taken over a connection that the pool is done with. */
    boolean keep(Session session) throws SQLException {
        if (session.storage == Storage.DURABLE) {
            return false;
        }
        boolean usable = false;
        try {
            if (!session.raw.isClosed()) {
                session.direct = true;
                session.rollBack();
                SessionCleaner.forgetLoan(session);
                usable = true;
            }
        } finally {
            usable = setAsideIfLast(session, usable);
        }
        return usable;
    }

    /** Lets the database go, because the pool is closing. */
    void release() throws SQLException {
        Session last;
        synchronized (this) {
            released = true;
            last = setAside;
            setAside = null;
        }
        closeIfAny(last);
    }

    private synchronized boolean setAsideIfLast(Session session, boolean usable) {
        if (--open > 0 || released || !usable) {
            return false;
        }
        setAside = session;
        return true;
    }

    private static void closeIfAny(@Nullable Session session) throws SQLException {
        if (session != null) {
            session.link.close();
        }
    }
}

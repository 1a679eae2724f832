package dev.cistern.internal.jdbc;

import dev.cistern.internal.dialect.Dialect.Storage;
import java.sql.SQLException;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Keeps an in-memory database alive while its pool is open, whatever makes the pool close connections. The last one is
 * rolled back and set aside instead of closed. If it is the database, it comes back as the next "new" connection;
 * otherwise it is closed once another has opened.
 */
final class MemoryDatabase {
    /** A connection that is the database, and the login that it was borrowed under. */
    private record Sole(Session session, @Nullable Object key) {}

    private int open;
    private @Nullable Session setAside;
    private @Nullable Sole sole;
    private boolean released;

    /** The connection to use in place of opening one, if any. It throws where a new one would find no data. */
    synchronized @Nullable Session takeBack(@Nullable Object key) throws SQLException {
        if (sole == null) {
            return null;
        }
        if (!Objects.equals(key, sole.key())) {
            throw onlyOneConnection();
        }
        if (setAside == null) {
            // The pool has written it off as hung, and tries again later.
            throw new IllegalStateException("the connection that holds the in-memory database is still in a call");
        }
        setAside = null;
        open++;
        return sole.session();
    }

    void opened(Session session, @Nullable Object key) throws SQLException {
        if (session.storage == Storage.DURABLE) {
            return;
        }
        Session relieved;
        synchronized (this) {
            if (sole != null) {
                throw onlyOneConnection();
            }
            sole = session.storage == Storage.PRIVATE_MEMORY ? new Sole(session, key) : null;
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
                if (session.statements != null) {
                    session.statements.clear();
                }
                if (session.cursors != null) {
                    session.cursors.closeAll();
                }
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
            sole = null;
        }
        closeIfAny(last);
    }

    private synchronized boolean setAsideIfLast(Session session, boolean usable) {
        if (--open > 0 || released || !usable) {
            sole = null;
            return false;
        }
        setAside = session;
        return true;
    }

    private static SQLException onlyOneConnection() {
        return new SQLException("A second connection to this in-memory URL would see a database of its own", "42000");
    }

    private static void closeIfAny(@Nullable Session session) throws SQLException {
        if (session != null) {
            session.link.close();
        }
    }
}

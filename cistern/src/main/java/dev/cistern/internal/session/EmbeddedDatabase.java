package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect.Storage;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a database that may live in this process alive while its pool is open, whatever makes the pool close connections.
 * Such a database shuts down with its last connection, so that one is rolled back and lingers until another has opened. A
 * connection that is a database by itself is never closed: it comes back as the next "new" one.
 */
final class EmbeddedDatabase {
    /** A connection that stays open to hold the database. Its session is null if it must not be lent again. */
    private record Lingering(
            Link link,
            Storage storage,
            @Nullable Session session,
            @Nullable Object key) {}

    /** A login that has taken this long beside a lingering connection is taken to be waiting for it. */
    private static final long PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private static final long NOT_YET = Long.MIN_VALUE;

    /** The connections that keep the database alive and are the pool's, each with the login that it was borrowed under. */
    private final Map<Session, @Nullable Object> open = new HashMap<>();

    /** Connections that are databases, and that the pool is done with. */
    private final List<Lingering> resting = new ArrayList<>();

    private @Nullable Lingering lingering;
    private long successorBegunAt = NOT_YET;
    private boolean released;

    /** The connection to use in place of opening one, if any. It throws where a new one would find no data. */
    @Nullable
    Session takeBack(@Nullable Object key) throws SQLException {
        Session session = takeResting(key);
        if (session == null) {
            return null;
        }
        boolean sound = false;
        try {
            // Its first rollback failed. Failing to open is better than lending open work, or an empty database.
            if (session.isUntracked() && !session.raw.isClosed()) {
                tidy(session);
            }
            sound = !session.raw.isClosed();
        } finally {
            if (!sound && !keep(session)) {
                closeQuietly(session.link);
            }
        }
        return sound ? session : null;
    }

    /** Called before each login. If an earlier one is still waiting, the lingering connection may be in its way, and is closed. */
    void opening(long now) {
        synchronized (this) {
            if (lingering == null || successorBegunAt == NOT_YET) {
                successorBegunAt = lingering == null ? NOT_YET : now;
                return;
            }
            if (now - successorBegunAt < PATIENCE) {
                return;
            }
        }
        makeWay();
    }

    void opened(Session session, @Nullable Object key) throws SQLException {
        if (session.storage == Storage.DURABLE) {
            return;
        }
        Lingering relieved;
        synchronized (this) {
            if (session.storage == Storage.PRIVATE_MEMORY && !(open.isEmpty() && resting.isEmpty())) {
                throw onlyOneConnection();
            }
            open.put(session, key);
            relieved = takeLingering();
        }
        if (relieved != null) {
            closeQuietly(relieved.link());
        }
    }

    /** A login has failed for a reason that the lingering connection cannot be. */
    synchronized void refused() {
        successorBegunAt = NOT_YET;
    }

    /** Closes a lingering connection that may be in its successor's way, unless the data would go with it. */
    boolean makeWay() {
        Lingering old;
        synchronized (this) {
            old = lingering != null && lingering.storage() == Storage.LOCAL ? takeLingering() : null;
        }
        if (old != null) {
            closeQuietly(old.link());
        }
        return old != null;
    }

    /** The lingering connection of an in-memory database, to be lent again since no other can be opened beside it. */
    synchronized @Nullable Session revive(@Nullable Object key) {
        Session session = lingering != null && Objects.equals(lingering.key(), key) ? lingering.session() : null;
        if (session != null) {
            takeLingering();
            open.put(session, key);
        }
        return session;
    }

    /** Whether it has taken over a connection that the pool is done with. */
    boolean keep(Session session) {
        if (session.storage == Storage.DURABLE) {
            return false;
        }
        boolean alive = true;
        boolean clean = false;
        try {
            alive = !session.raw.isClosed();
            if (alive && holds(session)) {
                tidy(session);
                clean = true;
            }
        } catch (SQLException | RuntimeException | Error cannotRollBack) {
            // It holds the database all the same, and is never lent as it is.
            session.lostTrack();
        }
        return setAside(session, alive, clean);
    }

    /**
     * Whether a connection may be aborted. If it is the last, another is opened first to hold the database. Since that login
     * may hang, a second call for the same connection answers yes without waiting for it.
     */
    boolean mayCutOff(Session session, SqlCall<Link> logIn) {
        Object key;
        synchronized (this) {
            if (released || !open.containsKey(session)) {
                return true;
            }
            if (session.storage.isOwnDatabase()) {
                return false;
            }
            key = open.remove(session);
            if (!open.isEmpty() || lingering != null) {
                return true;
            }
        }
        Link standIn;
        try {
            standIn = logIn.run();
        } catch (SQLException | RuntimeException e) {
            return session.storage != Storage.SHARED_MEMORY || !holdAgain(session, key);
        }
        synchronized (this) {
            if (!released && open.isEmpty() && lingering == null) {
                lingering = new Lingering(standIn, session.storage, null, key);
                return true;
            }
        }
        closeQuietly(standIn);
        return true;
    }

    /** From now on nothing more is kept, because the pool is closing. */
    synchronized void stopKeeping() {
        released = true;
    }

    /** Closes the connections that were kept, and with them the database. */
    void release() throws SQLException {
        List<Lingering> kept;
        synchronized (this) {
            released = true;
            kept = new ArrayList<>(resting);
            resting.clear();
            Lingering last = takeLingering();
            if (last != null) {
                kept.add(last);
            }
        }
        SQLException failure = null;
        for (Lingering each : kept) {
            try {
                close(each.link());
            } catch (SQLException e) {
                failure = e;
            }
        }
        if (failure != null) {
            throw failure;
        }
    }

    private synchronized boolean holds(Session session) {
        return !released && open.containsKey(session);
    }

    private synchronized boolean holdAgain(Session session, @Nullable Object key) {
        if (!released) {
            open.put(session, key);
        }
        return !released;
    }

    private synchronized @Nullable Session takeResting(@Nullable Object key) throws SQLException {
        for (Lingering each : resting) {
            Session session = each.session();
            if (session != null && Objects.equals(key, each.key())) {
                resting.remove(each);
                open.put(session, key);
                return session;
            }
        }
        for (Map.Entry<Session, @Nullable Object> each : open.entrySet()) {
            if (each.getKey().storage == Storage.PRIVATE_MEMORY && Objects.equals(key, each.getValue())) {
                // The pool has written it off as hung, and tries again later.
                throw new IllegalStateException("the connection that holds the in-memory database is still in a call");
            }
        }
        return null;
    }

    private synchronized boolean setAside(Session session, boolean alive, boolean clean) {
        boolean held = open.containsKey(session);
        Object key = open.remove(session);
        if (!held || released || !alive) {
            return false;
        }
        if (session.storage.isOwnDatabase()) {
            return resting.add(new Lingering(session.link, session.storage, session, key));
        }
        if (!open.isEmpty() || lingering != null) {
            return false;
        }
        lingering = new Lingering(session.link, session.storage, clean ? session : null, key);
        return true;
    }

    private @Nullable Lingering takeLingering() {
        Lingering taken = lingering;
        lingering = null;
        successorBegunAt = NOT_YET;
        return taken;
    }

    private static void tidy(Session session) throws SQLException {
        if (session.statements != null) {
            session.statements.clear();
        }
        if (session.cursors != null) {
            session.cursors.closeAll();
        }
        session.lostTrack();
        session.rollBack();
        session.applied.restoreWhatItCan();
        session.endedLoan();
    }

    private static SQLException onlyOneConnection() {
        return new SQLException("A second connection to this in-memory URL would see a database of its own", "42000");
    }

    /** Some drivers commit on close, and work may be left on one whose rollback has failed. */
    private static void close(Link link) throws SQLException {
        link.discard(() -> {
            if (!link.connection().getAutoCommit()) {
                link.connection().rollback();
            }
        });
    }

    private static void closeQuietly(Link link) {
        try {
            close(link);
        } catch (SQLException | RuntimeException ignored) {
            // The pool has already counted it as closed, and its successor must not fail for it.
        }
    }
}

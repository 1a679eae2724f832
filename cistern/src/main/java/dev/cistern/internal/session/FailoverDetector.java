package dev.cistern.internal.session;

import dev.cistern.HostStatus.Role;
import dev.cistern.internal.dialect.Dialect.Storage;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.engine.Slot;
import dev.cistern.pool.CloseCause;
import java.lang.System.Logger.Level;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Notices that the server has turned read-only under the pool, and replaces connections until new ones can write. A pool
 * whose server never accepted writes is a pool of replicas, and is left alone. No write is ever repeated.
 */
public final class FailoverDetector {
    /** While the pool looks for the new primary, read-only connections serve reads for this long. */
    private static final long READ_ONLY_LIFE = TimeUnit.SECONDS.toNanos(10);

    /** The least time between reconnects that an error causes without the server having confirmed its role. */
    private static final long RETIRE_EVERY = TimeUnit.SECONDS.toNanos(1);

    private final SessionContext context;
    private final boolean enabled;
    private final AtomicLong errors = new AtomicLong();
    private final AtomicLong retiredAt = new AtomicLong(-RETIRE_EVERY);
    private volatile boolean seenWritable;
    private volatile boolean demoted;

    public FailoverDetector(SessionContext context, boolean enabled) {
        this.context = context;
        this.enabled = enabled;
    }

    public boolean isDemoted() {
        return demoted;
    }

    long lifeLimit(Session session) {
        return session.role == Role.REPLICA && seenWritable ? READ_ONLY_LIFE : PoolTime.NEVER;
    }

    /** Asks a connection that has just been set up whether its server takes writes. */
    void askRole(Session session) throws SQLException {
        session.roleAskedAt = errors.get();
        session.role = query(session);
        if (session.role == Role.PRIMARY) {
            seenWritable = true;
            if (demoted) {
                demoted = false;
                context.engine.events().log(Level.INFO, "new connections can write again", null);
                context.engine.control().evictIf(other -> other.role == Role.REPLICA, CloseCause.DEMOTED);
            }
        } else if (session.role == Role.REPLICA && seenWritable) {
            demoted = true;
        }
    }

    /** A borrower that did not ask for read-only was told that it may not write. */
    public void writeRefused(Session session, Slot<Session> slot) {
        context.raiseAlarm();
        // No other server can take over from a database in this process.
        if (!enabled || (session.storage != Storage.DURABLE && session.storage != Storage.LOCAL)) {
            return;
        }
        if (session.role == Role.PRIMARY) {
            errors.incrementAndGet();
            session.doubt();
            context.engine.suspectAll();
        } else if (session.role == Role.UNKNOWN && mayRetire()) {
            context.engine.control().purge(CloseCause.DEMOTED);
        } else if (session.role == Role.REPLICA && seenWritable && mayRetire()) {
            // With none left idle the next borrower gets a new connection, which may reach the new primary.
            context.engine.closeWhenFree(slot, CloseCause.DEMOTED);
            context.engine.control().evictIdleIf(other -> other.role == Role.REPLICA, CloseCause.DEMOTED);
        }
    }

    /** Part of a check: asks again if an error has raised the question since this connection last answered it. */
    boolean isStillWritable(Session session) throws SQLException {
        long seen = errors.get();
        if (session.role != Role.PRIMARY || session.roleAskedAt == seen) {
            return true;
        }
        session.applied.changeTo(BorrowerSettings.baseline(true));
        session.sql.runsOwnQueries();
        if (query(session) != Role.REPLICA) {
            session.roleAskedAt = seen;
            return true;
        }
        if (!demoted) {
            demoted = true;
            context.engine
                    .events()
                    .warn("the server has turned read-only, so its connections are being replaced", null);
        }
        context.engine
                .control()
                .evictIf(other -> other.role == Role.PRIMARY && other.roleAskedAt < seen, CloseCause.DEMOTED);
        return false;
    }

    private boolean mayRetire() {
        long now = context.engine.time().exact();
        long last = retiredAt.get();
        return now - last >= RETIRE_EVERY && retiredAt.compareAndSet(last, now);
    }

    private Role query(Session session) throws SQLException {
        String query = session.dialect.readOnlyQuery();
        if (!enabled || query == null) {
            return Role.UNKNOWN;
        }
        try (Statement statement = session.raw.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            return row.next() && row.getBoolean(1) ? Role.REPLICA : Role.PRIMARY;
        } catch (SQLException e) {
            OptionalCalls.rethrowIfLinkFailed(session.raw, session.dialect, e);
            return Role.UNKNOWN;
        }
    }
}

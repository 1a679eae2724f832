package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Keeps one {@link KnownRoutines} up to date, with the connections that it is given, and paces the readings. */
public final class Learner {
    /** Says after each query whether the connection may be kept for another. */
    public interface Patience {
        boolean lasts(long nanosHeld, CatalogSize size);
    }

    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);
    private static final long PERIOD = 60 * SECOND;

    /** The time between two readings is at least this many times as long as a reading takes. */
    private static final int PERIOD_IN_READINGS = 500;

    /** Beyond their first two seconds, readings after the first take at most a tenth of one connection's time. */
    private static final int REST_IN_READINGS = 10;

    private static final long SAVED_REST = 20 * SECOND;
    private static final int MOST_FAILURES = 3;

    public final KnownRoutines knowledge;
    private final Syntax syntax;
    private final LongSupplier clock;
    private final ReentrantLock lock = new ReentrantLock();

    // These fields are written only under the lock.

    private volatile @Nullable CatalogReader reading;
    private volatile long restsUntil;
    private volatile long unhurriedFrom;
    private volatile long agesAt;
    private volatile boolean refused;
    private long began;
    private long spent;
    private int failures;

    public Learner(Syntax syntax, LongSupplier clock) {
        this.knowledge = new KnownRoutines(syntax);
        this.syntax = syntax;
        this.clock = clock;
        long now = clock.getAsLong();
        this.restsUntil = now - SAVED_REST;
        this.unhurriedFrom = now;
        this.agesAt = now + PERIOD;
    }

    /** Whether the server has shown that it has no such catalog. Nothing more is asked of it then. */
    public boolean isRefused() {
        return refused;
    }

    public boolean wantsConnection() {
        return !lock.isLocked() && hasWork();
    }

    /** Whether texts must be judged again, so that the next one lends its connection for a reading. It never blocks. */
    public boolean needsAttention() {
        return !refused && ((clock.getAsLong() - agesAt >= 0 && knowledge.age()) || wantsConnection());
    }

    /**
     * Goes on with the reading, if one is wanted, and says whether that ended it.
     *
     * @param waitNanos how long to wait for another connection's turn to end
     * @param timeoutMillis how long the server may take over one query
     */
    public boolean advance(Connection connection, long waitNanos, int timeoutMillis, Patience patience)
            throws SQLException {
        try {
            if (!lock.tryLock(waitNanos, TimeUnit.NANOSECONDS)) {
                return false;
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            return false;
        }
        try {
            return hasWork() && read(connection, timeoutMillis, patience);
        } catch (SQLException | RuntimeException e) {
            failed(e);
            throw e;
        } finally {
            lock.unlock();
        }
    }

    private boolean hasWork() {
        long now = clock.getAsLong();
        boolean asked = knowledge.needsReading() || (knowledge.wantsReading() && now - unhurriedFrom >= 0);
        return !refused && (reading != null || (asked && now - restsUntil >= 0));
    }

    private boolean read(Connection connection, int timeoutMillis, Patience patience) throws SQLException {
        long start = clock.getAsLong();
        CatalogReader current = reading;
        if (current == null) {
            unhurriedFrom = knowledge.needsReading() ? unhurriedFrom : start + SECOND;
            current = CatalogReader.of(syntax, timeoutMillis);
            began = knowledge.beginReading();
            spent = 0;
        }
        // If a step throws anything at all, the reading is dropped and not resumed.
        reading = null;
        while (!current.step(connection)) {
            long held = clock.getAsLong() - start;
            if (!patience.lasts(held, current.size())) {
                spent += held;
                reading = current;
                return false;
            }
        }
        Catalog catalog = current.finish();
        long now = clock.getAsLong();
        spent += now - start;
        // The first reading cannot be avoided, and a cold JVM makes it slow, just before migrations ask for another.
        restsUntil = Math.max(restsUntil, now - SAVED_REST) + (knowledge.hasCatalog() ? REST_IN_READINGS * spent : 0);
        agesAt = now + Math.max(PERIOD, PERIOD_IN_READINGS * spent);
        failures = 0;
        knowledge.learn(catalog, began);
        return true;
    }

    private void failed(Exception failure) {
        String state = failure instanceof SQLException error ? String.valueOf(error.getSQLState()) : "0A";
        boolean lasting = state.startsWith("42") || state.startsWith("0A");
        // Only the server can show that it has no catalog. After a fault in the driver, it is asked again later.
        refused = lasting && failure instanceof SQLException && !knowledge.hasCatalog();
        long now = clock.getAsLong();
        restsUntil = now + SECOND;
        if (lasting || ++failures >= MOST_FAILURES) {
            agesAt = now + PERIOD;
            restsUntil = agesAt;
            knowledge.goBlind();
        }
    }
}

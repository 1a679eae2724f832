package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.PoolTime;
import java.sql.SQLException;
import java.util.Arrays;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** The second connection of a {@link ProxyDetector}'s trial. It logs in on another worker, since a proxy may make it wait. */
final class ProxyWitness {
    private static final long PAUSE_AFTER_REFUSAL = TimeUnit.MILLISECONDS.toNanos(200);

    private final Dialect dialect;
    private final CompletableFuture<Link> arrival = new CompletableFuture<>();

    /** The worker, until the first query has ended or the login has failed. */
    private volatile @Nullable Thread worker;

    private volatile boolean connected;
    private boolean waitedEarly;

    ProxyWitness(Dialect dialect) {
        this.dialect = dialect;
    }

    /**
     * Runs on the other worker.
     *
     * @param mayRetry whether a refused login is worth one more try
     * @param onMiss told, unless the trial takes the connection, how long that took to get in, or zero if it never did
     */
    void logIn(SqlCall<Link> connect, boolean mayRetry, int timeout, LongConsumer onMiss) {
        long start = System.nanoTime();
        long tookMillis = 0;
        boolean handedOver = false;
        try {
            worker = Thread.currentThread();
            Link link = connect(connect, mayRetry);
            try {
                connected = true;
                OptionalCalls.setNetworkTimeout(link.connection(), dialect, timeout);
                dialect.beginAutoCommit(link.connection());
                // A proxy may accept a login by itself, and look for a session only at the first query.
                dialect.sessionMark(link.connection());
                tookMillis = PoolTime.ceilMillis(System.nanoTime() - start);
                handedOver = arrival.complete(link);
            } finally {
                worker = null;
                if (!handedOver) {
                    link.close();
                }
            }
        } catch (SQLException | RuntimeException | Error e) {
            worker = null;
            arrival.completeExceptionally(e);
        }
        if (!handedOver) {
            onMiss.accept(tookMillis);
        }
    }

    /**
     * The connection, which the caller must close. Null if it is late or has failed. One that has logged in and only waits
     * for a session is given half the time, since that wait may never end.
     */
    @Nullable
    Link await(long millis) {
        long quarter = millis / 4;
        arrival.handle((link, failure) -> true)
                .completeOnTimeout(true, quarter, TimeUnit.MILLISECONDS)
                .join();
        waitedEarly = waitsForSession();
        try {
            return arrival.orTimeout(waitedEarly ? quarter : millis - quarter, TimeUnit.MILLISECONDS)
                    .join();
        } catch (CompletionException e) {
            return null;
        }
    }

    /** Whether it logged in early during {@link #await}, and its first query is still unanswered. */
    boolean isStarved() {
        return waitedEarly && waitsForSession();
    }

    /** A driver may send its first query before it hands the connection out, and then only its stack shows that. */
    private boolean waitsForSession() {
        Thread thread = worker;
        return thread != null
                && (connected || Arrays.stream(thread.getStackTrace()).anyMatch(dialect::followsLogin));
    }

    private Link connect(SqlCall<Link> connect, boolean mayRetry) throws SQLException {
        try {
            return connect.run();
        } catch (SQLException e) {
            if (!mayRetry || arrival.isDone()) {
                throw e;
            }
            LockSupport.parkNanos(PAUSE_AFTER_REFUSAL);
            return connect.run();
        }
    }
}

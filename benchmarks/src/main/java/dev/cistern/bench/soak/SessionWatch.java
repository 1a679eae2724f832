package dev.cistern.bench.soak;

import dev.cistern.bench.faults.FaultFixture;
import dev.cistern.pool.CloseCause;
import dev.cistern.pool.PoolStats;
import dev.cistern.testkit.Await;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Keeps asking the server how many sessions the pool has. The cap allows {@code maxSize} plus the calls that the pool counts as hung.
 * Sessions whose sockets the pool has closed are left out, as the proxy may be keeping that from the server.
 */
final class SessionWatch implements AutoCloseable {
    private static final long PERIOD_MILLIS = 20;

    /** A server lists a session for a moment after its socket has closed, so an excess counts once it has lasted. */
    private static final int SAMPLES_TO_COUNT = 10;

    private final FaultFixture fixture;
    private final Thread thread = new Thread(this::watch, "soak-sessions");
    private volatile boolean stopping;
    private long samples;
    private int mostSessions;
    private int mostHung;
    private int mostOrphaned;
    private int excessRun;
    private int longestExcessRun;
    private long errorsAtLastExcess;
    private boolean excessFollowsErrors;

    SessionWatch(FaultFixture fixture) {
        this.fixture = fixture;
        thread.setDaemon(true);
        thread.start();
    }

    synchronized Verdict verdict() {
        return Verdict.of(
                "sessions",
                samples > 0 && longestExcessRun < SAMPLES_TO_COUNT,
                "at most %d in %,d samples (maxSize %d, up to %d hung, up to %d closed but not yet ended);"
                        + " over the cap in %d samples running, where %d fail",
                mostSessions,
                samples,
                fixture.pool().getMaxSize(),
                mostHung,
                mostOrphaned,
                longestExcessRun,
                SAMPLES_TO_COUNT);
    }

    @Override
    public void close() {
        stopping = true;
        Await.until("the session watch ends", () -> !thread.isAlive());
    }

    private void watch() {
        while (rest()) {
            try (Connection admin = fixture.server().admin()) {
                while (rest()) {
                    sample(admin);
                }
            } catch (SQLException serverIsDown) {
                // A server that is down has no sessions to count.
            }
        }
    }

    private boolean rest() {
        LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(PERIOD_MILLIS));
        return !stopping;
    }

    private void sample(Connection admin) throws SQLException {
        PoolStats stats = fixture.pool().stats();
        collectAfterErrors(stats);
        int hung = stats.hung();
        int orphaned = fixture.proxy().orphaned();
        int sessions = fixture.server().sessionCount(admin, fixture.login().user());
        synchronized (this) {
            samples++;
            mostSessions = Math.max(mostSessions, sessions);
            mostHung = Math.max(mostHung, hung);
            mostOrphaned = Math.max(mostOrphaned, orphaned);
            excessRun = sessions - orphaned > fixture.pool().getMaxSize() + hung ? excessRun + 1 : 0;
            longestExcessRun = Math.max(longestExcessRun, excessRun);
        }
    }

    /**
     * pgjdbc can overflow between forgetting its socket and closing it. Only a collection closes it then, and only once the
     * pool has let go of the connection.
     */
    private void collectAfterErrors(PoolStats stats) {
        long errors = stats.closed().getOrDefault(CloseCause.ERROR, 0L);
        excessFollowsErrors = excessRun > 0 && (excessFollowsErrors || errors != errorsAtLastExcess);
        if (excessFollowsErrors) {
            errorsAtLastExcess = errors;
            System.gc();
        }
    }
}

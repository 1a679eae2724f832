package dev.cistern.internal.session;

import dev.cistern.Credentials;
import dev.cistern.ProxyPooling;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.pool.CloseCause;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a proxy stands before the server, and whether it shares server sessions among its clients.
 *
 * <p>Sessions are shared if a mark that one connection leaves in its session is seen by a second connection, the
 * <em>witness</em>, or is lost to the first. A proxy that ties a session to its client once there is state in it, as RDS
 * Proxy does, shows neither. A proxy may have a mode for each user, so each is tried by itself.
 *
 * <p>Until a trial has shown something, connections through a proxy are restricted as if it shared sessions. Otherwise
 * their set-up or a borrower's {@code SET} could reach another client.
 */
final class ProxyDetector {
    /** What stands between a connection and its server. */
    enum Route {
        DIRECT,
        /** A proxy that is not known to share the connection's session. */
        OWN_SESSION,
        SHARED_SESSIONS
    }

    private enum Outcome {
        /** The witness did not get in, so nothing is known. */
        UNKNOWN,
        /** The witness waited for a session while the first connection was served. A proxy that shares takes them in turn. */
        PROBABLY_OWN,
        OWN,
        SHARED
    }

    private static final String UNDECIDED = "a second login through the proxy failed or was slow, so it is not known"
            + " whether the proxy shares server sessions. Until it is, the rules of proxyPooling=transaction apply."
            + " Set proxyPooling to the proxy's mode to spare that login";

    /** The witness may fail to get in, as when a proxy in session mode has no session left for it. */
    private static final int MOST_TRIALS = 3;

    /** Other clients' transactions may come between ours, so one look proves little. */
    private static final int ROUNDS = 3;

    private static final int MOST_USERS = 256;

    private static final class Finding {
        Outcome outcome = Outcome.UNKNOWN;
        int trialsLeft = MOST_TRIALS;

        /** How long the last witness took, if it got in too late for its trial. The next is given twice as long. */
        long lateWitnessMillis;

        /** A last trial whose witness was merely late is repeated, but only once. */
        boolean hadExtraTrial;

        /** Whether a connect has waited in vain for another user's witness. Later ones do not wait. */
        boolean waitedInVain;

        boolean isDecided() {
            return outcome == Outcome.OWN || outcome == Outcome.SHARED;
        }
    }

    private final SessionContext context;
    private final Connector connector;
    private final ConnectionOrigin origin;

    /** Guarded by this detector's monitor, which only workers take. Those that find a trial running wait for its outcome. */
    private final Map<@Nullable String, Finding> findings = new HashMap<>();

    /** A witness is not counted under the cap, so there is never more than one. Guarded by the monitor. */
    private boolean witnessIsOut;

    /** Whether a connection has been let through while its user still had trials left. Guarded by the monitor. */
    private boolean trialIsOwed;

    ProxyDetector(SessionContext context, Connector connector, ConnectionOrigin origin) {
        this.context = context;
        this.connector = connector;
        this.origin = origin;
    }

    /** For a new connection under auto-commit. */
    Route routeOf(Connection raw, Dialect dialect, Credentials credentials) throws SQLException {
        ProxyPooling pooling = context.settings.require(JdbcSettings.PROXY_POOLING);
        return switch (pooling) {
            case NONE -> Route.DIRECT;
            case TRANSACTION -> Route.SHARED_SESSIONS;
            case AUTO, SESSION -> {
                // This is asked in session mode too, so that the dialect learns which proxy it is.
                Boolean proxied = OptionalCalls.ask(raw, dialect, () -> dialect.isBehindProxy(raw, origin));
                if (pooling == ProxyPooling.SESSION) {
                    yield Route.OWN_SESSION;
                }
                // A server that cannot answer is not PostgreSQL itself, whatever else it is.
                if (Boolean.FALSE.equals(proxied)) {
                    yield Route.DIRECT;
                }
                yield restricts(outcomeFor(raw, dialect, credentials), proxied != null)
                        ? Route.SHARED_SESSIONS
                        : Route.OWN_SESSION;
            }
        };
    }

    private static boolean restricts(Outcome outcome, boolean isKnownProxy) {
        return outcome == Outcome.SHARED || (outcome == Outcome.UNKNOWN && isKnownProxy);
    }

    private synchronized Outcome outcomeFor(Connection raw, Dialect dialect, Credentials credentials)
            throws SQLException {
        String user = credentials.username();
        if (findings.size() >= MOST_USERS && !findings.containsKey(user)) {
            findings.clear();
        }
        Finding finding = findings.computeIfAbsent(user, unused -> new Finding());
        awaitTurnForFirstTrial(finding);
        if ((finding.trialsLeft > 0 || finding.outcome == Outcome.UNKNOWN) && !witnessIsOut) {
            // A server that cannot keep a mark is not PostgreSQL, and its trial would never show anything.
            Outcome outcome = Objects.requireNonNullElse(
                    OptionalCalls.ask(raw, dialect, () -> trial(raw, dialect, credentials, finding)),
                    Outcome.PROBABLY_OWN);
            if (outcome != Outcome.UNKNOWN) {
                finding.outcome = outcome;
                replaceMisjudged(user, outcome == Outcome.SHARED);
            } else if (finding.trialsLeft == MOST_TRIALS) {
                context.engine.events().warn(UNDECIDED, null);
            }
            finding.trialsLeft = finding.isDecided() ? 0 : Math.max(0, finding.trialsLeft - 1);
        }
        trialIsOwed |= finding.trialsLeft > 0;
        return finding.outcome;
    }

    /** While another user's witness is out there can be no trial, and without one this user would be restricted. */
    private void awaitTurnForFirstTrial(Finding finding) throws SQLException {
        long start = System.nanoTime();
        while (witnessIsOut && finding.trialsLeft == MOST_TRIALS && !finding.waitedInVain) {
            // The wait is part of a connect, which must end well within its own limit.
            long left = context.engine.limits().connectTimeout() / 4 - (System.nanoTime() - start);
            if (left <= 0) {
                finding.waitedInVain = true;
                notifyAll();
                context.engine.events().warn(UNDECIDED, null);
            }
            try {
                TimeUnit.NANOSECONDS.timedWait(this, left);
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
                throw new SQLException("Interrupted while waiting to find out the proxy's mode", "08001", e);
            }
        }
    }

    private void replaceMisjudged(@Nullable String user, boolean shares) {
        if (shares) {
            context.engine
                    .events()
                    .log(
                            Level.INFO,
                            "a proxy shares server sessions, so the rules of proxyPooling=transaction apply",
                            null);
        }
        context.engine
                .control()
                .evictIf(
                        earlier -> earlier.behindProxy
                                && earlier.sharesSessions != shares
                                && Objects.equals(earlier.credentials.username(), user),
                        CloseCause.EVICTED);
    }

    private Outcome trial(Connection raw, Dialect dialect, Credentials credentials, Finding finding)
            throws SQLException {
        ProxyWitness witness = new ProxyWitness(dialect);
        Link second = summon(witness, credentials, finding);
        try {
            String mark = UUID.randomUUID().toString();
            dialect.markSession(raw, mark);
            boolean shares = false;
            // Each side looks twice in a row. In strict turns, a proxy that rotates two sessions would give each its
            // own.
            for (int look = 0; look < 4 * ROUNDS && !shares; look++) {
                shares = (second != null && look % 4 < 2)
                        ? mark.equals(dialect.sessionMark(second.connection()))
                        : !mark.equals(dialect.sessionMark(raw));
            }
            dialect.markSession(raw, null);
            if (shares || second != null) {
                return shares ? Outcome.SHARED : Outcome.OWN;
            }
            return witness.isStarved() ? Outcome.PROBABLY_OWN : Outcome.UNKNOWN;
        } finally {
            if (second != null) {
                second.close();
            }
        }
    }

    /** Null if the witness is late or fails. */
    private @Nullable Link summon(ProxyWitness witness, Credentials credentials, Finding finding) {
        int timeout = PoolTime.ceilMillis(context.engine.limits().connectTimeout());
        boolean isFirst = finding.trialsLeft == MOST_TRIALS;
        // Only the stack of the worker itself can show that the witness waits for a session.
        Connector onWorker = connector.withoutLoginTimeout();
        context.engine
                .control()
                .runOnWorker(() -> witness.logIn(
                        () -> onWorker.connect(credentials, timeout),
                        isFirst,
                        timeout,
                        tookMillis -> witnessMissedTrial(finding, tookMillis)));
        Link link = witness.await(Math.min(timeout, Math.max(timeout / 2, 2 * finding.lateWitnessMillis)));
        witnessIsOut = link == null;
        return link;
    }

    /**
     * Only a connect runs a trial, and a full pool makes none, so the connections are retired. A purge also reaches those
     * that are still being set up, and those of other users, which got no trial while the witness was out. The connect
     * that follows uses up a trial, so this comes to an end.
     *
     * @param tookMillis how long the witness took to get in, or zero if it never did
     */
    private synchronized void witnessMissedTrial(Finding finding, long tookMillis) {
        witnessIsOut = false;
        notifyAll();
        finding.lateWitnessMillis = tookMillis;
        if (tookMillis > 0 && !finding.isDecided() && finding.trialsLeft == 0 && !finding.hadExtraTrial) {
            finding.hadExtraTrial = true;
            finding.trialsLeft = 1;
            trialIsOwed = true;
        }
        if (trialIsOwed) {
            trialIsOwed = false;
            context.engine.control().purge(CloseCause.EVICTED);
        }
    }
}

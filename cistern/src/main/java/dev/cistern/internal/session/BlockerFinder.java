package dev.cistern.internal.session;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.session.LoanWatch.Execution;
import dev.cistern.internal.spi.LockWaitListener;
import dev.cistern.pool.Blocker;
import dev.cistern.pool.LoanReport;
import dev.cistern.pool.PoolListener;
import java.lang.System.Logger.Level;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * Asks the server whether slow statements wait for a lock, and for whose.
 *
 * <p>The question rides on a check of an idle connection, so it has that check's thread, deadline and place under the cap.
 * Only for a reader of the report, and only if nothing is idle, does it log in once more. Nothing depends on an answer.
 */
public final class BlockerFinder {
    private static final long PAUSE = SECONDS.toNanos(1);
    private static final long LONGEST_PAUSE = SECONDS.toNanos(15);
    private static final long PAUSE_AFTER_FAILURE = SECONDS.toNanos(60);

    // A recording is to catch short waits too. InnoDB renews its tables only if they were not read for 100 ms.

    private static final long RECORDED_PAUSE = MILLISECONDS.toNanos(250);
    private static final long RECORDED_SLOW = MILLISECONDS.toNanos(100);
    private static final long RECORDED_LOOK = MILLISECONDS.toNanos(50);

    /** The pause after a question is at least this many times as long as the question took. */
    private static final int REST_FACTOR = 10;

    private final SessionContext context;
    private final SqlCall<Link> logIn;

    /** When the last question was started. Whoever moves it starts the next. */
    private final AtomicLong startedAt = new AtomicLong(-PoolTime.NEVER);

    /** Set until a check takes the question up. */
    private final AtomicBoolean wantsCheck = new AtomicBoolean();

    /** Set from before the login beyond the cap until its close, so that there is never a second. */
    private final AtomicBoolean beyondCap = new AtomicBoolean();

    private final AtomicBoolean toldOfRefusal = new AtomicBoolean();
    private volatile CountDownLatch answered = new CountDownLatch(0);
    private volatile LockAnswers answers = LockAnswers.NONE;
    private volatile long restUntil;
    private volatile long noLoginUntil;
    private volatile boolean recorded;

    /** Zero if the server is never to be asked. */
    private volatile long slowAfter;

    BlockerFinder(SessionContext context, SqlCall<Link> logIn) {
        this.context = context;
        this.logIn = logIn;
    }

    /** Takes note of a change in the listeners or the settings. */
    void refresh(List<PoolListener> listeners) {
        recorded = !listeners.isEmpty() && listeners.stream().anyMatch(LockWaitListener.class::isInstance);
        slowAfter = recorded && !context.settings.isSet(JdbcSettings.FIND_BLOCKERS_AFTER)
                ? RECORDED_SLOW
                : PoolTime.nanos(context.settings.require(JdbcSettings.FIND_BLOCKERS_AFTER));
    }

    List<Blocker> blockersOf(Slot<Session> slot, long now) {
        return answers.blockersOf(slot, now);
    }

    /** On the keeper, under the engine's lock. It looks at every loan, and says when it wants to look again. */
    long watch(List<Slot<Session>> slots, long now) {
        boolean askable = false;
        long youngest = PoolTime.NEVER;
        for (Slot<Session> slot : slots) {
            if (slot.isInUse()) {
                slot.item().watch.look(slot, now);
                askable |= slot.item().serverProcess != 0;
                Execution slow = ifSlow(slot, now);
                youngest = slow == null ? youngest : Math.min(youngest, now - slow.seenAt());
            } else {
                LoanWatch.rest(slot.item());
            }
        }
        if (youngest == PoolTime.NEVER) {
            answers = LockAnswers.NONE;
        } else {
            // The longer the statements have run, the less there is to learn by asking again.
            long pause = Math.max(recorded ? RECORDED_PAUSE : PAUSE, Math.min(youngest / 4, LONGEST_PAUSE));
            if (context.engine.control().hasIdle() && takeTurn(now, pause)) {
                wantsCheck.set(true);
                context.engine.control().checkOneIdle();
            }
        }
        return askable && recorded && slowAfter != 0 ? now + RECORDED_LOOK : PoolTime.NEVER;
    }

    /** See {@link dev.cistern.internal.spi.LockWaits#refreshForReader}. */
    public void refreshForReader() {
        Engine<Session> engine = context.engine;
        long now = engine.time().exact();
        if (slowStatements(now).isEmpty() || !engine.control().isOpen()) {
            return;
        }
        if (takeTurn(now, PAUSE)) {
            wantsCheck.set(true);
            if (!engine.control().checkOneIdle() && wantsCheck.getAndSet(false)) {
                startBeyondCap(now);
            }
        }
        try {
            boolean unused = answered.await(1, SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }

    /** On a worker, once an idle connection has passed a check, and under that check's timeout. */
    void onCheck(Session session) throws SQLException {
        if (!wantsCheck.getAndSet(false)) {
            return;
        }
        CountDownLatch done = answered;
        try {
            context.engine.control().checkGoesOnAsErrand(session);
            session.applied.changeAutoCommit(true);
            session.sql.runsOwnQueries();
            ask(session.raw, session.dialect);
        } catch (SQLException | RuntimeException e) {
            restUntil = context.engine.time().exact() + PAUSE_AFTER_FAILURE;
            tellOfRefusal(session.scrub(e));
            OptionalCalls.rethrowIfLinkFailed(session.raw, session.dialect, e);
        } finally {
            done.countDown();
        }
    }

    private boolean takeTurn(long now, long pause) {
        long last = startedAt.get();
        if (now < restUntil || now - last < pause || !startedAt.compareAndSet(last, now)) {
            return false;
        }
        answered = new CountDownLatch(1);
        return true;
    }

    private void startBeyondCap(long now) {
        CountDownLatch done = answered;
        if (now < noLoginUntil || !beyondCap.compareAndSet(false, true)) {
            done.countDown();
            return;
        }
        context.engine.work(() -> {
            try {
                askBeyondCap();
            } catch (SQLException | RuntimeException e) {
                noLoginUntil = context.engine.time().exact() + PAUSE_AFTER_FAILURE;
                tellOfRefusal(context.scrub(e));
            } finally {
                beyondCap.set(false);
                done.countDown();
            }
        });
    }

    private void askBeyondCap() throws SQLException {
        List<Execution> slow = slowStatements(context.engine.time().exact());
        if (slow.isEmpty()) {
            return;
        }
        Dialect dialect = slow.get(0).slot().item().dialect;
        Link link = logIn.run();
        try {
            int timeout = PoolTime.ceilMillis(context.engine.limits().validationTimeout());
            OptionalCalls.setNetworkTimeout(link.connection(), dialect, timeout);
            dialect.beginAutoCommit(link.connection());
            ask(link.connection(), dialect);
        } finally {
            link.close();
        }
    }

    private void ask(Connection raw, Dialect dialect) throws SQLException {
        PoolTime time = context.engine.time();
        long began = time.exact();
        List<Execution> slow = slowStatements(began);
        if (slow.isEmpty()) {
            return;
        }
        boolean proxied = context.engine.control().resources().stream()
                .anyMatch(session -> session.behindProxy && !session.sharesSessions);
        ServerProcess.requireTrue(raw, dialect, proxied);
        Map<Long, LockAnswers.Own> own =
                LockAnswers.ownSessions(context.engine.control().slots());
        LockGraph graph = LockGraph.read(
                raw,
                dialect,
                slow.stream().map(each -> each.slot().item().serverProcess).toList());
        long now = time.exact();
        restUntil = now + Math.min(REST_FACTOR * (now - began), LONGEST_PAUSE);
        LockAnswers fresh = new LockAnswers(now, graph, slow, own);
        answers = fresh;
        SQLException refusal = graph.refusal();
        if (refusal != null) {
            // What the other queries tell is still worth having, but not worth a stream of errors in the server's log.
            restUntil = now + LONGEST_PAUSE;
            tellOfRefusal(context.scrub(refusal));
        }
        tellListeners(fresh, refusal == null);
    }

    /** Stacks are read on the events thread, so that the idle connection goes back at once. */
    private void tellListeners(LockAnswers fresh, boolean complete) {
        context.engine.events().tell(listener -> {
            if (listener instanceof LockWaitListener interested) {
                long now = context.engine.time().exact();
                List<LoanReport> loans = new ArrayList<>();
                for (Slot<Session> slot : fresh.stillRunning()) {
                    List<Blocker> blockers = fresh.blockersOf(slot, now);
                    if (complete || !blockers.isEmpty()) {
                        loans.add(slot.reportNow(now, slot.item().watch.activity(slot, now, blockers)));
                    }
                }
                interested.serverAnswered(loans);
            }
        });
    }

    private void tellOfRefusal(Throwable error) {
        if (!toldOfRefusal.getAndSet(true)) {
            String message = "cannot ask the server who blocks a slow statement, so lock waits may go unnamed. MariaDB"
                    + " and MySQL want the PROCESS privilege for that, and MySQL also SELECT on performance_schema";
            context.engine.events().log(Level.INFO, message, error);
        }
    }

    /** The oldest first. */
    private List<Execution> slowStatements(long now) {
        List<Execution> all = new ArrayList<>();
        for (Slot<Session> slot : context.engine.control().slots()) {
            Execution slow = ifSlow(slot, now);
            if (slow != null) {
                all.add(slow);
            }
        }
        all.sort(Comparator.comparingLong(Execution::seenAt));
        return all.subList(0, Math.min(all.size(), LockGraph.MOST_ASKED));
    }

    private @Nullable Execution ifSlow(Slot<Session> slot, long now) {
        long after = slowAfter;
        return after == 0 || slot.item().serverProcess == 0
                ? null
                : slot.item().watch.runningSince(now - after);
    }
}

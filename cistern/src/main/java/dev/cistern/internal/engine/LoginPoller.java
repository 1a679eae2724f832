package dev.cistern.internal.engine;

import static dev.cistern.internal.engine.PoolTime.MILLI;
import static dev.cistern.internal.engine.PoolTime.SECOND;

import dev.cistern.pool.FailureReason;
import org.jspecify.annotations.Nullable;

/**
 * While the login is rejected and borrowers want a resource, asks the source whether it has a new one. That costs no
 * failed login, so it can be done far more often than trying again. Guarded by the engine's lock.
 */
final class LoginPoller {
    private static final long FIRST_PAUSE = 200 * MILLI;

    private final Engine<?> engine;
    private final OpenPacer pacer;
    private @Nullable WorkerJob question;
    private long askedAt = -PoolTime.NEVER;
    private long pause = FIRST_PAUSE;

    /**
     * The number of new logins since the last success. It slows the polling of a source whose every login is new and
     * wrong.
     */
    private int changes;

    LoginPoller(Engine<?> engine, OpenPacer pacer) {
        this.engine = engine;
        this.pacer = pacer;
    }

    void askIfDue(long now) {
        engine.assertLocked();
        OpenPacer.Failure failure = pacer.currentFailure();
        if (failure == null) {
            pause = FIRST_PAUSE;
            changes = 0;
            return;
        }
        if (failure.reason() != FailureReason.REJECTED_LOGIN
                || !engine.source.mayChangeLogin()
                || !pacer.isWanted(now)
                || !pacer.isRefusing(now)
                || (question != null && !question.isDone())) {
            return;
        }
        long due = Math.max(askedAt, failure.at()) + Math.max(pause, FIRST_PAUSE << Math.min(2 * changes, 10));
        if (now < due) {
            engine.keeper.wakeBy(due);
            return;
        }
        askedAt = now;
        pause = Math.min(2 * pause, SECOND);
        WorkerJob asked = new Question();
        asked.start();
        question = asked;
    }

    private final class Question extends WorkerJob {
        private boolean changed;

        Question() {
            super(engine);
        }

        @Override
        void work() throws Exception {
            changed = engine.source.hasNewLogin();
        }

        /** Ignores a failure, because the source will fail at the next attempt to open too, and that is reported. */
        @Override
        void done(@Nullable Throwable failure, long now) {
            if (changed) {
                changes++;
                pacer.retryNow();
            }
        }
    }
}

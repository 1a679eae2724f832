package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** A call to the source, which may hang. It runs on a worker, and its outcome is applied under the engine's lock. */
abstract class Job implements Runnable {
    private final Engine<?> engine;

    Job(Engine<?> engine) {
        this.engine = engine;
    }

    /** Runs with no lock held. */
    abstract void work() throws Exception;

    /** Runs under the lock, exactly once. */
    abstract void done(@Nullable Throwable failure, long now);

    /** Called under the lock; the worker starts once that is released. */
    final void start() {
        engine.dispatcher.afterUnlock(() -> {
            if (!engine.threads.work(this)) {
                engine.keeper.wakeBy(0);
            }
        });
    }

    @Override
    public final void run() {
        Throwable failure = null;
        try {
            work();
        } catch (Throwable e) {
            failure = e;
        }
        long now = engine.dispatcher.lock();
        try {
            done(failure, now);
        } finally {
            engine.dispatcher.settle(now);
        }
    }
}

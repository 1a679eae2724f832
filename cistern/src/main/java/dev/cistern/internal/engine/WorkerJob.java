package dev.cistern.internal.engine;

import org.jspecify.annotations.Nullable;

/** A call to the source, which may hang. It runs on a worker, and its outcome is applied under the engine's lock. */
abstract class WorkerJob extends DeferredAction implements Runnable {
    private final Engine<?> engine;
    private boolean claimed;
    private @Nullable Throwable thrown;
    private volatile boolean returned;
    private boolean applied;

    WorkerJob(Engine<?> engine) {
        this.engine = engine;
    }

    /** Makes the call. It runs once, with no lock held. */
    abstract void work() throws Exception;

    /**
     * Applies the outcome, under the lock. If an {@link Error} cuts it short, it runs again after the {@link Repair}.
     */
    abstract void done(@Nullable Throwable failure, long now);

    /** Has a worker run the job once the lock, which the caller holds, is released. Further calls do nothing. */
    final void start() {
        engine.deferred.add(this);
    }

    final boolean hasReturned() {
        return returned;
    }

    @Override
    final void perform() {
        engine.threads.work(this);
        performed = true;
    }

    @Override
    final boolean isDone() {
        return applied;
    }

    @Override
    final void catchUp(long now) {
        if (returned && !applied) {
            try {
                done(thrown, now);
            } catch (RuntimeException | LinkageError e) {
                // Applying the outcome again would fail again, and would make every later repair fail with it.
                applied = true;
                throw e;
            }
            applied = true;
        }
    }

    @Override
    public final void run() {
        synchronized (this) {
            if (claimed) {
                return;
            }
            claimed = true;
        }
        try {
            work();
        } catch (Throwable e) {
            thrown = e;
        }
        returned = true;
        try {
            engine.dispatcher.change(this::catchUp);
        } catch (VirtualMachineError e) {
            engine.dispatcher.damaged = true;
            engine.keeper.wake();
        }
    }
}

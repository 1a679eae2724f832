package dev.cistern.internal.engine;

import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Runs the continuations of asynchronous borrowers. They are user code and may block, so it adds threads when they do.
 */
final class AsyncExecutor {
    static final long PATIENCE = 50 * PoolTime.MILLI;

    /** The threads that may be added for continuations that block. Beyond these, continuations wait their turn. */
    static final int MOST_ADDED = 128;

    private final ThreadPoolExecutor executor;
    private final int fewest;
    private @Nullable Runnable stuckHead;
    private long stuckSince;

    AsyncExecutor(int fewest, long idleSeconds, ThreadFactory factory) {
        this.fewest = fewest;
        this.executor = new ThreadPoolExecutor(
                fewest, fewest + MOST_ADDED, idleSeconds, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
        executor.allowCoreThreadTimeOut(true);
    }

    void execute(Runnable continuation) {
        executor.execute(continuation);
    }

    /**
     * Doubles the threads if the oldest queued continuation has been kept waiting, so that a few that block cannot hold
     * up the rest. Returns whether any continuation is queued. Only the keeper calls this.
     */
    boolean growIfStuck(long now) {
        Runnable head = executor.getQueue().peek();
        if (head == null) {
            resize(executor.getActiveCount());
        } else if (head != stuckHead) {
            stuckSince = now;
        } else if (now - stuckSince >= PATIENCE) {
            stuckSince = now;
            resize(2 * executor.getPoolSize());
            executor.prestartCoreThread();
        }
        stuckHead = head;
        return head != null;
    }

    void stopLingering() {
        executor.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
    }

    private void resize(int threads) {
        executor.setCorePoolSize(Math.min(Math.max(fewest, threads), fewest + MOST_ADDED));
    }
}

package dev.cistern.internal.engine;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** The engine's daemon threads. Workers need no limit of their own: every job counts towards the cap or as hung (I2). */
final class Threads {
    private static final long IDLE_SECONDS = 30;
    static final long COMPLETER_PATIENCE = 50 * PoolTime.MILLI;

    private static final int SPARE_COMPLETERS = 4;
    private static final int MOST_UNDELIVERED_EVENTS = 4096;

    private final Clock clock;
    private final Queue<Runnable> backlog = new ConcurrentLinkedQueue<>();
    private final String prefix;
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger workerNumber = new AtomicInteger();
    private final ThreadPoolExecutor workers;
    private final ThreadPoolExecutor messenger;
    private final ThreadPoolExecutor completers;

    /** Enough for every holder's continuation to run at once, with refusals still getting through. */
    private final int fewestCompleters;

    private @Nullable Runnable stuckHead;
    private long stuckSince;

    Threads(String poolName, Clock clock, int maxSize) {
        fewestCompleters = Math.min(maxSize, 1000) + SPARE_COMPLETERS;
        this.clock = clock;
        prefix = "cistern-" + poolName + "-";
        workers = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> newThread("worker-" + workerNumber.incrementAndGet(), task));
        messenger = new ThreadPoolExecutor(
                0,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new ArrayBlockingQueue<>(MOST_UNDELIVERED_EVENTS),
                task -> newThread("events", task));
        completers = new ThreadPoolExecutor(
                fewestCompleters,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> newThread("async-" + workerNumber.incrementAndGet(), task));
        completers.allowCoreThreadTimeOut(true);
    }

    /** Runs what an asynchronous borrower has asked to have done, which may block. */
    void complete(Runnable continuation) {
        Runnable handed = clock.handingOver(continuation);
        try {
            completers.execute(handed);
        } catch (OutOfMemoryError noThread) {
            // The next look at the queue finds it stuck, and tries for a thread again.
            if (!completers.getQueue().contains(handed)) {
                completers.getQueue().add(handed);
            }
        }
    }

    /**
     * Doubles the threads for continuations if the first in line has been kept waiting, so that those which block cannot
     * hold up the rest for ever. Says whether any are waiting. Only the keeper calls this.
     */
    boolean relieveCompleters(long now) {
        Runnable head = completers.getQueue().peek();
        if (head == null) {
            completers.setCorePoolSize(Math.max(fewestCompleters, completers.getActiveCount()));
        } else if (head != stuckHead) {
            stuckSince = now;
        } else if (now - stuckSince >= COMPLETER_PATIENCE) {
            stuckSince = now;
            completers.setCorePoolSize(Math.max(fewestCompleters, 2 * completers.getPoolSize()));
            completers.prestartCoreThread();
        }
        stuckHead = head;
        return head != null;
    }

    /** Takes nothing from the borrower that happened to need it, which could pin that borrower's class loader. */
    Thread newThread(String role, Runnable task) {
        Thread thread = new Thread(group, task, prefix + role, 0, false);
        thread.setDaemon(true);
        thread.setContextClassLoader(loader);
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    }

    /** False means that the system has no thread to give. The job then waits for {@link #startBacklog}. */
    boolean work(Runnable job) {
        try {
            workers.execute(clock.handingOver(job));
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            backlog.add(job);
            return false;
        }
    }

    /** Whether every job now has a thread. */
    boolean startBacklog() {
        Runnable job;
        do {
            job = backlog.poll();
        } while (job != null && work(job));
        return job == null;
    }

    /** Runs tasks one at a time, in order. If they back up or no thread can be had, the newest are dropped. */
    void deliver(Runnable event) {
        try {
            messenger.execute(event);
        } catch (RejectedExecutionException | OutOfMemoryError dropped) {
            // Callers hold the engine's lock, and a blocked logger must not stop the pool.
        }
    }

    /**
     * Ends the threads, and gives those still running after the wait. The executors stay usable, since an attempt that
     * returns later still has a resource to close.
     */
    List<Thread> stop(long waitNanos) throws InterruptedException {
        workers.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
        messenger.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
        completers.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
        long deadline = System.nanoTime() + waitNanos;
        for (Thread thread : others()) {
            TimeUnit.NANOSECONDS.timedJoin(thread, deadline - System.nanoTime());
        }
        return others();
    }

    private List<Thread> others() {
        return threads.stream()
                .filter(thread -> thread.isAlive() && thread != Thread.currentThread())
                .toList();
    }
}

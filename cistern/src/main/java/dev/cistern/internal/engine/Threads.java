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

/** The engine's daemon threads. Workers need no limit of their own: every job counts towards the cap or as hung (I2). */
final class Threads {
    private static final long IDLE_SECONDS = 30;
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

    Threads(String poolName, Clock clock) {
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
                1,
                1,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                task -> newThread("async-" + workerNumber.incrementAndGet(), task));
        completers.allowCoreThreadTimeOut(true);
    }

    /** Every holder's continuation may block at once, and refusals must still get through. */
    synchronized void allowCompleters(int maxSize) {
        int threadCount = maxSize + SPARE_COMPLETERS;
        completers.setMaximumPoolSize(Integer.MAX_VALUE);
        completers.setCorePoolSize(threadCount);
        completers.setMaximumPoolSize(threadCount);
    }

    /** Runs what an asynchronous borrower has asked to have done, which may block. */
    void complete(Runnable continuation) {
        completers.execute(clock.handingOver(continuation));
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

package dev.cistern.internal.engine;

import java.util.List;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;

/** The engine's daemon threads. Workers need no limit of their own: every job counts towards the cap or as hung (I2). */
final class Threads {
    private static final long IDLE_SECONDS = 30;
    private static final int SPARE_ASYNC_THREADS = 4;

    private final Clock clock;
    private final Queue<Runnable> backlog = new ConcurrentLinkedQueue<>();
    private final String prefix;
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();
    private final ClassLoader loader = Thread.currentThread().getContextClassLoader();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger workerNumber = new AtomicInteger();
    private final ThreadPoolExecutor workers;
    private final EventThread eventThread = new EventThread(this, TimeUnit.SECONDS.toNanos(IDLE_SECONDS));

    /** Enough for every holder's continuation to run at once. */
    private final AsyncExecutor forLoans;

    /** Apart, so that a flood of refusals whose handlers block cannot keep a loan from its borrower. */
    private final AsyncExecutor forRefusals;

    Threads(String poolName, Clock clock, int maxSize) {
        this.clock = clock;
        prefix = "cistern-" + poolName + "-";
        workers = new ThreadPoolExecutor(
                0,
                Integer.MAX_VALUE,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new SynchronousQueue<>(),
                task -> newThread("worker-" + workerNumber.incrementAndGet(), task));
        ThreadFactory async = task -> newThread("async-" + workerNumber.incrementAndGet(), task);
        forLoans = new AsyncExecutor(Math.min(maxSize, 1000) + SPARE_ASYNC_THREADS, IDLE_SECONDS, async);
        forRefusals = new AsyncExecutor(SPARE_ASYNC_THREADS, IDLE_SECONDS, async);
    }

    /** Runs what an asynchronous borrower has asked to have done, which may block. Throws if no thread can be had. */
    void complete(boolean lent, Runnable continuation) {
        Headroom.require();
        (lent ? forLoans : forRefusals).execute(clock.handingOver(continuation));
    }

    /** Adds threads for continuations that are kept waiting, and says whether any are. Only the keeper calls this. */
    boolean growAsyncExecutors(long now) {
        boolean loansWait = forLoans.growIfStuck(now);
        return forRefusals.growIfStuck(now) || loansWait;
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

    boolean owns(Thread thread) {
        return threads.contains(thread);
    }

    /** Throws if the system has no thread to give. */
    void work(Runnable job) {
        Headroom.require();
        workers.execute(clock.handingOver(job));
    }

    /** False means that the system has no thread to give. The job then waits for {@link #startBacklog}. */
    boolean workOrKeep(Runnable job) {
        try {
            work(job);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            backlog.add(job);
            return false;
        }
    }

    /** Whether every job now has a thread. */
    boolean startBacklog() {
        try {
            for (Runnable job; (job = backlog.peek()) != null; backlog.poll()) {
                work(job);
            }
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            return false;
        }
    }

    /** Runs tasks one at a time, in order. If they back up, the newest are dropped. */
    void deliver(Runnable event) {
        eventThread.deliver(event);
    }

    /**
     * Ends the threads, and gives those still running after the wait. The executors stay usable, since an attempt that
     * returns later still has a resource to close.
     */
    List<Thread> stop(long waitNanos) throws InterruptedException {
        Headroom.require();
        workers.setKeepAliveTime(1, TimeUnit.NANOSECONDS);
        eventThread.stopLingering();
        forLoans.stopLingering();
        forRefusals.stopLingering();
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

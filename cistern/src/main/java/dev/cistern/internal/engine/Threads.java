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
    private final Origin origin = Origin.ofThisThread();
    private final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    private final AtomicInteger workerNumber = new AtomicInteger();
    private final ThreadPoolExecutor workers;
    private final EventThread eventThread = new EventThread(this, TimeUnit.SECONDS.toNanos(IDLE_SECONDS));

    /** Runs the continuations of successful borrows, with enough threads for every holder's to run at once. */
    private final AsyncExecutor forLoans;

    /**
     * Runs the continuations of failed borrows. It is separate, so that a flood of them that block cannot keep a loan
     * from its borrower.
     */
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

    /** Runs an asynchronous borrower's continuation, which may block. Throws if no thread can be started. */
    void complete(boolean lent, Runnable continuation) {
        Headroom.require();
        (lent ? forLoans : forRefusals).execute(clock.handingOver(continuation));
    }

    /** Adds threads for continuations that are kept waiting, and says whether any are. Only the keeper calls this. */
    boolean growAsyncExecutors(long now) {
        boolean loansWait = forLoans.growIfStuck(now);
        return forRefusals.growIfStuck(now) || loansWait;
    }

    Thread newThread(String role, Runnable task) {
        Thread thread = origin.newThread(prefix + role, task);
        thread.setDaemon(true);
        threads.removeIf(old -> old.getState() == Thread.State.TERMINATED);
        threads.add(thread);
        return thread;
    }

    boolean owns(Thread thread) {
        return threads.contains(thread);
    }

    /** Runs a job on a worker. Throws if no thread can be started. */
    void work(Runnable job) {
        Headroom.require();
        workers.execute(clock.handingOver(job));
    }

    /**
     * Runs a job on a worker. If no thread can be started, it keeps the job for {@link #startBacklog} and returns
     * false.
     */
    boolean workOrKeep(Runnable job) {
        try {
            work(job);
            return true;
        } catch (RejectedExecutionException | OutOfMemoryError noThread) {
            backlog.add(job);
            return false;
        }
    }

    /** Starts the jobs that were kept, and returns whether all of them now have a thread. */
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
        // The keeper's last round may start a worker meanwhile.
        List<Thread> running = others();
        while (!running.isEmpty() && deadline - System.nanoTime() > 0) {
            TimeUnit.NANOSECONDS.timedJoin(running.get(0), deadline - System.nanoTime());
            running = others();
        }
        return running;
    }

    private List<Thread> others() {
        return threads.stream()
                .filter(thread -> thread.isAlive() && thread != Thread.currentThread())
                .toList();
    }
}

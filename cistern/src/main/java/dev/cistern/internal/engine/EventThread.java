package dev.cistern.internal.engine;

import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time, in order, on a thread that ends when it has had nothing to do for a while. It is not an
 * executor, because it is called under the engine's lock and from any depth of stack, where an executor's locks are not
 * safe.
 */
final class EventThread implements Runnable {
    private static final int MOST_UNDELIVERED = 4096;

    private final Threads threads;
    private final LinkedQueue<Runnable> tasks = new LinkedQueue<>();
    private @Nullable Thread thread;
    private volatile long lingerNanos;

    EventThread(Threads threads, long lingerNanos) {
        this.threads = threads;
        this.lingerNanos = lingerNanos;
    }

    /**
     * Queues the task, or drops it if too many have backed up. If no thread can be started, the next call tries again.
     */
    synchronized void deliver(Runnable task) {
        try {
            if (tasks.size() < MOST_UNDELIVERED) {
                tasks.add(new LinkedQueue.Node<>(task));
            }
            if (thread != null && thread.isAlive()) {
                LockSupport.unpark(thread);
            } else {
                thread = threads.newThread("events", this);
                thread.start();
            }
        } catch (OutOfMemoryError e) {
            // The pool must go on working, even if it cannot report what it does.
        }
    }

    synchronized void stopLingering() {
        lingerNanos = 0;
        LockSupport.unpark(thread);
    }

    @Override
    public void run() {
        boolean hasLingered = false;
        while (true) {
            Runnable task;
            synchronized (this) {
                task = tasks.poll();
                if (task == null && (hasLingered || lingerNanos == 0)) {
                    thread = null;
                    return;
                }
            }
            hasLingered = task == null;
            Thread.interrupted();
            if (task == null) {
                linger();
            } else {
                runAlone(task);
            }
        }
    }

    private void linger() {
        long start = System.nanoTime();
        for (long left; isIdle() && (left = lingerNanos - (System.nanoTime() - start)) > 0; Thread.interrupted()) {
            LockSupport.parkNanos(this, left);
        }
    }

    private synchronized boolean isIdle() {
        return tasks.isEmpty();
    }

    private static void runAlone(Runnable task) {
        try {
            task.run();
        } catch (RuntimeException | Error e) {
            Thread self = Thread.currentThread();
            self.getUncaughtExceptionHandler().uncaughtException(self, e);
        }
    }
}

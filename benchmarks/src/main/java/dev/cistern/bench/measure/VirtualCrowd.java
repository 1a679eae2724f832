package dev.cistern.bench.measure;

import dev.cistern.testkit.VirtualThreads;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Virtual threads that each run one task once. They start when the crowd is made. */
public final class VirtualCrowd {
    private static final ThreadFactory THREADS = VirtualThreads.factory();

    /** What each thread does. */
    public interface Task {
        void run() throws Exception;
    }

    private final List<Thread> threads;
    private final CountDownLatch running;
    private volatile @Nullable Exception failure;

    public VirtualCrowd(int size, Task task) {
        running = new CountDownLatch(size);
        Runnable once = () -> run(task);
        threads = Stream.generate(() -> THREADS.newThread(once)).limit(size).toList();
        threads.forEach(Thread::start);
    }

    /** Returns when each thread has been seen waiting, or has ended. */
    public void awaitParked() throws InterruptedException {
        for (Thread thread : threads) {
            while (thread.getState() == Thread.State.RUNNABLE) {
                Thread.sleep(1);
            }
        }
    }

    /** Throws if any task failed. */
    public void awaitEnd() throws InterruptedException, ExecutionException {
        running.await();
        if (failure != null) {
            throw new ExecutionException(failure);
        }
    }

    private void run(Task task) {
        try {
            task.run();
        } catch (Exception e) {
            failure = e;
        } finally {
            running.countDown();
        }
    }
}

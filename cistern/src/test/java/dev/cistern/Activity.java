package dev.cistern;

import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.locks.LockSupport;

/** Looks at this JVM's threads by name. */
public final class Activity {
    private Activity() {}

    public static List<Thread> threads(String prefix) {
        Thread[] all = new Thread[Thread.activeCount() + 64];
        int count = Thread.enumerate(all);
        return Arrays.stream(all, 0, count)
                .filter(thread -> thread.getName().startsWith(prefix))
                .toList();
    }

    static boolean isQuiet(String prefix) {
        return threads(prefix).stream().allMatch(Activity::isWaiting);
    }

    /** A thread at a lock, or at a gate that has opened, is about to run although its state says otherwise. */
    private static boolean isWaiting(Thread thread) {
        Object blocker = LockSupport.getBlocker(thread);
        boolean aboutToRun = (blocker != null && blocker.getClass().getName().contains("ReentrantLock"))
                || (blocker instanceof ForkJoinPool.ManagedBlocker gate && gate.isReleasable());
        return !aboutToRun && thread.getState() != Thread.State.RUNNABLE && thread.getState() != Thread.State.BLOCKED;
    }
}

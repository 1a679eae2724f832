package dev.cistern.bench.measure;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import java.sql.DriverManager;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;

/** Watches the threads that start after it is made. A trial makes it before its pools, so those are the pools' threads. */
public final class OwnThreads {
    /** What the threads did while they were watched. A thread that ended meanwhile is left out. */
    public record Activity(int threads, double wakeUpsPerSecond, double cpuMillisPerSecond) {}

    private record Totals(long waits, long cpuNanos) {}

    private final Set<Long> strangers;

    public OwnThreads() {
        // Some pools load every driver on the class path, and MySQL's starts a thread that is not theirs.
        var unused = DriverManager.getDrivers();
        strangers = totalsByThread().keySet();
    }

    public Activity watch(Duration window) throws InterruptedException {
        Map<Long, Totals> before = totalsByThread();
        Thread.sleep(window.toMillis());
        Map<Long, Totals> after = totalsByThread();
        after.keySet().removeAll(strangers);
        long wakeUps = 0;
        long cpuNanos = 0;
        for (Map.Entry<Long, Totals> thread : after.entrySet()) {
            Totals earlier = before.getOrDefault(thread.getKey(), new Totals(0, 0));
            // Each park, sleep or wait that a thread enters follows one wake-up.
            wakeUps += thread.getValue().waits - earlier.waits;
            cpuNanos += Math.max(0, thread.getValue().cpuNanos - earlier.cpuNanos);
        }
        double seconds = window.toMillis() / 1e3;
        return new Activity(after.size(), wakeUps / seconds, cpuNanos / 1e6 / seconds);
    }

    private static Map<Long, Totals> totalsByThread() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Map<Long, Totals> totals = new HashMap<>();
        for (ThreadInfo thread : threads.dumpAllThreads(false, false, 0)) {
            long id = thread.getThreadId();
            totals.put(id, new Totals(thread.getWaitedCount(), threads.getThreadCpuTime(id)));
        }
        return totals;
    }
}

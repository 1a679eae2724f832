package dev.cistern;

import java.util.Arrays;
import java.util.List;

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
        return threads(prefix).stream()
                .map(Thread::getState)
                .noneMatch(state -> state == Thread.State.RUNNABLE || state == Thread.State.BLOCKED);
    }
}

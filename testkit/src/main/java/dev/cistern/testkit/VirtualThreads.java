package dev.cistern.testkit;

import java.util.concurrent.ThreadFactory;

/** Virtual threads for code that is compiled for Java 17. */
public final class VirtualThreads {
    private VirtualThreads() {}

    public static boolean available() {
        return Runtime.version().feature() >= 21;
    }

    public static ThreadFactory factory() {
        if (!available()) throw new UnsupportedOperationException("Virtual threads need Java 21 or later");
        try {
            Object builder = Thread.class.getMethod("ofVirtual").invoke(null);
            return (ThreadFactory) Class.forName("java.lang.Thread$Builder")
                    .getMethod("factory")
                    .invoke(builder);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot reach Thread.ofVirtual()", e);
        }
    }

    public static Thread start(Runnable task) {
        Thread thread = factory().newThread(task);
        thread.start();
        return thread;
    }
}

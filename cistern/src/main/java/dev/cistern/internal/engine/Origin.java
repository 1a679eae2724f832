package dev.cistern.internal.engine;

import java.security.PrivilegedAction;
import java.util.function.Supplier;
import javax.security.auth.Subject;
import org.jspecify.annotations.Nullable;

/**
 * What a pool's threads take over from the thread that made the pool. Drivers and callbacks find classes through the
 * loader, and Kerberos finds its tickets through the subject, which new JDKs do not pass on to a new thread.
 */
@SuppressWarnings("removal") // Java 17 has only the old ways to a subject, and only there is a context inherited.
public record Origin(
        ThreadGroup group,
        @Nullable ClassLoader loader,
        @Nullable Subject subject) {
    private static final int JAVA = Runtime.version().feature();

    public static Origin ofThisThread() {
        Thread thread = Thread.currentThread();
        return new Origin(thread.getThreadGroup(), thread.getContextClassLoader(), currentSubject());
    }

    /** Runs the action on this thread with this loader, and as this subject. If there is none, the thread keeps its own. */
    public <T> T call(Supplier<T> action) {
        Thread thread = Thread.currentThread();
        ClassLoader own = thread.getContextClassLoader();
        thread.setContextClassLoader(loader);
        try {
            return subject == null ? action.get() : Subject.doAs(subject, (PrivilegedAction<T>) action::get);
        } finally {
            thread.setContextClassLoader(own);
        }
    }

    /** Makes a thread that inherits nothing from the calling thread, which may be any borrower's. */
    public Thread newThread(String name, Runnable task) {
        Runnable body = subject == null
                ? task
                : () -> call(() -> {
                    task.run();
                    return true;
                });
        PrivilegedAction<Thread> make = () -> new Thread(group, body, name, 0, false);
        // Before Java 24 a thread keeps the class loaders of all the code on its maker's stack, and that thread's
        // subject.
        Thread thread = JAVA < 24 ? java.security.AccessController.doPrivileged(make) : make.run();
        thread.setContextClassLoader(loader);
        return thread;
    }

    /** A subject's own text would show its private credentials. */
    @Override
    public String toString() {
        return "Origin";
    }

    private static @Nullable Subject currentSubject() {
        if (JAVA == 17) {
            // Asking for a subject loads the JDK's security messages, which is slow in a cold JVM. A subject needs a
            // combiner.
            var context = java.security.AccessController.getContext();
            boolean hasNone = System.getSecurityManager() == null && context.getDomainCombiner() == null;
            return hasNone ? null : Subject.getSubject(context);
        }
        try {
            return (Subject) Subject.class.getMethod("current").invoke(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot read the current Subject", e);
        }
    }
}

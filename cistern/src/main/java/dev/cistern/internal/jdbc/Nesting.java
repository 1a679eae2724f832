package dev.cistern.internal.jdbc;

/** Tells when a thread that waits for a connection has certainly suspended a transaction on another. */
public final class Nesting {
    private static final String SPRING = "org.springframework.transaction.";

    /** Spring is in this method when it opens a transaction in place of one that it has suspended. */
    private static final String SUSPENDING =
            SPRING + "support.AbstractPlatformTransactionManager.handleExistingTransaction";

    private static final String TEMPLATE = SPRING + "support.TransactionTemplate.execute";
    private static final String ANNOTATION = SPRING + "interceptor.TransactionAspectSupport.invokeWithinTransaction";

    private Nesting() {}

    /** Notes that a JTA transaction of the calling thread owns the loan. If the thread borrows again, it is nesting. */
    public static void enlisted(Physical physical) {
        physical.handle.slot.enlisted(physical.handle.stamp);
    }

    /** Reads the waiting thread's stack. Each connection that it holds must have a transactional call of its own there. */
    static boolean isCertain(Session session, Thread holder) {
        boolean suspending = false;
        int calls = 0;
        for (StackTraceElement frame : holder.getStackTrace()) {
            String method = frame.getClassName() + "." + frame.getMethodName();
            suspending |= method.equals(SUSPENDING);
            calls += method.equals(TEMPLATE) || method.equals(ANNOTATION) ? 1 : 0;
        }
        // The innermost call is the one that waits. A program that calls the manager itself shows one suspension only.
        return suspending && session.engine.loansOf(holder) <= Math.max(1, calls - 1);
    }
}

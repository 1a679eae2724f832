package dev.cistern.internal.session;

/** Tells when a thread that waits for a connection has certainly suspended a transaction on another. */
final class TransactionNesting {
    private static final String SPRING = "org.springframework.transaction.";

    /** Spring is in this method when it opens a transaction in place of one that it has suspended. */
    private static final String SUSPENDING =
            SPRING + "support.AbstractPlatformTransactionManager.handleExistingTransaction";

    private static final String TEMPLATE = SPRING + "support.TransactionTemplate.execute";
    private static final String ANNOTATION = SPRING + "interceptor.TransactionAspectSupport.invokeWithinTransaction";

    private TransactionNesting() {}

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

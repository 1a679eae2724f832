package dev.cistern.report;

import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Finds the application's own code in a stack. */
final class CallSites {
    private static final List<String> PLUMBING = List.of(
            "java.",
            "jdk.",
            "sun.",
            "dev.cistern.internal.",
            "dev.cistern.CisternDataSource",
            "dev.cistern.jta.",
            "dev.cistern.hibernate.",
            "dev.cistern.mybatis.",
            "com.arjuna.",
            "com.atomikos.",
            "org.springframework.",
            "org.hibernate.",
            "org.apache.ibatis.",
            "org.mybatis.",
            "org.jooq.",
            "org.jdbi.");

    /** The pool's own frames would overflow the first batch, and each batch is a call into the JVM. */
    private static final StackWalker WALKER = StackWalker.getInstance(Set.of(), 12);

    private static final String NONE = "(no application code)";

    private CallSites() {}

    /** The code that made the pool call a listener. It runs too seldom to be compiled well, so it has no pipelines. */
    static String current() {
        return WALKER.walk(frames -> {
            boolean pastListener = false;
            for (Iterator<StackWalker.StackFrame> next = frames.iterator(); next.hasNext(); ) {
                StackWalker.StackFrame frame = next.next();
                if (isPlumbing(frame.getClassName())) {
                    pastListener = true;
                } else if (pastListener) {
                    return describe(frame.toStackTraceElement());
                }
            }
            return NONE;
        });
    }

    static String in(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> !isPlumbing(frame.getClassName()))
                .findFirst()
                .map(CallSites::describe)
                .orElse(NONE);
    }

    private static String describe(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName()
                + (frame.getLineNumber() > 0 ? "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")" : "");
    }

    private static boolean isPlumbing(String className) {
        for (String prefix : PLUMBING) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return false;
    }
}

package dev.cistern.report;

import java.util.List;
import java.util.stream.Stream;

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

    private CallSites() {}

    /** The code that made the pool call a listener. */
    static String current() {
        return StackWalker.getInstance()
                .walk(frames -> first(frames.dropWhile(frame -> !isPlumbing(frame.getClassName()))
                        .filter(frame -> !isPlumbing(frame.getClassName()))
                        .map(StackWalker.StackFrame::toStackTraceElement)));
    }

    static String in(List<StackTraceElement> stack) {
        return first(stack.stream().filter(frame -> !isPlumbing(frame.getClassName())));
    }

    private static String first(Stream<StackTraceElement> frames) {
        return frames.findFirst()
                .map(frame -> frame.getClassName() + "." + frame.getMethodName()
                        + (frame.getLineNumber() > 0
                                ? "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")"
                                : ""))
                .orElse("(no application code)");
    }

    private static boolean isPlumbing(String className) {
        return PLUMBING.stream().anyMatch(className::startsWith);
    }
}

package dev.cistern.internal.spi;

import java.util.Arrays;
import java.util.List;

/** Finds the application's own code in a stack. */
public final class ApplicationFrames {
    /** Frames that say little about which part of the application holds on. */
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
            "org.postgresql.",
            "org.mariadb.",
            "com.mysql.",
            "org.h2.",
            "org.sqlite.",
            "com.microsoft.sqlserver.",
            "oracle.",
            "org.springframework.",
            "org.hibernate.",
            "org.apache.ibatis.",
            "org.mybatis.",
            "org.jooq.",
            "org.jdbi.");

    private ApplicationFrames() {}

    /** The index of the innermost frame of the application's, or -1. */
    public static int first(StackTraceElement[] stack) {
        for (int i = 0; i < stack.length; i++) {
            if (!isPlumbing(stack[i].getClassName())) {
                return i;
            }
        }
        return -1;
    }

    /** The report asks this of many frames, too seldom for a stream pipeline to be compiled. */
    public static boolean isPlumbing(String className) {
        for (String prefix : PLUMBING) {
            if (className.startsWith(prefix)) {
                return true;
            }
        }
        return className.equals("dev.cistern.pool.Pool");
    }

    /** Whether the thread with this stack is waiting for a statement or a commit. */
    public static boolean isInDatabaseCall(StackTraceElement[] stack) {
        return Arrays.stream(stack)
                .anyMatch(frame -> frame.getClassName().startsWith("dev.cistern.internal.handle.")
                        && (frame.getMethodName().startsWith("execute")
                                || frame.getMethodName().equals("commit")));
    }

    public static String place(StackTraceElement frame) {
        return method(frame)
                + (frame.getLineNumber() > 0 ? "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")" : "");
    }

    public static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }
}

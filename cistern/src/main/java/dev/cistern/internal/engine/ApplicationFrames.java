package dev.cistern.internal.engine;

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
            "dev.cistern.pool.Pool.",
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
            if (PLUMBING.stream().noneMatch(method(stack[i])::startsWith)) {
                return i;
            }
        }
        return -1;
    }

    public static String place(StackTraceElement frame) {
        return method(frame) + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")";
    }

    static String method(StackTraceElement frame) {
        return frame.getClassName() + "." + frame.getMethodName();
    }
}

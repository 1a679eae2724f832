package dev.cistern.report;

import dev.cistern.internal.spi.ApplicationFrames;
import java.util.Iterator;
import java.util.List;
import java.util.Set;

/** Finds the application's own code in a stack. */
final class CallSites {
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
                if (ApplicationFrames.isPlumbing(frame.getClassName())) {
                    pastListener = true;
                } else if (pastListener) {
                    return ApplicationFrames.place(frame.toStackTraceElement());
                }
            }
            return NONE;
        });
    }

    static String in(List<StackTraceElement> stack) {
        return stack.stream()
                .filter(frame -> !ApplicationFrames.isPlumbing(frame.getClassName()))
                .findFirst()
                .map(ApplicationFrames::place)
                .orElse(NONE);
    }
}

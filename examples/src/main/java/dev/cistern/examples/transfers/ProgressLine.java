package dev.cistern.examples.transfers;

import java.io.PrintWriter;
import java.time.Duration;

/** A line that redraws itself on a terminal. In a log or a pipe it becomes a plain line each second. */
record ProgressLine(PrintWriter out, boolean terminal) {
    private static final String ERASE_LINE = "\r\033[K";

    Duration interval() {
        return Duration.ofMillis(terminal ? 100 : 1_000);
    }

    void show(String text) {
        out.print(terminal ? ERASE_LINE + text : text + System.lineSeparator());
        out.flush();
    }

    void clear() {
        if (terminal) {
            show("");
        }
    }
}

package dev.cistern.proofs;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** How far each thread got in each of its turns. */
final class Trace {
    private final List<Throwable> switches = new ArrayList<>();

    void clear() {
        switches.clear();
    }

    void noteSwitch() {
        switches.add(new Throwable(Thread.currentThread().getName()));
    }

    @Override
    public String toString() {
        return switches.stream().map(Trace::describe).collect(joining("\n"));
    }

    private static String describe(Throwable stop) {
        String place = Arrays.stream(stop.getStackTrace())
                .dropWhile(frame -> !frame.getClassName().startsWith("sun.nio.ch.lincheck."))
                .filter(frame -> frame.getClassName().startsWith("dev.cistern."))
                .limit(5)
                .map(frame -> frame.getMethodName() + "(" + frame.getFileName() + ":" + frame.getLineNumber() + ")")
                .collect(joining(" < "));
        return "  " + stop.getMessage() + " runs to " + (place.isEmpty() ? "its end, or waits for work" : place);
    }
}

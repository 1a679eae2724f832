package dev.cistern.internal.text;

import java.util.concurrent.TimeUnit;

/** The wording that messages share. Whatever users or drivers wrote is kept to one line of bounded length. */
public final class Text {
    private static final int LONGEST_NAME = 80;
    private static final int LONGEST_ERROR = 400;

    private Text() {}

    public static String duration(long nanos) {
        long millis = TimeUnit.NANOSECONDS.toMillis(Math.max(0, nanos));
        if (millis < 1000) {
            return millis + " ms";
        }
        if (millis < 120_000) {
            return millis / 1000 + "." + millis % 1000 / 100 + " s";
        }
        return millis < 7_200_000 ? millis / 60_000 + " min" : millis / 3_600_000 + " h";
    }

    public static String thread(Thread thread) {
        String name = thread.getName();
        return name.isEmpty() ? "thread #" + thread.getId() : "thread '" + oneLine(name, LONGEST_NAME) + "'";
    }

    /** The error's message, and that of its cause where the first does not repeat it. */
    public static String error(Throwable error) {
        String text = message(error);
        Throwable cause = error.getCause();
        if (cause != null && !text.contains(String.valueOf(cause.getMessage()))) {
            text += " (" + cause.getClass().getSimpleName() + ": " + message(cause) + ")";
        }
        return oneLine(text, LONGEST_ERROR);
    }

    /** Replaces line breaks and other control characters, so that the text cannot forge a log entry. */
    public static String oneLine(String text, int longest) {
        StringBuilder line = new StringBuilder();
        for (int i = 0; i < Math.min(text.length(), longest); i++) {
            char c = text.charAt(i);
            line.append(Character.isISOControl(c) || c == '\u2028' || c == '\u2029' ? ' ' : c);
        }
        return (text.length() > longest ? line.append("...") : line).toString();
    }

    private static String message(Throwable error) {
        String message = error.getMessage();
        return message != null ? message : error.getClass().getName();
    }
}

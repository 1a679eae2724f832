package dev.cistern.testkit;

import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;

/** Collects what pools log, at every level, until it is closed. */
public final class LogCapture extends Handler implements AutoCloseable {
    private static final Logger LOGGER = Logger.getLogger("dev.cistern");

    private final List<LogRecord> records = new CopyOnWriteArrayList<>();

    public LogCapture() {
        LOGGER.setLevel(Level.ALL);
        LOGGER.addHandler(this);
    }

    /** The messages that contain this text. */
    public List<String> messages(String containing) {
        return records.stream()
                .map(LogRecord::getMessage)
                .filter(message -> message.contains(containing))
                .toList();
    }

    /** Waits for a message that contains this text, and gives it. */
    public String await(String containing) {
        Await.until(
                "'" + containing + "' is logged", () -> !messages(containing).isEmpty());
        return messages(containing).get(0);
    }

    /** Every message with its stack trace. */
    public String everything() {
        StringWriter text = new StringWriter();
        for (LogRecord record : records) {
            text.append(record.getMessage()).append('\n');
            if (record.getThrown() != null) {
                record.getThrown().printStackTrace(new PrintWriter(text, true));
            }
        }
        return text.toString();
    }

    @Override
    public void publish(LogRecord record) {
        records.add(record);
    }

    @Override
    public void flush() {}

    @Override
    public void close() {
        LOGGER.removeHandler(this);
    }
}

package dev.cistern.internal.observe;

import dev.cistern.Execution;
import dev.cistern.StatementListener;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Events;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.text.Text;
import dev.cistern.pool.PoolListener;
import java.sql.SQLException;
import java.util.function.BiConsumer;

/** Logs slow and failed executions. A driver's message may quote data, so only the error's state and code are given. */
public final class QueryLog implements StatementListener {
    /** A listener that wants to hear what this logs. */
    public interface Reader extends PoolListener {
        void slowQuery(String message);

        void failedQuery(String message);
    }

    private final Events events;
    private final long threshold;
    private final boolean logsFailures;

    QueryLog(Events events, Settings settings) {
        long nanos = PoolTime.nanos(settings.require(JdbcSettings.SLOW_QUERY_THRESHOLD));
        this.events = events;
        this.threshold = nanos == 0 ? PoolTime.NEVER : nanos;
        this.logsFailures = settings.require(JdbcSettings.LOG_FAILED_QUERIES);
    }

    static boolean isWanted(Settings settings) {
        return !settings.require(JdbcSettings.SLOW_QUERY_THRESHOLD).isZero()
                || settings.require(JdbcSettings.LOG_FAILED_QUERIES);
    }

    @Override
    public void executed(Execution execution) {
        Throwable failure = execution.failure();
        if (failure != null && logsFailures) {
            String how = failure instanceof SQLException error
                    ? "state " + Text.oneLine(String.valueOf(error.getSQLState()), 10) + ", code "
                            + error.getErrorCode()
                    : failure.getClass().getName();
            report(execution, "failed (" + how + ") after ", Reader::failedQuery);
        } else if (execution.nanos() >= threshold) {
            report(execution, "took ", Reader::slowQuery);
        }
    }

    private void report(Execution execution, String what, BiConsumer<Reader, String> call) {
        String message = "SQL on connection #" + execution.connectionId() + " " + what
                + Text.duration(execution.nanos()) + ": " + Text.oneLine(execution.maskedSql(), Integer.MAX_VALUE);
        events.warn(message, null);
        events.tell(listener -> {
            if (listener instanceof Reader reader) {
                call.accept(reader, message);
            }
        });
    }
}

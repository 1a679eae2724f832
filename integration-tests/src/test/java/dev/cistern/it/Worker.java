package dev.cistern.it;

import java.sql.SQLException;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import javax.sql.DataSource;

/** A second thread of the application, which does one thing at a time while the test waits. Closing it ends the thread. */
final class Worker implements AutoCloseable {
    private final ExecutorService thread = Executors.newSingleThreadExecutor(task -> new Thread(task, "other-worker"));

    <T> T call(Callable<T> task) throws SQLException {
        try {
            return thread.submit(task).get(60, TimeUnit.SECONDS);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof SQLException failure) {
                throw failure;
            }
            throw new AssertionError(e.getCause());
        } catch (InterruptedException | TimeoutException e) {
            throw new AssertionError(e);
        }
    }

    /** Runs one text in a loan of its own, as {@code JdbcTemplate} does, and gives its first value if it has one. */
    String alone(DataSource pool, String sql) throws SQLException {
        return call(() -> Loans.alone(pool, sql));
    }

    @Override
    public void close() {
        thread.shutdown();
    }
}

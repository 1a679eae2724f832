package dev.cistern.internal.delegate;

import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The hooks of a plain, prepared or callable statement. */
public interface StatementDelegate extends Delegate<Statement> {
    /**
     * Starts an execution, and says whether {@link #end} must follow it.
     *
     * @param sql null for a batch, and for the text that the statement was prepared with
     */
    boolean beginExecution(@Nullable String sql, boolean asksKeys, boolean isBatch) throws SQLException;

    /** Passes on the answer of {@code execute}. */
    default boolean executed(boolean gaveResult) throws SQLException {
        return gaveResult;
    }

    /** Passes on the answer of {@code executeUpdate}. */
    default long executed(long count) {
        return count;
    }

    /** Passes on the answer of {@code executeQuery}. */
    default @Nullable ResultSet executed(@Nullable ResultSet rows) {
        return rows;
    }

    /** The statement that holds the out parameters of the last execution. */
    default Statement executedOn() throws SQLException {
        return target();
    }

    /** What takes the setters' calls in place of the target, or null if they go straight to the target. */
    default @Nullable StatementRecorder recorder() {
        return null;
    }
}

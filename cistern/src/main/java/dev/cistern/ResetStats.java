package dev.cistern;

import java.util.List;

/**
 * How often loans have left something in a session that the pool had to undo, and through which SQL.
 *
 * @param resets the loans after which a reset was due
 * @param replacements those of them whose connection was replaced, because it could not be reset
 * @param causes the SQL behind them, most frequent first
 */
public record ResetStats(long resets, long replacements, List<Cause> causes) {
    /** The counts of a pool that has not started. */
    public static final ResetStats EMPTY = new ResetStats(0, 0, List.of());

    /**
     * The resets that one text caused, as the first of its loan to change the session.
     *
     * @param sql the masked text, or a reason in parentheses, such as {@code (unwrap)}
     */
    public record Cause(String sql, long resets, long replacements) {}

    public ResetStats {
        causes = List.copyOf(causes);
    }
}

package dev.cistern;

import java.time.Duration;

/**
 * The executions of one SQL text since it entered the statistics.
 *
 * @param sql the text as {@link Execution#maskedSql} gives it
 * @param executions how many there were, failed ones included
 * @param failures how many threw
 * @param total the time that they took together
 * @param shortest the quickest one
 * @param longest the slowest one
 * @param sinceLast how long ago the last one ended
 */
public record SqlStats(
        String sql,
        long executions,
        long failures,
        Duration total,
        Duration shortest,
        Duration longest,
        Duration sinceLast) {}

package dev.cistern.pool;

import java.time.Duration;

/**
 * A borrower in the queue.
 *
 * @param borrower its thread, in words
 * @param waited how long it has been waiting
 */
public record WaiterReport(String borrower, Duration waited) {}

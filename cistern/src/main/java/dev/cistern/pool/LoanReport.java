package dev.cistern.pool;

import java.time.Duration;
import java.util.List;

/**
 * A loan that has gone on too long.
 *
 * @param id the resource's number in its pool
 * @param holder the thread that last used it, in words
 * @param held how long the loan had lasted, or had been idle where that is what counts
 * @param borrowedAt the borrower's stack at the time of borrowing; empty unless {@code traceBorrows} is on
 */
public record LoanReport(long id, String holder, Duration held, List<StackTraceElement> borrowedAt) {}

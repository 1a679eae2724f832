package dev.cistern.pool;

import java.time.Duration;
import java.util.List;

/**
 * A loan, as it was when it was looked at.
 *
 * @param id the resource's number in its pool
 * @param holder the thread that last used it, in words
 * @param held how long the loan had lasted, or had been idle where that is what counts
 * @param where what that thread was doing, in words; empty in reports of leaks and long loans
 * @param borrowedAt the borrower's stack at the time of borrowing; empty unless {@code traceBorrows} is on
 */
public record LoanReport(long id, String holder, Duration held, String where, List<StackTraceElement> borrowedAt) {}

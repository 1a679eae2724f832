package dev.cistern;

import dev.cistern.pool.FailureReason;

/** What every exception from {@link CisternDataSource#getConnection()} implements, unless it is a hook's own. */
public sealed interface BorrowFailure permits TransientBorrowException, PermanentBorrowException {
    /** Why the borrow failed. */
    FailureReason reason();
}

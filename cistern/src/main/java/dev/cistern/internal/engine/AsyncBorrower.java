package dev.cistern.internal.engine;

/**
 * Receives the outcome of an asynchronous borrow. Exactly one method is called, on the borrower's thread or on one of
 * the pool's async threads.
 */
public interface AsyncBorrower<T> {
    void lent(Slot<T> slot);

    void refused(Refusal refusal);
}

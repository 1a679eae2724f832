package dev.cistern.internal.engine;

/** Gets the outcome of an asynchronous borrow: one of the two calls, once, on the borrower's thread or one kept for this. */
public interface AsyncBorrower<T> {
    void lent(Slot<T> slot);

    void refused(Refusal refusal);
}

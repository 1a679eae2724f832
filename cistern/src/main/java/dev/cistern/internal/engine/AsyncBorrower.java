package dev.cistern.internal.engine;

/** Gets the outcome of an asynchronous borrow: one of the two calls, once, on a thread that is there for the purpose. */
public interface AsyncBorrower<T> {
    void lent(Slot<T> slot);

    void refused(Refusal refusal);
}

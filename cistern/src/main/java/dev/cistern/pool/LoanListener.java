package dev.cistern.pool;

/**
 * A listener that also hears of every loan. These two calls are made on the borrower's own thread, so they should be
 * quick. While one is attached, each loan also pays for two clock reads. An exception from either is logged.
 */
public interface LoanListener extends PoolListener {
    /**
     * A loan has begun. The three times add up to the borrower's wait, and are all zero if a resource was at hand.
     *
     * @param id the resource's number in its pool
     * @param queueNanos time spent behind other borrowers
     * @param openNanos time spent waiting for a resource to be opened
     * @param checkNanos time spent waiting for a resource to be checked
     */
    default void borrowed(long id, long queueNanos, long openNanos, long checkNanos) {}

    /** A loan has ended in the ordinary way. One that ends with its resource being closed is seen as {@link #closed}. */
    default void returned(long id, long heldNanos) {}
}

package dev.cistern.pool;

/**
 * How to open, check and close what a {@link Pool} holds. The methods run on the pool's own threads, several at once,
 * and may block or hang without delaying a borrower past its timeout.
 *
 * @param <T> the resource
 */
public interface Lifecycle<T> {
    /** Opens a resource. After a failure the pool backs off and tries again. */
    T open() throws Exception;

    /** Opens a resource for {@link Pool#acquireFor}. A pool that has no use for {@link #open()} needs a minSize of 0. */
    default T open(Object key) throws Exception {
        throw new UnsupportedOperationException("Borrowing by key needs a Lifecycle that implements open(key)");
    }

    /** Whether a resource that has been idle still works. Throwing counts as false. */
    boolean check(T resource) throws Exception;

    /** Closes a resource. Called once for each. */
    void close(T resource) throws Exception;

    /** Frees a thread that is stuck in {@link #check} or {@link #close}, if there is a way. */
    default void abort(T resource) throws Exception {}
}

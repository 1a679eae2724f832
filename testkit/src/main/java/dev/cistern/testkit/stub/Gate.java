package dev.cistern.testkit.stub;

import dev.cistern.testkit.Await;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Holds calls as a hung driver would: interrupts, timeouts and {@code abort} do not free them. */
public final class Gate extends Fault {
    private final CompletableFuture<@Nullable Void> released;

    Gate(CompletableFuture<@Nullable Void> released) {
        super(released::join); // join ignores interrupts and keeps the flag.
        this.released = released;
    }

    @Override
    public synchronized Gate times(int calls) {
        super.times(calls);
        return this;
    }

    @Override
    public Gate once() {
        return times(1);
    }

    /** The number of calls that have ever been held here. */
    public int arrivals() {
        return hits();
    }

    public void awaitArrivals(int atLeast) {
        Await.until(atLeast + " calls arrive at the gate", () -> arrivals() >= atLeast);
    }

    /** Holds no further calls. Those already held stay until {@link #release}. */
    public void letNewOnesPass() {
        super.remove();
    }

    /** Lets the held calls carry on, and holds no further ones. */
    public void release() {
        letNewOnesPass();
        released.complete(null);
    }

    /** The same as {@link #release}. */
    @Override
    public synchronized void remove() {
        release();
    }
}

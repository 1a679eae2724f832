package dev.cistern.internal.server;

import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A borrow's future, or one chained to it. Giving up on any of them gives up the borrow: a chained function that has
 * timed out is never called, so nobody would close its connection.
 */
public final class BorrowFuture<V> extends CompletableFuture<V> {
    private final CompletableFuture<?> first;
    private final Runnable stopWaiting;

    /** @param stopWaiting must do nothing if the borrow has already ended */
    public BorrowFuture(Runnable stopWaiting) {
        this(null, stopWaiting);
    }

    private BorrowFuture(@Nullable CompletableFuture<?> first, Runnable stopWaiting) {
        this.first = first == null ? this : first;
        this.stopWaiting = stopWaiting;
    }

    @Override
    public <U> CompletableFuture<U> newIncompleteFuture() {
        return new BorrowFuture<>(first, stopWaiting);
    }

    @Override
    public boolean complete(V value) {
        return gaveUp(super.complete(value));
    }

    @Override
    public boolean completeExceptionally(Throwable failure) {
        return gaveUp(super.completeExceptionally(failure));
    }

    @Override
    public boolean cancel(boolean interrupt) {
        return gaveUp(super.cancel(interrupt));
    }

    private boolean gaveUp(boolean completedNow) {
        if (!first.isDone()) {
            first.cancel(false);
        }
        stopWaiting.run();
        return completedNow;
    }
}

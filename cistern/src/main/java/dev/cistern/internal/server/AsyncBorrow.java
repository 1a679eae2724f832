package dev.cistern.internal.server;

import dev.cistern.internal.engine.AsyncBorrower;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import dev.cistern.internal.handle.ConnectionHandle;
import dev.cistern.internal.session.Errors;
import dev.cistern.internal.session.Session;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;

/** One call of {@code getConnectionAsync} that has had to queue, or that has a hook to pass. */
final class AsyncBorrow implements AsyncBorrower<Session> {
    private final ServerPool pool;
    private final HookTries tries;
    private volatile Runnable leaveQueue = () -> {};
    private final CompletableFuture<Connection> future = new BorrowFuture<>(() -> leaveQueue.run());

    private AsyncBorrow(ServerPool pool) {
        this.pool = pool;
        this.tries = new HookTries(pool.engine, Engine.DEFAULT_TIMEOUT);
    }

    static CompletableFuture<Connection> start(ServerPool pool) {
        AsyncBorrow borrow = new AsyncBorrow(pool);
        borrow.queue(Engine.DEFAULT_TIMEOUT);
        return borrow.future;
    }

    @Override
    public void lent(Slot<Session> slot) {
        ConnectionHandle handle;
        try {
            handle = ConnectionHandle.lend(slot);
        } catch (Error e) {
            slot.hitByError = true;
            future.completeExceptionally(e);
            return;
        }
        try {
            if (pool.context.hook != null && !future.isDone() && !handle.passes(pool.context.hook)) {
                queue(tries.timeLeftAfterRefusal());
            } else if (!future.complete(handle)) {
                handle.closeUnused();
            }
        } catch (SQLException | RuntimeException | Error e) {
            future.completeExceptionally(e);
        }
    }

    @Override
    public void refused(Refusal refusal) {
        future.completeExceptionally(Errors.borrowFailed(refusal));
    }

    private void queue(long timeout) {
        leaveQueue = pool.engine.acquireAsync(null, timeout, this);
        if (future.isDone()) {
            leaveQueue.run();
        }
    }
}

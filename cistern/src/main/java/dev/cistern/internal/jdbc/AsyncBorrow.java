package dev.cistern.internal.jdbc;

import dev.cistern.internal.engine.AsyncBorrower;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.engine.Refusal;
import dev.cistern.internal.engine.Slot;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One call of {@code getConnectionAsync} that has had to queue, or that has a hook to pass. */
final class AsyncBorrow implements AsyncBorrower<Session> {
    private final CompletableFuture<Connection> future = new CompletableFuture<>();
    private final JdbcPool pool;
    private final HookTries tries;

    private AsyncBorrow(JdbcPool pool) {
        this.pool = pool;
        this.tries = new HookTries(pool.engine, Engine.DEFAULT_TIMEOUT);
    }

    /** Takes the slot that was at hand, if any. */
    static CompletableFuture<Connection> start(JdbcPool pool, @Nullable Slot<Session> atHand) {
        AsyncBorrow borrow = new AsyncBorrow(pool);
        if (atHand != null) {
            borrow.lent(atHand);
        } else {
            borrow.queue(Engine.DEFAULT_TIMEOUT);
        }
        return borrow.future;
    }

    @Override
    public void lent(Slot<Session> slot) {
        ConnectionHandle handle = ConnectionHandle.lend(slot);
        try {
            if (pool.hook != null && !future.isDone() && !handle.passes(pool.hook)) {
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
        Runnable leaveQueue = pool.engine.acquireAsync(null, timeout, this);
        var unused = future.whenComplete((connection, failure) -> leaveQueue.run());
    }
}

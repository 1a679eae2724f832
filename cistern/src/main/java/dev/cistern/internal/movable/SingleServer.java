package dev.cistern.internal.movable;

import dev.cistern.Credentials;
import dev.cistern.internal.engine.Engine;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.server.ServerPool;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Gives movable handles the connections of one server's pool. */
public record SingleServer(ServerPool pool) implements Lender {
    @Override
    public BorrowedSession lend(@Nullable Credentials user, boolean readOnly, long timeout) throws SQLException {
        return pool.lendWhile(user, timeout, Engine.STAYS);
    }

    @Override
    public @Nullable Credentials keyOf(@Nullable String username, @Nullable String password) throws SQLException {
        return pool.context().keyOf(username, password);
    }

    @Override
    public void requireOpen() throws SQLException {
        pool.context().requireOpen();
    }
}

package dev.cistern.internal.server;

import dev.cistern.PinReason;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** Where a data source gets its handles: ordinary ones from a server's pool, or movable ones. */
public interface Lending {
    /** Borrows as the pool's own user. */
    Connection borrow(long timeout) throws SQLException;

    Connection borrow(@Nullable String username, @Nullable String password) throws SQLException;

    CompletableFuture<Connection> borrowAsync() throws SQLException;

    /** False if the connection is not on loan from here. */
    boolean evict(Connection connection) throws SQLException;

    default Map<PinReason, Long> pins() {
        return Map.of();
    }
}

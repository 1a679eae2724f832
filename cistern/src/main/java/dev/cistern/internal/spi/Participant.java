package dev.cistern.internal.spi;

import dev.cistern.Credentials;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A connection handle that is about to work in a global transaction. */
public interface Participant {
    /** Null for the pool's own. */
    @Nullable
    Credentials user();

    /** Hands over a connection with the handle's settings, for the transaction to own. */
    Enlistment surrender() throws SQLException;
}

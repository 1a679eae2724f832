package dev.cistern.internal.spi;

import dev.cistern.Credentials;
import java.sql.SQLException;
import javax.sql.XAConnection;
import org.jspecify.annotations.Nullable;

/** A data source, as a transaction manager's adapter sees it. The data source unwraps to this. */
public interface CoordinatedPool {
    /** Has the pool's handles take part in a transaction manager's transactions. Allowed once, before the start. */
    void coordinate(Coordinator coordinator);

    /**
     * Opens a connection outside the pool's queue and cap, whether or not the pool is running. The caller closes it.
     *
     * @param user null for the pool's credentials as they are now
     */
    XAConnection openForRecovery(@Nullable Credentials user) throws SQLException;
}

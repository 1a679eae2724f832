package dev.cistern.internal.dialect;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** What a dialect has noted of a connection as it arrived, before the pool's own set-up. */
public interface ResetPlan {
    /** Notes what the connection looks like now that it has been set up. Null if its session cannot be reset. */
    @Nullable
    Reset afterSetUp(@Nullable String initSql) throws SQLException;
}

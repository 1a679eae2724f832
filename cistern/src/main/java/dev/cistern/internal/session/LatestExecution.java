package dev.cistern.internal.session;

import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * What a session is executing, or executed last. Other threads read it without ordering, and may see it late.
 *
 * <p>These fields are not the session's own because of G1, the default collector. It follows each store of a reference
 * into an old object with a memory fence, which would be a fifth of the pool's cost for a query. A session soon is old, so it
 * stores into this object, and replaces it often enough for it to be young.
 */
final class LatestExecution {
    private static final int USES = 128;

    /** Null once the execution has ended. */
    @Nullable
    Statement running;

    @Nullable
    String sql;

    /** The stamp of the loan in which it ran. */
    long stamp;

    private int uses;

    /** Counts a use, and says whether it is time for a new object. */
    boolean isWornOut() {
        return ++uses > USES;
    }
}

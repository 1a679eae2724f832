package dev.cistern.internal.jdbc;

import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/**
 * Holds the statement that a session is executing, so that another thread can cancel it.
 *
 * <p>It is an object of its own, replaced now and then, so that it stays in the young generation. Storing a new statement
 * in an old object costs a memory fence under G1, which is a tenth of the pool's part in a query.
 */
final class Execution {
    private static final int USES = 1024;

    @Nullable
    Statement statement;

    private int uses;

    boolean isWornOut() {
        return ++uses > USES;
    }
}

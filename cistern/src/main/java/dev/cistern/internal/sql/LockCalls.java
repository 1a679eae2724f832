package dev.cistern.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * What a SQL text does with locks that outlive the transaction.
 *
 * @param taken the number of calls that take a named or advisory lock
 * @param released the number of calls that release one, or {@link #ALL}
 * @param locksTables whether it locks tables, as MySQL's {@code LOCK TABLES} does
 * @param unlocksTables whether it ends that
 * @param answers whether it is a query of just one such call, so that its first column says if the call succeeded
 * @param name on MySQL and MariaDB, the lock, if there is one call and it gives the name as a literal
 */
public record LockCalls(
        int taken,
        int released,
        boolean locksTables,
        boolean unlocksTables,
        boolean answers,
        @Nullable String name) {
    public static final int ALL = 1 << 20;
    public static final LockCalls NONE = new LockCalls(0, 0, false, false, false, null);

    public boolean isNone() {
        return !takesAny() && released == 0 && !unlocksTables;
    }

    public boolean takesAny() {
        return taken > 0 || locksTables;
    }
}

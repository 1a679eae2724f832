package dev.cistern.internal.hosts;

import dev.cistern.BorrowFailure;
import dev.cistern.HostStatus.Role;
import dev.cistern.pool.FailureReason;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/**
 * What came of asking a host for its role.
 *
 * @param position how far its replication log has come, if that was asked and it could say
 * @param failure why the role is unknown, free of secrets; null if the host has only been silent
 */
record RoleAnswer(
        Role role,
        long askedAt,
        @Nullable Long position,
        @Nullable SQLException failure) {
    static final RoleAnswer NONE = new RoleAnswer(Role.UNKNOWN, Long.MIN_VALUE, null, null);

    /** Why the role is unknown. Ask only if it is. */
    FailureReason reason() {
        if (failure == null) {
            return FailureReason.CONNECT_HUNG;
        }
        return failure instanceof BorrowFailure refusal ? refusal.reason() : FailureReason.UNREACHABLE;
    }

    /** The driver's own error, where there is one. */
    @Nullable
    Throwable cause() {
        return failure instanceof BorrowFailure && failure.getCause() != null ? failure.getCause() : failure;
    }
}

package dev.cistern.internal.handle;

import java.sql.ResultSet;
import java.sql.SQLException;

/** The result of a query such as {@code SELECT GET_LOCK(?, 0)}, which tells the pool too whether the call succeeded. */
final class LockAnswer extends ResultSetHandle {
    private boolean read;

    LockAnswer(ConnectionHandle loan, StatementHandle statement, ResultSet target) {
        super(loan, statement, target);
    }

    @Override
    public boolean next() throws SQLException {
        boolean more = super.next();
        if (more && !read) {
            Object answer = getObject(1);
            // Only null and zero mean failure. An expression around the lock function may give any other value, which
            // is taken as success.
            loan.session.sql.locks.answered(
                    answer != null && !(answer instanceof Number number && number.intValue() == 0));
        }
        read = true;
        return more;
    }
}

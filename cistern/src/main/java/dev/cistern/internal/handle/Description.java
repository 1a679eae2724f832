package dev.cistern.internal.handle;

import java.sql.SQLException;
import java.sql.Wrapper;

/**
 * Metadata of columns or parameters. A driver may answer it with a query, which must not reach another borrower's
 * session. Counts, names and labels need none, and stay readable after the loan.
 */
public abstract class Description<D extends Wrapper> implements Wrapper {
    final D target;

    final Loan loan;

    Description(Loan loan, D target) {
        this.loan = loan;
        this.target = target;
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        if (type.isInstance(this)) {
            return type.cast(this);
        }
        T raw = live().unwrap(type);
        loan.ready();
        loan.unwrapped();
        return raw;
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || target.isWrapperFor(type);
    }

    final D live() throws SQLException {
        if (!loan.isOn()) {
            throw new SQLException(
                    "This metadata was read from a connection that has since gone back to the pool", "55000");
        }
        return target;
    }
}

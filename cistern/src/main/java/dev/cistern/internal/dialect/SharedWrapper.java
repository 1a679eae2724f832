package dev.cistern.internal.dialect;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.Delegate;
import java.sql.SQLException;
import java.sql.Wrapper;

/** The base of a {@link SharedConnection}, its statements and its metadata, each of which wraps the driver's own object. */
public abstract class SharedWrapper<W extends Wrapper> implements Delegate<W>, Wrapper {
    final W target;

    SharedWrapper(W target) {
        this.target = target;
    }

    /** Precedes any call, other than an execution, with which the driver may begin a transaction. */
    abstract void beforeWork() throws SQLException;

    @Override
    public final W target() {
        return target;
    }

    @Override
    public final boolean begin(Call call) throws SQLException {
        if (call != Call.LOCAL && call != Call.HIDDEN_SETTING) {
            beforeWork();
        }
        return false;
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(target) ? type.cast(target) : target.unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(target) || target.isWrapperFor(type);
    }
}

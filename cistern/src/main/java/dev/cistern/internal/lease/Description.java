package dev.cistern.internal.lease;

import dev.cistern.internal.jdbc.Physical;
import java.sql.SQLException;
import java.sql.Wrapper;
import org.jspecify.annotations.Nullable;

/** Metadata of columns or parameters. A driver may answer it with a query, which must not reach another's session. */
public abstract class Description<D extends Wrapper> implements Wrapper {
    final D target;

    private final @Nullable Physical madeOn;

    Description(D target, @Nullable Physical madeOn) {
        this.target = target;
        this.madeOn = madeOn;
    }

    @Override
    public final <T> T unwrap(Class<T> type) throws SQLException {
        return type.isInstance(this) ? type.cast(this) : live().unwrap(type);
    }

    @Override
    public final boolean isWrapperFor(Class<?> type) throws SQLException {
        return type.isInstance(this) || target.isWrapperFor(type);
    }

    final D live() throws SQLException {
        if (madeOn == null || !madeOn.isOn()) {
            throw MovableStatement.gone("This metadata was read from");
        }
        return target;
    }
}

package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.DelegatingCallableStatement;
import org.jspecify.annotations.Nullable;

/** A movable handle's callable statement. Any of its out parameters may be a cursor. */
public final class MovableCallableStatement extends MovablePreparedStatement implements DelegatingCallableStatement {
    MovableCallableStatement(MovableConnection connection, StatementReplay replay) {
        super(connection, replay);
    }

    @Override
    public <V> @Nullable V result(@Nullable V answer) {
        return MovableResultSet.wrapIfCursor(connection, answer);
    }
}

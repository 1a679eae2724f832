package dev.cistern.internal.session;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** A piece of work with the driver, to be run inside a guard or under a timeout. */
@FunctionalInterface
public interface SqlCall<R extends @Nullable Object> {
    R run() throws SQLException;
}

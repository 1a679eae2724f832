package dev.cistern.internal.session;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Some calls to a driver. */
@FunctionalInterface
public interface SqlCall<R extends @Nullable Object> {
    R run() throws SQLException;
}

package dev.cistern.internal.jdbc;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Some calls to a driver. */
@FunctionalInterface
interface SqlCall<R extends @Nullable Object> {
    R run() throws SQLException;
}

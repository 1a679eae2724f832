package dev.cistern.internal.lease;

import java.sql.SQLException;
import java.sql.Statement;

/** A call on a statement, kept so that it can be made again on another connection's. */
@FunctionalInterface
interface Step {
    void on(Statement statement) throws SQLException;
}

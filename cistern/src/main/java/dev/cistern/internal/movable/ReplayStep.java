package dev.cistern.internal.movable;

import java.sql.SQLException;
import java.sql.Statement;

/** A call on a statement, kept so that it can be made again on another connection's. */
@FunctionalInterface
interface ReplayStep {
    void on(Statement statement) throws SQLException;
}

package dev.cistern.internal.delegate;

import java.sql.SQLException;
import java.sql.Statement;

/** A call on a statement, kept so that it can be made again on a statement of another connection. */
@FunctionalInterface
public interface ReplayStep {
    void on(Statement statement) throws SQLException;
}

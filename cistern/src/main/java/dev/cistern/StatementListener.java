package dev.cistern;

import dev.cistern.pool.PoolListener;
import java.sql.SQLException;
import java.sql.Statement;

/**
 * A listener that also sees, and may change or refuse, the SQL of every statement made after it was added. These calls
 * are made on the borrower's own thread. Listeners are asked in the order in which they were added.
 */
public interface StatementListener extends PoolListener {
    /**
     * Gives the SQL to send in place of this. Called once for a text: when it is prepared, executed or added to a batch.
     *
     * @throws SQLException to refuse it; the borrower gets this exception
     */
    default String intercept(String sql) throws SQLException {
        return sql;
    }

    /** A statement is about to be given to the borrower, and may be configured. An exception fails its creation. */
    default void created(Statement statement) throws SQLException {}

    /** A statement, a batch, a commit or a rollback has ended. An exception from this is logged. */
    default void executed(Execution execution) {}
}

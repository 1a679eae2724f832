package dev.cistern;

import dev.cistern.pool.CheckOccasion;
import java.sql.Connection;
import java.sql.SQLException;

/** Checks a connection in place of {@code isValid}. Runs on the pool's threads, within {@code validationTimeout}. */
@FunctionalInterface
public interface ConnectionValidator {
    /**
     * Whether the connection works. Throwing counts as false.
     *
     * @param connection the driver's own, under auto-commit, which must be left as it was found
     */
    boolean isValid(Connection connection, CheckOccasion occasion) throws SQLException;
}

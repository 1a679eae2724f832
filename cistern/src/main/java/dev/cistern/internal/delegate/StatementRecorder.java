package dev.cistern.internal.delegate;

import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Takes the calls of a statement's setters as steps, which can be run on any statement. */
public interface StatementRecorder {
    /** Gives the value that a step should hold for an argument that the borrower could change after the call. */
    <T> @Nullable T keep(@Nullable T value);

    void parameter(int index, ReplayStep step) throws SQLException;

    /** The key is a parameter's name, or a list of the index or the name of an out parameter that is being registered. */
    void parameter(Object key, ReplayStep step) throws SQLException;

    /**
     * Takes an option such as the fetch size.
     *
     * @param suspect whether the driver is likely to refuse the value, and so should see it now
     */
    void option(String name, boolean suspect, ReplayStep step) throws SQLException;
}

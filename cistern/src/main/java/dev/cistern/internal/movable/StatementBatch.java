package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.ReplayStep;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The rows that a borrower has added to a statement's batch. The driver gets the first ones as they come, so that it can
 * refuse a bad one. It gets the rest at the execution, and each is dropped here as it goes, so no large batch is in memory twice.
 */
final class StatementBatch {
    static final int MOST_SENT_EARLY = 1000;

    /** Each row is a SQL text, or an array of the steps that set its parameters. */
    private final List<@Nullable Object> rows = new ArrayList<>();

    /** The physical statement that has the first {@link #sent} rows. */
    private @Nullable Statement holder;

    private int sent;

    /** Whether {@link #holder} has a row that could not be copied. It then has the whole batch, and none is kept here. */
    private boolean irreplaceable;

    /** Whether the next row should go to this physical statement at once. */
    boolean keepsUpWith(Statement physical) {
        return irreplaceable ? holder == physical : sentTo(physical) == rows.size() && rows.size() < MOST_SENT_EARLY;
    }

    /** @param takenBy the physical statement that has just been given the row, if any */
    void add(Object row, @Nullable Statement takenBy) {
        if (irreplaceable) {
            return;
        }
        rows.add(row);
        if (takenBy != null) {
            holder = takenBy;
            sent = rows.size();
        }
    }

    /** Takes note of a row that only this physical statement has. It must have all the earlier rows too. */
    void leaveTo(Statement physical) {
        if (!irreplaceable) {
            rows.clear();
            sent = 0;
            holder = physical;
            irreplaceable = true;
        }
    }

    /** Has every row sent again. */
    void clearedInDriver() {
        sent = 0;
    }

    boolean isLeftTo(@Nullable Statement physical) {
        return irreplaceable && holder == physical;
    }

    void requireWholeOn(Statement physical) throws SQLException {
        if (irreplaceable && holder != physical) {
            throw StatementBinding.gone("A stream or a driver's object in this batch was given to");
        }
    }

    /** The SQL texts among the rows. */
    Iterable<String> texts() {
        return () -> rows.stream()
                .filter(String.class::isInstance)
                .map(String.class::cast)
                .iterator();
    }

    /**
     * Gives the physical statement the rows that it lacks, and says whether there were any. A row that the driver refuses
     * is dropped, as if the borrower's own call had been refused.
     *
     * @param forGood whether the batch is about to be executed and cleared, so that no row is needed again
     */
    boolean sendTo(Statement physical, boolean forGood) throws SQLException {
        if (irreplaceable) {
            return false;
        }
        sent = sentTo(physical);
        holder = physical;
        boolean lacksRows = sent < rows.size();
        for (; sent < rows.size(); sent++) {
            try {
                send(forGood ? rows.set(sent, null) : rows.get(sent), physical);
            } catch (SQLException e) {
                if (!physical.isClosed()) {
                    rows.remove(sent);
                }
                throw e;
            }
        }
        return lacksRows;
    }

    private int sentTo(Statement physical) {
        return holder == physical ? sent : 0;
    }

    private static void send(@Nullable Object row, Statement physical) throws SQLException {
        if (row instanceof ReplayStep[] parameters) {
            PreparedStatement prepared = (PreparedStatement) physical;
            prepared.clearParameters();
            for (ReplayStep parameter : parameters) {
                if (parameter != null) {
                    parameter.on(prepared);
                }
            }
            prepared.addBatch();
        } else {
            physical.addBatch((String) row);
        }
    }
}

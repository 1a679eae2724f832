package dev.cistern;

import java.sql.SQLException;

/** Has the last word on what an error means for its connection. Runs on the borrower's thread. */
@FunctionalInterface
public interface ErrorClassifier {
    /**
     * Judges an error.
     *
     * @param suggested the pool's own verdict; return it to agree
     */
    ErrorVerdict classify(SQLException error, ErrorVerdict suggested);
}

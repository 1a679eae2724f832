package dev.cistern.it.session;

import java.sql.SQLException;

/** One thing that a borrower can do, under the text that a failure prints for it. */
record Call(String text, Action action) {
    static final String DONE = "done";

    interface Action {
        /** Gives what the borrower can see of the outcome, in a form whose text is the same on any connection. */
        Object run(Borrower borrower) throws SQLException;
    }

    /** Only an error's state is compared, since its message may name the session. */
    String outcome(Borrower borrower) {
        try {
            return String.valueOf(action.run(borrower));
        } catch (SQLException e) {
            return "SQLState " + e.getSQLState();
        } catch (RuntimeException e) {
            return e.getClass().getName();
        }
    }
}

package dev.cistern.report;

/** What a recording can show. A report lists its findings in this order. */
public enum Verdict {
    /** Attempts to connect fail or are slow, or checks of idle connections are. */
    CONNECTS_SLOW_OR_FAILING("Connects are slow or failing"),
    /** Connections are borrowed and not returned. */
    LEAK("Connections leak"),
    /** A thread borrows while it already holds a connection. */
    NESTED_BORROWS("Threads borrow a second connection while they hold one"),
    /** Borrowers queue because threads that were given a connection are not being run. */
    SHORT_OF_CPU("The application is short of CPU"),
    /** The time goes to SQL, and more connections would not help. */
    DATABASE_SLOW("The database is slow"),
    /** Connections are on loan but run no SQL. */
    HELD_IDLE("Application code holds connections idle"),
    /** Borrowers queue, and nothing else explains it. */
    POOL_TOO_SMALL("The pool is too small"),
    /** None of the above. */
    HEALTHY("The pool is healthy"),
    /** There is nothing to judge. */
    UNUSED("No loan has ended yet");

    private final String headline;

    Verdict(String headline) {
        this.headline = headline;
    }

    String headline() {
        return headline;
    }
}

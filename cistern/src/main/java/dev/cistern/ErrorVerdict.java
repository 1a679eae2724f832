package dev.cistern;

/** What an error means for the connection that raised it. The borrower gets the error itself in every case. */
public enum ErrorVerdict {
    /** The connection is fine. */
    ORDINARY,
    /** The borrower keeps the connection, and it is checked when returned. */
    DOUBTFUL,
    /** The server may have turned read-only. If it confirms that, every older connection is replaced. */
    READ_ONLY,
    /** The connection is closed at once, and all others are checked before their next loan. */
    FATAL
}

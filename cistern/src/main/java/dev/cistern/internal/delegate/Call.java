package dev.cistern.internal.delegate;

/** The kinds of call that a {@link Delegate} is told of. */
public enum Call {
    /** A call with which the driver begins no transaction. */
    LOCAL,
    /** A call that the driver may take to the server: a savepoint, binding or reading a LOB, or a question to metadata. */
    WORK,
    /** A question to the database's metadata that is answered with rows. */
    QUERY,
    /** A request for the metadata of a statement's columns or parameters. */
    DESCRIBE,
    /** A change to a row of a result, or to a LOB. */
    WRITE,
    /** A change to the session that JDBC cannot read back: a sharding key or a request boundary. */
    HIDDEN_SETTING,
    /** The execution of a statement, which starts with {@link StatementDelegate#beginExecution}. */
    EXECUTE
}

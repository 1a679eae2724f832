package dev.cistern.internal.sql;

/** What a piece of code may do that outlasts its statement. */
public enum Trait {
    CHANGES_SESSION,
    TAKES_LOCK,
    RELEASES_LOCK,
    DRAWS_KEY,
    /** May make a name stand for another table, if only until the transaction ends. */
    REDIRECTS_NAMES,
    /** May change the columns of a query that some connection has prepared. */
    OUTDATES_PLANS,
    /** Drops a table, a view or the like. Only with {@link #CREATES_OBJECT} can that give a query other columns. */
    DROPS_OBJECT,
    /** Creates such an object, other than a partition. */
    CREATES_OBJECT,
    /** Writes a table, which may have triggers that the catalog does not list. */
    WRITES,
    /** Takes a lock until the transaction ends, or does something that only a commit makes known. */
    AWAITS_COMMIT,
    /** Runs code that cannot be judged. */
    UNREADABLE,
    /** May set off code that the account is not allowed to see, though the text names no routine. */
    HIDDEN
}

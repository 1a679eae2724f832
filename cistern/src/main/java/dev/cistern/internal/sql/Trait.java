package dev.cistern.internal.sql;

/** What a piece of code may do that outlasts its transaction. */
public enum Trait {
    CHANGES_SESSION,
    TAKES_LOCK,
    RELEASES_LOCK,
    DRAWS_KEY,
    /** Runs code that cannot be judged. */
    UNREADABLE,
    /** May set off code that the account is not allowed to see, though the text names no routine. */
    HIDDEN
}

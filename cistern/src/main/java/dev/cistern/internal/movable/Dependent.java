package dev.cistern.internal.movable;

/** Something of a movable handle's that lives on one physical connection. */
public abstract class Dependent {
    /** Its neighbours in one of the rings of {@link Dependents}, or itself while it is in neither. */
    Dependent previous = this;

    Dependent next = this;

    Dependent() {}

    /** Whether giving the connection back would lose something that the borrower can still ask for. */
    abstract boolean needsConnection();

    /** Lets go of the connection, which is about to be given back. */
    abstract void detach();
}

package dev.cistern.internal.lease;

/** Something of a movable handle's that lives on one physical connection. */
interface Dependent {
    /** Whether giving the connection back would lose something that the borrower can still ask for. */
    boolean needsConnection();

    /** Lets go of the connection, which is about to be given back. */
    void detach();
}

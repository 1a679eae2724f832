package dev.cistern.internal.movable;

/** A statement or a result of a movable handle. What stands behind it lives on one physical connection. */
public abstract class MovableChild {
    /** Its neighbours in one of the rings of {@link MovableChildren}, or itself while it is in neither. */
    MovableChild previous = this;

    MovableChild next = this;

    MovableChild() {}

    /** Whether giving the connection back would lose something that the borrower can still ask for. */
    abstract boolean needsConnection();

    /** Lets go of the connection, which is about to be given back. */
    abstract void detach();
}

package dev.cistern.internal.dialect;

/**
 * Tells, with no round trip, whether a borrower who has the driver's own connection has sent anything through it. The
 * handle announces its own calls, and any other command ends the watch. So does any doubt.
 */
public interface CommandWatch {
    void start();

    void stop();

    /** Whether the watch is on, and every command since its start was sent during one of the handle's own calls. */
    boolean sawOnlyOwnCalls();

    /** Must be followed by {@link #endOwnCall} on the same thread. */
    void beginOwnCall();

    /** Does nothing unless this thread has begun a call. */
    void endOwnCall();
}

package dev.cistern;

/** What {@link CisternDataSource#start} does about the first connection. */
public enum StartCheck {
    /** Waits for one attempt, and throws if it fails. */
    FAIL,
    /** Returns at once. Failures are logged and retried in the background. */
    CONTINUE
}

package dev.cistern.internal.dialect;

import java.sql.SQLException;

/** Takes one connection's server session back to how it was after its set-up, init SQL included. */
public interface Reset {
    /** Runs under auto-commit, with nothing open. False means that the session cannot be made as it was. */
    boolean run() throws SQLException;

    /** Whether it also restores isolation, catalog, schema and client info, behind the driver's back. */
    boolean coversServerSettings();
}

package dev.cistern.internal.dialect;

import java.sql.SQLException;

/** The note that a server adds to its answer when a statement has changed the session. */
public interface SessionTracking {
    /** Whether the latest answer carried such a note. */
    boolean sawChange() throws SQLException;

    /** Forgets the latest answer's note, which may be about a setting that the driver itself has sent. */
    void clear() throws SQLException;

    /** Asks for the note that the server may have held back at an error. */
    void fetchNote() throws SQLException;
}

package dev.cistern.internal.jdbc;

import dev.cistern.ConnectionHook;
import dev.cistern.pool.CloseCause;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import org.jspecify.annotations.Nullable;

/** Ends a loan that has a hook to run, something to clean up, or a waiter to serve. */
final class SlowReturn {
    private SlowReturn() {}

    /** Never throws: whatever goes wrong costs the connection, and nothing else. */
    static void run(ConnectionHandle handle, @Nullable ConnectionHook hook) {
        Object token = handle.token;
        handle.token = null;
        if (token == null) {
            return;
        }
        // A pending interrupt would make drivers close their sockets or files.
        boolean interrupted = Thread.interrupted();
        try {
            if (hook != null && handle.isOn() && !handle.slot.isInCall()) {
                runHook(handle, hook);
            }
            if (handle.session.engine.beginReturn(handle.slot, handle.stamp, token)) {
                cleanAndFinish(handle);
            } else if (handle.isOn()) {
                // Another thread is inside the driver. Nobody else may get this connection.
                handle.session.engine.revoke(handle.slot, handle.stamp, CloseCause.ABORTED);
            }
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private static void runHook(ConnectionHandle handle, ConnectionHook hook) {
        Session session = handle.session;
        boolean kept = false;
        try {
            // Or a commit in the hook would take the borrower's unfinished work with it.
            if (session.mayHaveWork()) {
                handle.call(() -> {
                    session.rollBack();
                    handle.wanted = session.state.has;
                    return true;
                });
            }
            kept = hook.onReturn(handle);
        } catch (SQLException | RuntimeException | Error e) {
            session.engine.events().warn("the return hook could not run", session.pool.scrub(e, session.credentials));
        }
        if (!kept) {
            session.engine.revoke(handle.slot, handle.stamp, CloseCause.EVICTED);
        }
    }

    private static void cleanAndFinish(ConnectionHandle handle) {
        Session session = handle.session;
        boolean clean = false;
        try {
            handle.closeChildren();
            clean = SessionCleaner.clean(session, handle.used);
        } catch (SQLException | RuntimeException | Error e) {
            session.engine
                    .events()
                    .log(Level.DEBUG, "a returned connection is replaced", session.pool.scrub(e, session.credentials));
            if (e instanceof SQLException error && !session.unwrapped && handle.isFatal(error)) {
                session.engine.suspectAll();
            }
        } finally {
            boolean doubted = session.doubted;
            session.doubted = false;
            if (!clean) {
                session.engine.doom(handle.slot, CloseCause.NOT_RESET);
            }
            session.engine.finishReturn(handle.slot, doubted);
        }
    }
}

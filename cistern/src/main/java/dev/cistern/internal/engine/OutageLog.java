package dev.cistern.internal.engine;

import dev.cistern.internal.text.Text;
import java.lang.System.Logger.Level;
import java.util.Objects;

/** Logs an outage's start, a summary each minute, and its end. Guarded by the engine's lock. */
final class OutageLog {
    private static final long SUMMARY_EVERY = 60 * PoolTime.SECOND;

    private final Events events;
    private final String noun;
    private long loggedAt = -PoolTime.NEVER;
    private boolean endIsOwed;

    OutageLog(Events events, String noun) {
        this.events = events;
        this.noun = noun;
    }

    void failed(OpenPacer pacer, long now) {
        // A server at its connection limit fails and recovers over and over, so reports of a new outage are limited
        // too.
        if (now - loggedAt < (endIsOwed ? SUMMARY_EVERY : PoolTime.SECOND)) {
            return;
        }
        OpenPacer.Failure failure = Objects.requireNonNull(pacer.currentFailure());
        String why = " (" + failure.reason() + "): " + Text.error(failure.error());
        if (endIsOwed) {
            events.warn("still cannot open a " + noun + extent(pacer, now) + why, null);
        } else {
            events.warn("cannot open a " + noun + why, failure.error());
        }
        loggedAt = now;
        endIsOwed = true;
    }

    void succeeded(OpenPacer pacer, long now) {
        if (endIsOwed) {
            endIsOwed = false;
            events.log(Level.INFO, "opened a " + noun + " again" + extent(pacer, now), null);
        }
    }

    private static String extent(OpenPacer pacer, long now) {
        return " after " + Text.duration(now - pacer.failingSince()) + " and " + pacer.failures() + " failed attempts";
    }
}

package dev.cistern.migration;

import java.util.Locale;

/**
 * What became of one of a peer's settings. It never holds a password.
 *
 * @param key as it was given; for a peer's default, the setting's name followed by {@code (unset)}
 * @param text the Cistern settings that it became, or the reason why it became none
 */
public record Note(String key, Kind kind, String text) {
    /** The fates of a setting. */
    public enum Kind {
        /** It became one or more Cistern settings. */
        MAPPED,
        /** Nothing is lost without it. */
        NEEDLESS,
        /** It has no effect, though its author probably expects one. Logged as a warning. */
        IGNORED,
        /** It is wrong, or going on without it would be unsafe. The translation cannot be applied. */
        REFUSED
    }

    @Override
    public String toString() {
        return key + ": " + kind.name().toLowerCase(Locale.ROOT) + ": " + text;
    }
}

package dev.cistern.migration;

import dev.cistern.migration.Note.Kind;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What a rule makes of a setting. Every rule must give one, so no setting is dropped without a note.
 *
 * @param settings Cistern's: text, an object, or a {@link Deferred} one
 */
record Outcome(Kind kind, Map<String, Object> settings, String remark) {
    /** Cistern has no endless wait, and nobody will see the end of this one. */
    static final Duration FOR_EVER = Duration.ofDays(36_500);

    static final Outcome NOTHING = new Outcome(Kind.MAPPED, Map.of(), "");

    static Outcome to(String setting, Object value) {
        return NOTHING.and(setting, value);
    }

    static Outcome needless(String reason) {
        return new Outcome(Kind.NEEDLESS, Map.of(), reason);
    }

    static Outcome ignored(String reason) {
        return new Outcome(Kind.IGNORED, Map.of(), reason);
    }

    static Outcome refused(String reason) {
        return new Outcome(Kind.REFUSED, Map.of(), reason);
    }

    Outcome and(String setting, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(settings);
        more.put(setting, plain(value));
        return new Outcome(kind, more, remark);
    }

    Outcome remark(String text) {
        return new Outcome(kind, settings, remark.isEmpty() ? text : remark + "; " + text);
    }

    Note note(String key) {
        List<String> shown = new ArrayList<>();
        // Free text may hold a password, whatever its setting is called.
        settings.forEach((name, value) -> shown.add(isShown(name, value) ? name + "=" + value : name));
        String mapped = String.join(", ", shown);
        if (mapped.isEmpty()) {
            return new Note(key, kind == Kind.MAPPED ? Kind.NEEDLESS : kind, remark);
        }
        return new Note(key, kind, remark.isEmpty() ? mapped : mapped + " (" + remark + ")");
    }

    private static boolean isShown(String name, Object value) {
        return value instanceof String text
                && !Secrecy.isSecretName(name)
                && !name.startsWith(Rules.DRIVER)
                && text.matches("\\d+[a-z]{0,2}|true|false");
    }

    private static Object plain(Object value) {
        if (value instanceof Duration duration) {
            long millis = duration.toMillis();
            if (millis == 0) {
                return "0";
            }
            if (millis % 1000 != 0) {
                return millis + "ms";
            }
            if (millis % 86_400_000 == 0) {
                return duration.toDays() + "d";
            }
            return millis % 60_000 == 0 ? duration.toMinutes() + "m" : duration.toSeconds() + "s";
        }
        return value instanceof Number || value instanceof Boolean ? value.toString() : value;
    }
}

package dev.cistern.internal.dialect;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Finds the custom settings, those with a dot in their name, that a PostgreSQL text may change. It also looks inside
 * strings and comments, so it may find too many, but never too few.
 */
final class CustomSettingNames {
    private static final Pattern VERB =
            Pattern.compile("(?i)(?<![\\w$])(?:(set|reset)|(set_config)|pg_settings|do(?!\\s++(?:nothing|update)\\b)"
                    + "|discard(?!\\s++(?:temp|temporary|plans|sequences)\\b))(?![\\w$])|u&\"");

    private static final String PART = "(?:[\\w$]++|\"[\\w$.]++\")";

    /** What follows must show that the name is over. */
    private static final Pattern AFTER_SET = Pattern.compile("(?i)(?:\\s++(?:session|local)(?=\\s++[\\w\"]))?+\\s*+("
            + PART + "(?:\\s*+\\.\\s*+" + PART + "){0,8}+)(?=\\s*+(?:[=;]|$)|\\s++[\\w'\"])");

    private static final Pattern AFTER_SET_CONFIG =
            Pattern.compile("\\s*+\\(\\s*+'([\\w$.]++)'\\s*+(?:::\\w++\\s*+)?,");
    private static final Pattern QUOTES_AND_SPACES = Pattern.compile("[\"\\s]");

    private CustomSettingNames() {}

    /** In lower case, and safe to put between quotes. Null if the text may change any. */
    static @Nullable Set<String> in(String sql) {
        Set<String> names = new HashSet<>();
        for (Matcher verb = VERB.matcher(sql); verb.find(); ) {
            if (verb.group(1) == null && verb.group(2) == null) {
                return null;
            }
            Matcher target = (verb.group(1) != null ? AFTER_SET : AFTER_SET_CONFIG).matcher(sql);
            if (!target.region(verb.end(), sql.length()).lookingAt()) {
                return null;
            }
            String name =
                    QUOTES_AND_SPACES.matcher(target.group(1)).replaceAll("").toLowerCase(Locale.ROOT);
            if (name.equals("all")) {
                return null;
            }
            if (name.contains(".")) {
                names.add(name);
            }
        }
        return names;
    }
}

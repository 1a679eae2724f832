package dev.cistern.internal.sql;

import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What a PostgreSQL text that is not ordinary may change. In doubt, each answer errs towards more change. */
public final class PostgresText {
    /** The words that make a temporary table, or that change settings without naming them. */
    private static final Set<String> REDIRECTING_WORDS = Set.of("temp", "temporary", "do", "reset", "discard");

    /** What {@code DISCARD} can drop without touching a setting. */
    private static final Set<String> NOT_SETTINGS = Set.of("temp", "temporary", "plans", "sequences");

    private PostgresText() {}

    /** Whether the text may make a name stand for another table. */
    public static boolean mayRedirectNames(String sql) {
        return Words.anyMatch(sql, Syntax.POSTGRESQL, PostgresText::redirects);
    }

    public static boolean mayOpenDblink(String sql) {
        return Words.anyMatch(sql, Syntax.POSTGRESQL, words -> words.name.startsWith("dblink_connect"));
    }

    /** Whether the text may prepare a statement or drop a prepared one. */
    public static boolean mayChangePreparedStatements(String sql) {
        return Words.anyMatch(
                sql,
                Syntax.POSTGRESQL,
                words -> words.is("prepare")
                        || words.is("deallocate")
                        || (words.is("discard") && words.precedes("all")));
    }

    /**
     * The custom settings, those with a dot in their name, that the text may change. The names are in lower case, and safe
     * to put between quotes. The result is null if the text may change settings that it does not name.
     */
    public static @Nullable Set<String> customSettings(String sql) {
        Set<String> names = new HashSet<>();
        return Words.anyMatch(sql, Syntax.POSTGRESQL, words -> !collectSetting(words, names)) ? null : names;
    }

    private static boolean redirects(Words words) {
        if (words.name.equals("set_config")) {
            String setting = settingAsArgument(words);
            return setting == null || Redirections.SETTINGS.contains(setting);
        }
        return REDIRECTING_WORDS.contains(words.word)
                || (words.qualifier.isEmpty() && !words.is("all") && Redirections.SETTINGS.contains(words.name))
                || words.name.equals("pg_settings")
                || words.name.startsWith("pg_temp")
                || words.qualifier.startsWith("pg_temp");
    }

    /** Adds the custom setting that the word in view changes, if any. Returns false if it may change an unnamed one. */
    private static boolean collectSetting(Words words, Set<String> names) {
        boolean call = words.name.equals("set_config");
        if (!call && !words.is("set") && !words.is("reset")) {
            boolean runsBlock = words.is("do") && !words.precedes("nothing") && !words.precedes("update");
            boolean discards = words.is("discard") && !NOT_SETTINGS.contains(words.after);
            return !runsBlock && !discards && !words.name.equals("pg_settings");
        }
        String setting = call ? settingAsArgument(words) : settingAfterVerb(words);
        if (setting == null || setting.equals("all")) {
            return false;
        }
        if (setting.contains(".")) {
            names.add(setting);
        }
        return true;
    }

    /** Reads the name after {@code SET} or {@code RESET}. */
    static @Nullable String settingAfterVerb(Words words) {
        words.next();
        if ((words.is("session") || words.is("local")) && words.precedesName()) {
            words.next();
        }
        return words.name.isEmpty() ? null : ifPlain(words.fullName());
    }

    /** Reads the first argument of {@code set_config}. The result is null unless that is one literal, perhaps cast. */
    static @Nullable String settingAsArgument(Words words) {
        if (!words.next() || !words.is("(") || !words.next() || !words.is(Words.STRING)) {
            return null;
        }
        String setting = ifPlain(words.text());
        while (words.precedes(":") || (words.is(":") && words.precedesName())) {
            words.next();
        }
        return words.precedes(",") ? setting : null;
    }

    /** Only a name in ASCII is sure to be folded to lower case as the server folds it. */
    private static @Nullable String ifPlain(String name) {
        boolean plain = name.chars().allMatch(c -> c == '.' || (c < 128 && SqlScanner.isWordPart((char) c)));
        return plain && !name.isEmpty() ? name.toLowerCase(Locale.ROOT) : null;
    }
}

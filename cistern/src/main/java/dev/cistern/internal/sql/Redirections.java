package dev.cistern.internal.sql;

import java.util.Locale;
import java.util.Set;

/** Finds the settings by which PostgreSQL's procedural code may make a name stand for another table. */
final class Redirections {
    /** The role counts because the search path may hold {@code $user}. "all" is the word in {@code RESET ALL}. */
    static final Set<String> SETTINGS =
            Set.of("search_path", "schema", "role", "authorization", "session_authorization", "all");

    private final Words words;
    private boolean awaitsName;
    private boolean awaitsArgument;

    Redirections(Words words) {
        this.words = words;
    }

    /** Looks at the word in view, and says whether it names such a setting, or one that is known only at run time. */
    boolean look(boolean opens) {
        boolean found = false;
        if (awaitsName && !words.is("local") && !words.is("session")) {
            awaitsName = false;
            found = words.qualifier.isEmpty() && mayRedirect(words.name);
        } else if (awaitsArgument && !words.is("(")) {
            awaitsArgument = false;
            found = !words.is(Words.STRING) || mayRedirectAsArgument(words.text());
        }
        awaitsName |= opens && (words.is("set") || words.is("reset")) && words.precedesName();
        awaitsArgument |= words.name.equals("set_config") && words.isCall() && !words.follows("function");
        return found;
    }

    /** Only an application's own settings have a dot, whatever is joined to them. */
    private boolean mayRedirectAsArgument(String text) {
        boolean whole = words.precedes(",") || words.precedes(":");
        return !text.contains(".") && (!whole || text.isEmpty() || mayRedirect(text.toLowerCase(Locale.ROOT)));
    }

    private static boolean mayRedirect(String name) {
        return SETTINGS.contains(name) || name.contains(DynamicSql.OPEN_NAME);
    }
}

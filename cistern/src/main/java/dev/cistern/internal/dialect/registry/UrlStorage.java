package dev.cistern.internal.dialect.registry;

import dev.cistern.internal.dialect.Dialect.Storage;
import java.util.regex.Pattern;

/** What the URL of an unknown driver says about where its data lives. No answer here ever refuses anything. */
final class UrlStorage {
    /** A single letter after the slashes is a Windows drive, and a dot begins a path. */
    private static final Pattern NAMES_A_HOST = Pattern.compile(
            "(?i)(?![^/]*:(?:mem|memory|file|embedded|local):)jdbc:[^/;?=]*[:@]//(?:[\\[(]|\\w[^:/\\\\]).*",
            Pattern.DOTALL);

    private static final Pattern NAMES_NO_DATABASE =
            Pattern.compile("(?i)jdbc:(?:[\\w-]+:|[\\w:-]*:mem(?:ory)?:?)(?:[;?].*)?", Pattern.DOTALL);

    private static final Pattern IN_MEMORY = Pattern.compile("(?i)[:/=]mem(?:ory)?\\b");

    private UrlStorage() {}

    static Storage of(String url) {
        if (NAMES_A_HOST.matcher(url).matches()) {
            return Storage.DURABLE;
        }
        if (NAMES_NO_DATABASE.matcher(url).matches()) {
            // Some drivers take a server's address as an option, as in jdbc:name:;host=db.
            boolean bare = url.endsWith(":") || IN_MEMORY.matcher(url).find();
            return bare ? Storage.PERHAPS_PRIVATE : Storage.LOCAL;
        }
        return IN_MEMORY.matcher(url).find() ? Storage.SHARED_MEMORY : Storage.LOCAL;
    }
}

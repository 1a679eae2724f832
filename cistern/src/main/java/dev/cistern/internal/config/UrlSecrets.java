package dev.cistern.internal.config;

import java.util.BitSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Finds the secrets in a JDBC URL of any driver. People write passwords into URLs without escaping them, so a separator
 * ends a secret only if another {@code name=} follows it. Where a URL is ambiguous, the longer reading of the secret wins.
 */
public final class UrlSecrets {
    private static final String NAME = "[\\w.-]++\\s*+=";

    /** The escaped sign is for PostgreSQL's {@code options=-c%20name%3Dvalue}. */
    private static final Pattern PARAMETER = Pattern.compile("(?<![\\w.-])([\\w.-]++)\\s*+(?:=|%3[dD])\\s*+");

    private static final Pattern AFTER_AMPERSAND = Pattern.compile("&++" + NAME);
    private static final Pattern AFTER_SEMICOLON = Pattern.compile(";[;\\s]*+" + NAME);
    private static final Pattern AFTER_COMMA = Pattern.compile(",\\s*+" + NAME);
    private static final Pattern AFTER_ANY = Pattern.compile("[&;,]\\s*+" + NAME);

    /** What may follow a value among MySQL's {@code (host=a,password=b)} or {@code address=(host=a)(password=b)}. */
    private static final Pattern AFTER_HOST_KEY = Pattern.compile("[,(?]\\s*+" + NAME);

    private static final Pattern ANY_PARAMETER = Pattern.compile("[?&;:,(]\\s*+" + NAME);

    /** The {@code //user:} before a password, which may as well be the {@code //host:} before a port. */
    private static final Pattern USER_AND_COLON = Pattern.compile("(?://|\\),)[^/:?;=(]*+:");

    private static final Pattern PORT = Pattern.compile("\\d{1,5}+(?![^/?;,:\\]])|[\\p{XDigit}:.]*+]");

    /** Oracle's {@code jdbc:oracle:thin:user/}, which may as well be the start of a file's path. */
    private static final Pattern USER_AND_SLASH = Pattern.compile("jdbc:((?:[\\w-]++:){1,5})[^:/@]++/");

    private final String url;
    private final BitSet found = new BitSet();

    private UrlSecrets(String url) {
        this.url = url;
    }

    /** Returns the positions of the secrets' characters. */
    public static BitSet in(String url) {
        UrlSecrets secrets = new UrlSecrets(url);
        for (Matcher user = USER_AND_COLON.matcher(url); user.find(); ) {
            boolean mayBePort =
                    PORT.matcher(url).region(user.end(), url.length()).lookingAt();
            secrets.addUpToHost(user.end(), mayBePort);
        }
        for (Matcher user = USER_AND_SLASH.matcher(url); user.find(); ) {
            secrets.addUpToHost(user.end(), !user.group(1).contains("oracle"));
        }
        for (Matcher parameter = PARAMETER.matcher(url); parameter.find(); ) {
            secrets.addIfSecret(parameter.group(1), parameter.start(), parameter.end());
        }
        return secrets.found;
    }

    /** A password runs to the last {@code @} that is not part of a parameter, such as {@code user=me@server}. */
    private void addUpToHost(int start, boolean mayBeNoPassword) {
        int firstAt = url.indexOf('@', start);
        if (firstAt >= 0) {
            int parameters = next(ANY_PARAMETER, mayBeNoPassword ? start : firstAt);
            found.set(start, Math.max(start, url.lastIndexOf('@', parameters)));
        }
    }

    private void addIfSecret(String name, int nameStart, int start) {
        boolean script = Masks.isScript(name);
        if (script || JdbcSettings.isSecretName(name)) {
            int end = valueEnd(nameStart, start);
            String value = url.substring(start, end);
            if (script) {
                Masks.literals(value, url).stream().forEach(i -> found.set(start + i));
            } else if (JdbcSettings.isSecret(name, value)) {
                found.set(start, end);
            }
        }
    }

    private int valueEnd(int nameStart, int start) {
        String before = url.substring(0, nameStart).stripTrailing();
        char separator = before.isEmpty() ? ' ' : before.charAt(before.length() - 1);
        int from = pastQuotes(start);
        if (separator == '(' || (separator == ',' && before.contains("("))) {
            int end = next(AFTER_HOST_KEY, from);
            int close = url.lastIndexOf(')', end - 1);
            boolean anotherKeyFollows = url.startsWith(",", end) && close != end - 1;
            return close < from || anotherKeyFollows ? end : close;
        }
        return switch (separator) {
            case '?', '&' -> next(AFTER_AMPERSAND, from);
            case ';', ':' -> {
                int end = next(AFTER_SEMICOLON, from);
                yield end == url.length() && end > from && url.endsWith(";") ? end - 1 : end;
            }
            case ',' -> next(AFTER_COMMA, from);
            default -> next(AFTER_ANY, from);
        };
    }

    /** Within braces or quotes nothing is a separator, and the closing character stands for itself if it is doubled. */
    private int pastQuotes(int start) {
        int kind = start < url.length() ? "{\"'".indexOf(url.charAt(start)) : -1;
        if (kind < 0) {
            return start;
        }
        String close = "}\"'".substring(kind, kind + 1);
        int at = url.indexOf(close, start + 1);
        while (at >= 0 && url.startsWith(close, at + 1)) {
            at = url.indexOf(close, at + 2);
        }
        return at < 0 ? start : at + 1;
    }

    private int next(Pattern pattern, int from) {
        Matcher matcher = pattern.matcher(url);
        return matcher.find(from) ? matcher.start() : url.length();
    }
}

package dev.cistern.migration;

import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares keys, whichever way they are spelled. */
final class Keys {
    private static final Pattern SEPARATORS = Pattern.compile("[-_.\\h]");

    private Keys() {}

    /** The form in which {@code a.maxSize}, {@code a.max-size} and {@code A_MAX_SIZE} are equal. */
    static String fold(String key) {
        return SEPARATORS.matcher(key).replaceAll("").toLowerCase(Locale.ROOT);
    }

    /** Whether a prefix can end before this index. Only a key with no dots is divided at underscores. */
    static boolean startsPart(String key, int index) {
        return index == 0 || key.charAt(index - 1) == (key.contains(".") ? '.' : '_');
    }

    /** The rest of the key, as typed, or null if it does not have this prefix. */
    static @Nullable String after(String prefix, String key) {
        String folded = fold(prefix);
        for (int i = 0; i < key.length(); i++) {
            if (startsPart(key, i) && fold(key.substring(0, i)).equals(folded)) {
                return key.substring(i);
            }
        }
        return null;
    }
}

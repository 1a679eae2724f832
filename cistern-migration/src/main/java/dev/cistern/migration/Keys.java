package dev.cistern.migration;

import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Compares keys, whichever way they are spelled. */
final class Keys {
    /** As text, and as {@link Properties#load} reads its three bytes. */
    private static final Pattern BYTE_ORDER_MARK = Pattern.compile("^(\uFEFF|\u00EF\u00BB\u00BF)");

    private static final Pattern SEPARATORS = Pattern.compile("[-_.\\h]");

    private Keys() {}

    /** Every entry that has a value, a {@code Properties}' defaults included, under its trimmed key. */
    static Map<String, Object> entries(Map<?, ?> settings) {
        Map<Object, Object> all = new HashMap<>();
        if (settings instanceof Properties properties) {
            properties.stringPropertyNames().forEach(key -> all.put(key, properties.getProperty(key)));
        }
        all.putAll(settings);
        Map<String, Object> entries = new TreeMap<>();
        all.forEach((rawKey, value) -> {
            String key = Value.trim(BYTE_ORDER_MARK.matcher(rawKey.toString()).replaceFirst(""));
            boolean comment = key.startsWith("#") || key.startsWith("!");
            if (value != null && !comment && !(key.isEmpty() && value.toString().isBlank())) {
                Object other = entries.put(key, value);
                if (other != null && !other.equals(value)) {
                    throw new Refusal(key, "it is given twice, with different values; keep one");
                }
            }
        });
        return entries;
    }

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

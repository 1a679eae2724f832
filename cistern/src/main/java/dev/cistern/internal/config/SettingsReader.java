package dev.cistern.internal.config;

import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Properties;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads settings from properties, whichever way their keys are spelled. */
public final class SettingsReader {
    private static final String DRIVER_PREFIX = "driver.";

    /** What {@link Properties#load} makes of the mark that Windows editors put at the start of a file. */
    private static final Pattern BYTE_ORDER_MARK = Pattern.compile("^(\uFEFF|\u00EF\u00BB\u00BF)");

    /** Other pools' names for our settings, where the spelling is too different for {@link #nearest} to find ours. */
    private static final Map<String, String> KNOWN_ELSEWHERE = Map.of(
            "maximumpoolsize", "maxSize",
            "maxactive", "maxSize",
            "maxtotal", "maxSize",
            "minimumidle", "minSize",
            "minidle", "minSize",
            "connectiontimeout", "acquireTimeout",
            "maxwait", "acquireTimeout",
            "user", "username",
            "driver", "driverClassName",
            "jdbcurl", "url");

    private SettingsReader() {}

    /** Applies the properties on top of {@code base}. Nothing is applied if any is wrong. */
    public static Settings read(Settings base, Properties properties) {
        Settings settings = base;
        Map<Setting<?>, String> keyThatSet = new HashMap<>();
        for (Map.Entry<String, Object> entry : entries(properties).entrySet()) {
            String key = entry.getKey();
            Object value = entry.getValue();
            if (key.regionMatches(true, 0, DRIVER_PREFIX, 0, DRIVER_PREFIX.length())
                    && key.length() > DRIVER_PREFIX.length()) {
                settings = settings.withDriverProperty(
                        key.substring(DRIVER_PREFIX.length()), Values.trim(value.toString()));
                continue;
            }
            Setting<?> setting = find(key, value);
            Settings changed = settings.withAny(setting, value);
            String earlier = keyThatSet.put(setting, key);
            if (earlier != null && !Objects.equals(settings.get(setting), changed.get(setting))) {
                throw setting.refusal(
                        value,
                        Values.quote(earlier) + " and " + Values.quote(key)
                                + " both set it, to different values; keep one");
            }
            settings = changed;
        }
        return settings;
    }

    /** Returns every entry that has a value, under its trimmed key. That includes defaults, and values that are not text. */
    public static Map<String, Object> entries(Map<?, ?> settings) {
        Map<Object, Object> all = new HashMap<>();
        if (settings instanceof Properties properties) {
            properties.stringPropertyNames().forEach(key -> all.put(key, properties.getProperty(key)));
        }
        all.putAll(settings);
        Map<String, Object> entries = new TreeMap<>();
        all.forEach((rawKey, value) -> {
            String key = Values.trim(BYTE_ORDER_MARK.matcher(rawKey.toString()).replaceFirst(""));
            boolean commentBehindMark = key.startsWith("#") || key.startsWith("!");
            if (value != null
                    && !commentBehindMark
                    && !(key.isEmpty() && value.toString().isBlank())) {
                Object other = entries.put(key, value);
                if (other != null && !other.equals(value)) {
                    throw new IllegalArgumentException(
                            Values.quote(key) + " is given twice, with different values; keep one");
                }
            }
        });
        return entries;
    }

    /** Returns the name among these that is most like the key. */
    public static String nearest(String key, List<String> names) {
        String folded = Values.fold(key.substring(Math.max(0, key.length() - 100)));
        String last = folded.substring(folded.lastIndexOf('.') + 1);
        return names.stream()
                .min(Comparator.comparingDouble(name -> difference(last, Values.fold(name))))
                .orElseThrow();
    }

    private static Setting<?> find(String key, Object value) {
        String folded = Values.fold(key);
        for (Setting<?> setting : JdbcSettings.ALL) {
            if (Values.fold(setting.name()).equals(folded)) {
                return setting;
            }
        }
        List<String> names = JdbcSettings.ALL.stream().map(Setting::name).toList();
        String nearest = KNOWN_ELSEWHERE.getOrDefault(folded, nearest(key, names));
        // The key is unknown, so its value may be anything: show only what is plainly a number, a duration or a flag.
        boolean harmless = !JdbcSettings.isSecretName(key)
                && JdbcSettings.ALL.get(names.indexOf(nearest)).type() != String.class
                && value.toString().matches("(?i)\\s*(-?[\\d.]{1,12}\\s*[a-z]{0,3}|true|false)\\s*");
        throw new IllegalArgumentException("Unknown setting " + Values.quote(key)
                + (harmless ? " (set to " + Values.quote(value) + ")" : "") + ": did you mean " + nearest
                + "? A property for the driver takes the prefix '" + DRIVER_PREFIX + "'");
    }

    /** Returns the edit distance between two names, as a share of the longer one's length. */
    private static double difference(String a, String b) {
        int[] row = new int[b.length() + 1];
        for (int j = 0; j < row.length; j++) {
            row[j] = j;
        }
        for (int i = 0; i < a.length(); i++) {
            int diagonal = row[0]++;
            for (int j = 1; j < row.length; j++) {
                int replaced = diagonal + (a.charAt(i) == b.charAt(j - 1) ? 0 : 1);
                diagonal = row[j];
                row[j] = Math.min(replaced, Math.min(row[j], row[j - 1]) + 1);
            }
        }
        return (double) row[b.length()] / Math.max(a.length(), b.length());
    }
}

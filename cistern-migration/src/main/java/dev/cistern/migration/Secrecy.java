package dev.cistern.migration;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Masks;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Tells which settings must not be printed. */
final class Secrecy {
    private Secrecy() {}

    /** Also asked of free text, where SQL gives a password after {@code IDENTIFIED BY}. */
    static boolean isSecretName(String name) {
        return JdbcSettings.isSecretName(name) || name.toLowerCase(Locale.ROOT).contains("identified");
    }

    /**
     * The value, with {@code ***} in place of whatever may be a secret.
     *
     * @param url tells how SQL is quoted
     */
    static String mask(String setting, String value, @Nullable String url) {
        if (setting.startsWith(Rules.DRIVER)) {
            return Masks.property(setting.substring(Rules.DRIVER.length()), value, url);
        }
        return switch (Keys.fold(setting)) {
            case "password" -> Masks.HIDDEN;
            case "url", "hosts" -> Masks.urls(value);
            case "initsql", "validationquery" -> isSecretName(value) ? Masks.HIDDEN : Masks.sql(value, url);
            default -> {
                boolean freeText = value.contains(" ") || value.contains("=");
                yield JdbcSettings.isSecret(setting, value) || (freeText && isSecretName(value))
                        ? Masks.HIDDEN
                        : Masks.urls(value);
            }
        };
    }
}

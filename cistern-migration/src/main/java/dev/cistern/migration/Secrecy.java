package dev.cistern.migration;

import dev.cistern.CisternDataSource;
import dev.cistern.internal.config.JdbcSettings;
import java.util.Locale;

/** Tells which settings must not be printed. */
final class Secrecy {
    private Secrecy() {}

    /** Also asked of free text, where SQL gives a password after {@code IDENTIFIED BY}. */
    static boolean isSecretName(String name) {
        return JdbcSettings.isSecretName(name) || name.toLowerCase(Locale.ROOT).contains("identified");
    }

    /** The value, with {@code ***} in place of whatever may be a secret. */
    static String mask(String setting, String value) {
        if (setting.equals("url") || value.startsWith("jdbc:")) {
            try (CisternDataSource masker = new CisternDataSource()) {
                masker.setUrl(value);
                masker.concealSecrets();
                return String.valueOf(masker.getUrl());
            }
        }
        boolean flag = value.equals("true") || value.equals("false");
        boolean freeText = value.contains(" ") || value.contains("=");
        return setting.equals("password") || (isSecretName(setting) && !flag) || (freeText && isSecretName(value))
                ? "***"
                : value;
    }
}

package dev.cistern.migration;

import dev.cistern.CisternDataSource;
import java.util.regex.Pattern;

/** Tells which settings must not be printed. */
final class Secrecy {
    private static final Pattern SECRET_WORD = Pattern.compile("(?i)pass|pwd|secret|token|credential|key|identified");

    private Secrecy() {}

    static boolean isSecretName(String name) {
        return SECRET_WORD.matcher(name).find();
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

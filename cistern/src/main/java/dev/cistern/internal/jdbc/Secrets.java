package dev.cistern.internal.jdbc;

import dev.cistern.Credentials;
import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Settings;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Takes passwords out of what drivers say, before the pool logs it or passes it on. Built only after a failure. */
public final class Secrets {
    private static final Pattern PARAMETER = Pattern.compile("([\\w.-]+)=(\\{[^}]*}|[^&;]*)");

    /** {@code //user:secret@host}, and Oracle's {@code :user/secret@host}. */
    private static final Pattern USER_INFO = Pattern.compile("(?://[^/:@]*:|:[^:/@]+/)([^?]+)@");

    /** A shorter secret is masked only where it stands alone: masking "sa" inside "message" would give it away. */
    private static final int DISTINCTIVE_LENGTH = 6;

    private final List<String> secrets = new ArrayList<>();

    public Secrets(Settings settings, @Nullable Credentials credentials) {
        add(settings.get(JdbcSettings.PASSWORD));
        addProperties(settings.driverProperties());
        if (credentials != null) {
            add(credentials.password());
            addProperties(credentials.driverProperties());
        }
        addFromUrl(settings.getOr(JdbcSettings.URL, ""));
        HostSettings.urls(settings).forEach(this::addFromUrl);
        secrets.sort(Comparator.comparingInt(String::length).reversed());
    }

    /** The error itself if it tells no secret; otherwise a copy of its chain with the same states and stack traces. */
    Throwable scrub(Throwable error) {
        List<Throwable> chain = Errors.chain(error);
        if (chain.size() < Errors.LONGEST_CHAIN && chain.stream().noneMatch(this::tellsSecret)) {
            return error;
        }
        SQLException copy = null;
        for (int i = chain.size() - 1; i >= 0; i--) {
            Throwable link = chain.get(i);
            String message = scrub(link.toString());
            copy = link instanceof SQLException sql
                    ? new SQLException(message, sql.getSQLState(), sql.getErrorCode(), copy)
                    : new SQLException(message, copy);
            copy.setStackTrace(link.getStackTrace());
        }
        return copy != null ? copy : error;
    }

    public String scrub(String text) {
        String scrubbed = text;
        for (String secret : secrets) {
            String quoted = Pattern.quote(secret);
            scrubbed = scrubbed.replaceAll(
                    secret.length() >= DISTINCTIVE_LENGTH ? quoted : "(?<!\\p{Alnum})" + quoted + "(?!\\p{Alnum})",
                    "***");
        }
        // For a URL that only the user's data source knows.
        return scrubbed.replaceAll("(?i)((?:password|pwd)\\w*=)[^&;\\s]+", "$1***");
    }

    private boolean tellsSecret(Throwable link) {
        String text = link + " " + link.getMessage();
        return !scrub(text).equals(text);
    }

    private void addFromUrl(String url) {
        for (Matcher parameter = PARAMETER.matcher(url); parameter.find(); ) {
            if (JdbcSettings.isSecretName(parameter.group(1))) {
                addEncoded(parameter.group(2).replaceAll("^\\{|}$", ""));
            }
        }
        Matcher userInfo = USER_INFO.matcher(url);
        if (userInfo.find()) {
            addEncoded(userInfo.group(1));
        }
    }

    private void addEncoded(String secret) {
        add(secret);
        if (!secret.matches(".*%(?!\\p{XDigit}{2}).*")) {
            add(URLDecoder.decode(secret, StandardCharsets.UTF_8));
        }
    }

    private void addProperties(Map<String, String> properties) {
        properties.forEach((name, value) -> add(JdbcSettings.isSecretName(name) ? value : null));
    }

    /** Options such as {@code allowPublicKeyRetrieval=true} have secret-like names and plain values. */
    private void add(@Nullable String secret) {
        if (secret != null && !secret.isEmpty() && !secret.equals("true") && !secret.equals("false")) {
            secrets.add(secret);
        }
    }
}

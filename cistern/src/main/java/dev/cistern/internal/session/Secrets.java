package dev.cistern.internal.session;

import dev.cistern.Credentials;
import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Masks;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.config.UrlSecrets;
import java.net.URLDecoder;
import java.nio.charset.StandardCharsets;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/** Takes secrets out of what drivers say, before the pool logs it or passes it on. Built only after a failure. */
public final class Secrets {
    private static final String URL_PUNCTUATION = "\\s?/:,{}&@;%=()#+\\[\\]\\\\'\"";

    /** The pieces that a secret falls into when a driver cuts a URL at its punctuation, or also escapes what is not ASCII. */
    private static final List<Pattern> FRAGMENTS = List.of(
            Pattern.compile("[^" + URL_PUNCTUATION + "]+"),
            Pattern.compile("[\\p{ASCII}&&[^" + URL_PUNCTUATION + "]]+"));

    private static final Pattern BAD_ESCAPE = Pattern.compile("%(?!\\p{XDigit}{2})(?=(.{0,2}))");

    /** A URL or a password that the pool was never told, such as one that a hook uses. */
    private static final Pattern UNKNOWN = Pattern.compile("(?i)jdbc:\\S+|(?:password|pwd)\\w*=\\S+");

    /** A shorter literal, such as 'on' or '1', is masked only in quotes. */
    private static final int SHORTEST_BARE_LITERAL = 4;

    private final Set<String> passwords = new HashSet<>();
    private final Set<String> urls = new HashSet<>();
    private final Set<String> inUrls = new HashSet<>();
    private final Set<String> literals = new HashSet<>();

    public Secrets(Settings settings, @Nullable Credentials credentials) {
        addPassword(settings.get(JdbcSettings.PASSWORD));
        addProperties(settings.driverProperties(), settings);
        if (credentials != null) {
            addPassword(credentials.password());
            addProperties(credentials.driverProperties(), settings);
        }
        addUrl(settings.getOr(JdbcSettings.URL, ""));
        HostSettings.urls(settings).forEach(this::addUrl);
        addUrlOf(settings.get(JdbcSettings.DATA_SOURCE));
        addLiterals(settings.getOr(JdbcSettings.INIT_SQL, ""), settings);
        addLiterals(settings.getOr(JdbcSettings.VALIDATION_QUERY, ""), settings);
        // The user's name is shown anyway, often names a schema too, and is needed to understand a rejected login.
        literals.remove(settings.getOr(JdbcSettings.USERNAME, ""));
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
        Quotations quotations = new Quotations(text);
        passwords.forEach(quotations::ofWhole);
        inUrls.forEach(secret -> findFragments(secret, quotations));
        for (String literal : literals) {
            if (literal.length() < SHORTEST_BARE_LITERAL) {
                quotations.inQuotes(literal);
            } else {
                quotations.ofWhole(literal);
                quotations.ofExcerpts(literal);
            }
        }
        BitSet found = quotations.found();
        findInUrls(text, found);
        return Masks.hide(text, found);
    }

    private static void findFragments(String secret, Quotations quotations) {
        quotations.ofWhole(secret);
        for (Pattern pattern : FRAGMENTS) {
            pattern.matcher(secret).results().forEach(part -> quotations.ofPart(secret, part.start(), part.end()));
        }
        // URLDecoder's error quotes the two characters that are no escape.
        BAD_ESCAPE.matcher(secret).results().forEach(escape -> quotations.inQuotes(escape.group(1)));
    }

    /** Where a whole URL is quoted, its secrets are known by their places, however short they are. */
    private void findInUrls(String text, BitSet found) {
        BitSet known = new BitSet();
        for (String url : urls) {
            for (int at = text.indexOf(url); at >= 0; at = text.indexOf(url, at + 1)) {
                known.set(at, at + url.length());
                markUrl(url, at, found);
            }
        }
        for (Matcher unknown = UNKNOWN.matcher(text); unknown.find(); ) {
            if (!known.get(unknown.start())) {
                markUrl(unknown.group(), unknown.start(), found);
            }
        }
    }

    private static void markUrl(String url, int offset, BitSet found) {
        UrlSecrets.in(url).stream().forEach(i -> found.set(offset + i));
    }

    private boolean tellsSecret(Throwable link) {
        return Stream.of(link.toString(), String.valueOf(link.getMessage()))
                .anyMatch(text -> !scrub(text).equals(text));
    }

    private void addPassword(@Nullable String password) {
        if (password != null) {
            passwords.add(password);
        }
    }

    private void addProperties(Map<String, String> properties, Settings settings) {
        properties.forEach((name, value) -> {
            if (JdbcSettings.isSecret(name, value)) {
                passwords.add(value);
            } else if (Masks.isScript(name)) {
                addLiterals(value, settings);
            } else {
                addUrl(value);
            }
        });
    }

    /** A driver may quote a secret decoded, or in the case that it gives to the names of hosts and options. */
    private void addUrl(String url) {
        for (String secret : Masks.hidden(url, UrlSecrets.in(url))) {
            urls.add(url);
            List<String> forms = new ArrayList<>(List.of(secret));
            if (!BAD_ESCAPE.matcher(secret).find()) {
                forms.add(URLDecoder.decode(secret, StandardCharsets.UTF_8));
            }
            forms.forEach(
                    form -> inUrls.addAll(List.of(form, form.toLowerCase(Locale.ROOT), form.toUpperCase(Locale.ROOT))));
        }
    }

    /** JDBC has no way to ask a data source for its URL, but nearly all have one of these getters. */
    private void addUrlOf(@Nullable CommonDataSource source) {
        if (source == null) {
            return;
        }
        for (String getter : List.of("getUrl", "getURL", "getJdbcUrl")) {
            try {
                if (source.getClass().getMethod(getter).invoke(source) instanceof String url) {
                    addUrl(url);
                }
            } catch (ReflectiveOperationException | LinkageError noSuchGetter) {
                // A whole URL in a message is still recognised by its form.
            }
        }
    }

    /** A server quotes a literal as it was written, or as the value that it stands for. */
    private void addLiterals(String sql, Settings settings) {
        for (String literal : Masks.hidden(sql, Masks.literals(sql, JdbcSettings.database(settings)))) {
            literals.add(literal);
            literals.add(literal.replace("''", "'").replaceAll("\\\\(.)", "$1"));
        }
    }
}

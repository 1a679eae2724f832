package dev.cistern.internal.config;

import dev.cistern.internal.dialect.registry.Dialects;
import dev.cistern.internal.sql.SqlLiterals;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Makes a setting's value fit to be shown, with {@code ***} in place of each secret. */
public final class Masks {
    public static final String HIDDEN = "***";

    private Masks() {}

    /** Hides the secrets in one URL, or in a list of URLs as {@code hosts} has. */
    public static String urls(String text) {
        List<String> urls = HostSettings.split(text);
        if (urls.stream().allMatch(url -> UrlSecrets.in(url).isEmpty())) {
            return text;
        }
        return urls.stream().map(url -> hide(url, UrlSecrets.in(url))).collect(Collectors.joining(", "));
    }

    /** Hides the literals in SQL. The database, as a URL or a data source's class name, tells how they are quoted. */
    public static String sql(String sql, @Nullable String database) {
        return hide(sql, literals(sql, database));
    }

    /** Hides the secrets in the value of a driver property. */
    public static String property(String name, String value, @Nullable String database) {
        if (JdbcSettings.isSecret(name, value)) {
            return HIDDEN;
        }
        return isScript(name) ? sql(value, database) : urls(value);
    }

    /** Whether a driver's property is SQL to be run at login, as H2's {@code INIT} and MariaDB's {@code initSql} are. */
    public static boolean isScript(String name) {
        return name.equalsIgnoreCase("init") || name.equalsIgnoreCase("initSql");
    }

    public static BitSet literals(String sql, @Nullable String database) {
        return SqlLiterals.in(sql, Dialects.named(database).syntax());
    }

    /** Replaces each run of characters at these positions with {@link #HIDDEN}. */
    public static String hide(String text, BitSet positions) {
        StringBuilder shown = new StringBuilder();
        int from = 0;
        for (int start = positions.nextSetBit(0); start >= 0; start = positions.nextSetBit(from)) {
            shown.append(text, from, start).append(HIDDEN);
            from = positions.nextClearBit(start);
        }
        return shown.append(text, from, text.length()).toString();
    }

    /** Returns the texts that {@link #hide} would replace. */
    public static List<String> hidden(String text, BitSet positions) {
        List<String> runs = new ArrayList<>();
        for (int start = positions.nextSetBit(0); start >= 0; ) {
            int end = positions.nextClearBit(start);
            runs.add(text.substring(start, end));
            start = positions.nextSetBit(end);
        }
        return runs;
    }
}

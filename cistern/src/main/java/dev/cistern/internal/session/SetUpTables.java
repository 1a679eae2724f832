package dev.cistern.internal.session;

import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.SqlClassifier;
import dev.cistern.internal.sql.Syntax;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The temporary tables that {@code initSql} makes. A write to one looks ordinary, but its rows stay in the session. */
final class SetUpTables {
    private static final String CREATION =
            "(?i)\\btable\\s+(?:if\\s+not\\s+exists\\s+)?(?:\\w+\\.)?[\"`\\[]?#?([\\p{L}\\w$]+)";
    private static final String EMPTIED_AT_COMMIT = "(?is).*\\bon\\s+commit\\s+delete\\b.*";

    private SetUpTables() {}

    /** Finds their names in a text. Null if there are none. */
    static @Nullable Pattern namesIn(@Nullable String initSql, Syntax syntax, boolean keepsGlobalTables) {
        if (initSql == null) {
            return null;
        }
        List<String> names = new ArrayList<>();
        for (String statement : SqlClassifier.split(initSql, syntax)) {
            Matcher table = Pattern.compile(CREATION).matcher(statement);
            if (table.find()
                    && SqlClassifier.classify(statement, syntax, keepsGlobalTables) == Effect.SESSION
                    && !statement.matches(EMPTIED_AT_COMMIT)) {
                names.add(Pattern.quote(table.group(1)));
            }
        }
        return names.isEmpty() ? null : Pattern.compile("(?iU)\\b(" + String.join("|", names) + ")\\b");
    }
}

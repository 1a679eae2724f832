package dev.cistern.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * The one table that a simple write changes. Both names are in lower case.
 *
 * @param schema empty if the text names none
 */
public record SoleTarget(String schema, String table) {
    /** Null unless the text is one INSERT, REPLACE, UPDATE, DELETE or MERGE whose target is beyond doubt. */
    public static @Nullable SoleTarget of(String sql, Syntax syntax) {
        Words words = new Words(sql, syntax, false);
        words.next();
        boolean updates = words.is("update");
        boolean deletes = words.is("delete");
        boolean adds = words.is("insert") || words.is("replace") || words.is("merge");
        while (words.precedes("ignore") || words.precedes("low_priority")) {
            words.next();
        }
        if ((adds && words.precedes("into")) || (deletes && words.precedes("from"))) {
            words.next();
        } else if (!updates) {
            return null;
        }
        words.next();
        SoleTarget target = new SoleTarget(words.qualifier, words.name);
        boolean isName = !words.name.isEmpty() && !words.is("only") && !words.is("table") && !words.precedes(",");
        // An alias may stand between the table and SET.
        if (!isName || (updates && !words.precedes("set") && !(words.next() && words.precedes("set")))) {
            return null;
        }
        while (words.next()) {
            // The target may turn out to be an alias, as in DELETE FROM t USING other t.
            boolean isAlias = !adds && words.name.equals(target.table) && !words.follows("from");
            // A second write needs no semicolon on SQL Server, and may stand in a subquery on H2.
            boolean writesAgain = words.is("into")
                    || (words.is("delete") && !words.follows("then"))
                    || (words.is("update") && !words.before.matches("then|do|key|for"));
            if (isAlias || writesAgain || (words.is(";") && !words.precedesStatementEnd())) {
                return null;
            }
        }
        return words.wasUnderstood() && !syntax.hasTwoReadings(sql) ? target : null;
    }
}

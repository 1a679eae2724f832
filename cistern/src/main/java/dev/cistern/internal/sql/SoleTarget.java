package dev.cistern.internal.sql;

import org.jspecify.annotations.Nullable;

/**
 * The one table that a simple write changes. Both names are in lower case.
 *
 * @param schema empty if the text names none
 */
public record SoleTarget(String schema, String table) {
    /** Null unless the text is one INSERT, UPDATE, DELETE or MERGE whose form leaves no doubt of its target. */
    public static @Nullable SoleTarget of(String sql, Syntax syntax) {
        Words words = new Words(sql, syntax, false);
        words.next();
        boolean updates = words.is("update");
        if (((words.is("insert") || words.is("merge")) && words.precedes("into"))
                || (words.is("delete") && words.precedes("from"))) {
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
            if (words.is("into") || (words.is(";") && !words.precedesStatementEnd())) {
                return null;
            }
        }
        return words.wasUnderstood() && !syntax.hasTwoReadings(sql) ? target : null;
    }
}

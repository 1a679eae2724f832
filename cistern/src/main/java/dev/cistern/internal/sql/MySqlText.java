package dev.cistern.internal.sql;

import java.util.HashSet;
import java.util.Set;

/** Which variables a MySQL text deals with. */
public final class MySqlText {
    private MySqlText() {}

    public static boolean mayNameAutoCommit(String sql) {
        return Words.anyMatch(sql, Syntax.MYSQL, words -> words.name.equals("autocommit"));
    }

    public static boolean mayNameUserVariable(String sql) {
        return Words.anyMatch(sql, Syntax.MYSQL, words -> words.is("@") && !words.follows("@") && !words.precedes("@"));
    }

    /** Whether the text is one statement that may hand its result to user variables, as {@code CALL p(@out)} does. */
    public static boolean fillsUserVariable(String sql) {
        Words words = new Words(sql, Syntax.MYSQL, true);
        boolean calls = false;
        boolean fills = false;
        while (words.next()) {
            if (words.follows(";")) {
                return false;
            }
            calls |= words.is("call");
            boolean isArgument = calls && (words.follows("(") || words.follows(","));
            fills |= words.is("@") && !words.precedes("@") && (isArgument || words.follows("into"));
        }
        return fills;
    }

    /** The variables, in lower case and without their scope, that a list of assignments sets. */
    public static Set<String> assignedNames(String assignments) {
        Set<String> names = new HashSet<>();
        for (Words words : Words.readings(assignments, Syntax.MYSQL)) {
            while (words.next()) {
                if (!words.name.isEmpty() && (words.precedes("=") || words.precedes(":"))) {
                    names.add(words.name);
                }
            }
        }
        return names;
    }
}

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

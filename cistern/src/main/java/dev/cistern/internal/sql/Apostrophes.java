package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;

/** MySQL's catalog shows a body with its strings' escapes undone, so that {@code 'it''s'} reads {@code 'it's'}. */
public final class Apostrophes {
    /** Each apostrophe costs one pass over the body. A body with more of them stays unbalanced or is misread. */
    private static final int MOST = 100;

    private Apostrophes() {}

    /** Doubles each quote that would end a string in the middle of a word. */
    public static String restore(String body) {
        String restored = body;
        for (int i = 0, at; i < MOST && (at = firstInWord(restored)) >= 0; i++) {
            restored = restored.substring(0, at) + '\'' + restored.substring(at);
        }
        return restored;
    }

    private static int firstInWord(String body) {
        SqlScanner scanner = new SqlScanner(body, Syntax.MYSQL, false);
        while (!scanner.isOver()) {
            boolean string = scanner.next() == Token.STRING;
            int end = scanner.position();
            if (string
                    && end < body.length()
                    && Character.isLetter(body.charAt(end))
                    && Character.isLetter(body.charAt(end - 2))) {
                return end;
            }
        }
        return -1;
    }
}

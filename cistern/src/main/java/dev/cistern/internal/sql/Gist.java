package dev.cistern.internal.sql;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.EnumSet;
import java.util.Set;

/**
 * Abridges a SQL text, in one quick pass, to one with the same {@link Effect}, {@link Footprint} and {@link Outline}.
 * Comments, literals, lists of values, selected columns and repeated rows are left out. They are most of a long text,
 * and usually all that is new in a text that has not been seen before, so the slower readers seldom have
 * anything to do.
 */
public final class Gist {
    /** After one of these words a literal may be code, a setting or a lock, and a repeated call counts. */
    private static final Set<Keyword> GIVE_LITERALS_MEANING = EnumSet.of(
            Keyword.CREATE,
            Keyword.ALTER,
            Keyword.RENAME,
            Keyword.DROP,
            Keyword.DO,
            Keyword.EXECUTE,
            Keyword.SET_CONFIG,
            Keyword.PG_ADVISORY_UNLOCK,
            Keyword.PG_ADVISORY_UNLOCK_SHARED,
            Keyword.RELEASE_LOCK,
            Keyword.SP_RELEASEAPPLOCK);

    private static final int USUAL_LENGTH = 128;

    private final String sql;
    private final SqlScanner scanner;
    private final Lists lists;
    private final StringBuilder gist = new StringBuilder(USUAL_LENGTH);

    /** The text before this index has been copied or replaced. */
    private int done;

    /** Whether a keyword of the statement has been read. Before that, a parenthesis opens no list. */
    private boolean pastVerb;

    /** Between a statement's first word, SELECT, and its next clause. Elsewhere a list of names may be of tables. */
    private boolean inSelectList;

    private int rowStart;
    private String lastRow = "";
    private boolean lastRowRepeated;

    private Gist(String sql, Syntax syntax, boolean backslashEscapes) {
        this.sql = sql;
        this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
        this.lists = new Lists(sql, scanner);
    }

    /** The result is the text itself where nothing is sure to be safe to leave out. */
    public static String of(String sql, Syntax syntax) {
        String gist = new Gist(sql, syntax, false).read();
        return !syntax.hasTwoReadings(sql) || gist.equals(new Gist(sql, syntax, true).read()) ? gist : sql;
    }

    private String read() {
        while (!scanner.isOver()) {
            boolean followsAs = scanner.is(Keyword.AS);
            int start = nextToken();
            Keyword word = scanner.spelling();
            if (GIVE_LITERALS_MEANING.contains(word) || Keyword.SESSION_NAMES.contains(word)) {
                return restTakesApplicationLock() ? sql : finish();
            } else if (scanner.token() == Token.SYMBOL) {
                pastVerb &= !scanner.isSymbol(';');
                inSelectList &= pastVerb;
                if (pastVerb && (scanner.isSymbol('(') || scanner.isSymbol(','))) {
                    abridgeList(start);
                }
            } else if (scanner.isDigits()) {
                replace(start, scanner.position(), "0");
            } else if (scanner.token() == Token.STRING && sql.charAt(start) == '\'' && !followsAs) {
                replace(start, scanner.position(), "''");
            } else {
                inSelectList = pastVerb ? inSelectList && staysInSelectList(word) : scanner.is(Keyword.SELECT);
                pastVerb = true;
            }
        }
        return finish();
    }

    /** Moves to the next token that may need work, drops the comments before it, and gives its start, quotes included. */
    private int nextToken() {
        scanner.skipPlainWords();
        int gap = scanner.position();
        int start = scanner.pastBlanks(gap);
        // In MySQL a blank after two dashes would begin a comment.
        if (start > gap && (gap == 0 || sql.charAt(gap - 1) != '-')) {
            replace(gap, start, " ");
        }
        scanner.next();
        return start;
    }

    private void abridgeList(int start) {
        if (scanner.isSymbol('(') && followsComma(start)) {
            endRow(start);
        }
        if (lists.skipValues() || (inSelectList && scanner.isSymbol(',') && lists.skipColumns())) {
            replace(start + 1, scanner.position(), "?");
        }
    }

    private boolean staysInSelectList(Keyword word) {
        return switch (word) {
            case NONE, AS, ELSE, END, NOT, NULL, OR -> true;
            case FROM, USING -> false;
            default -> scanner.peek(-1) == '.' || scanner.token() == Token.QUOTED_NAME;
        };
    }

    private boolean followsComma(int index) {
        int before = index - 1;
        while (before > 0 && sql.charAt(before) <= ' ') {
            before--;
        }
        return sql.charAt(before) == ',';
    }

    /** A row may change how the one after it is read, so two like rows are kept. A third can show nothing new. */
    private void endRow(int index) {
        replace(index, index, "");
        String row = gist.substring(rowStart);
        boolean repeated = row.equals(lastRow);
        if (repeated && lastRowRepeated) {
            gist.setLength(rowStart);
        }
        rowStart = gist.length();
        lastRow = row;
        lastRowRepeated = repeated;
    }

    /** The owner of such a lock may be named by any string, even an earlier one. */
    private boolean restTakesApplicationLock() {
        while (!scanner.isOver() && scanner.spelling() != Keyword.SP_GETAPPLOCK) {
            scanner.nextOfNote();
        }
        return !scanner.isOver();
    }

    private void replace(int from, int to, String replacement) {
        gist.append(sql, done, from).append(replacement);
        done = to;
    }

    private String finish() {
        boolean unsure = scanner.token() == Token.MALFORMED || scanner.isDoubtful() || scanner.metExecutableComment();
        return unsure || done == 0 ? sql : gist.append(sql.substring(done)).toString();
    }
}

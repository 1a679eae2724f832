package dev.cistern.internal.sql;

import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Works out the text that PL/pgSQL's {@code EXECUTE} runs, where only names and values in it are left open. */
final class DynamicSql {
    /** Stands in the text for a name, or part of one, that is known only at run time. */
    static final String OPEN_NAME = "_open$name_";

    private static final Set<String> ENDS = Set.of(Words.NOTHING, ";", "into", "using", "loop");

    /** A placeholder of the {@code format} function, which knows nothing of SQL's tokens. */
    private static final Pattern SPECIFIER = Pattern.compile("%(?:(\\d{1,3})\\$)?-?\\d*([sIL%])");

    private static final Set<String> BEFORE_TABLE =
            Set.of("into", "from", "update", "table", "join", "exists", "view", "truncate");

    /** Each piece of unknown value costs a pass over the text so far, so a text with more is not judged. */
    private static final int MOST_UNKNOWN_PIECES = 100;

    private final Words words;
    private final Runnable eachWord;
    private final StringBuilder text = new StringBuilder();
    private boolean judgeable = true;
    private int unknownPieces;

    private DynamicSql(Words words, Runnable eachWord) {
        this.words = words;
        this.eachWord = eachWord;
    }

    /**
     * Reads the expression after the word in view. Null if it may give any SQL at all.
     *
     * @param eachWord runs for the words of the expression, which may call functions of its own
     */
    static @Nullable String read(Words words, Runnable eachWord) {
        DynamicSql sql = new DynamicSql(words, eachWord);
        while (!ENDS.contains(words.after)) {
            words.next();
            if (words.is("format") && words.precedes("(")) {
                sql.format();
            } else if (!words.is("|")) {
                sql.append(sql.operand());
            }
        }
        return sql.judgeable ? sql.text.toString() : null;
    }

    private void format() {
        words.next();
        List<@Nullable String> arguments = new ArrayList<>();
        while (!words.precedes(")") && !words.precedesStatementEnd()) {
            words.next();
            boolean joined = words.is("|");
            while (words.is("|") || words.is(",")) {
                words.next();
            }
            String operand = operand();
            String first = joined && !arguments.isEmpty() ? arguments.remove(arguments.size() - 1) : "";
            arguments.add(first == null || operand == null ? null : first + operand);
        }
        words.next();
        String pattern = arguments.isEmpty() ? null : arguments.get(0);
        if (pattern == null) {
            judgeable = false;
        } else {
            fill(pattern, arguments);
        }
    }

    private void fill(String pattern, List<@Nullable String> arguments) {
        int from = 0;
        int index = 0;
        for (Matcher specifier = SPECIFIER.matcher(pattern); specifier.find(); from = specifier.end()) {
            text.append(pattern, from, specifier.start());
            String type = specifier.group(2);
            if (!type.equals("%")) {
                index = specifier.group(1) == null ? index + 1 : Integer.parseInt(specifier.group(1));
            }
            switch (type) {
                case "I" -> append(OPEN_NAME);
                case "L" -> append("''");
                case "s" -> append(index < arguments.size() ? arguments.get(index) : null);
                default -> append("%");
            }
        }
        text.append(pattern, from, pattern.length());
    }

    /** Takes the operand that begins with the word in view. Null if nothing is known of its value. */
    private @Nullable String operand() {
        String value = switch (words.word) {
            case Words.STRING -> words.text();
            case "quote_literal", "quote_nullable" -> "''";
            case "quote_ident", "tg_table_name", "tg_table_schema", "tg_relname", "tg_relid" -> OPEN_NAME;
            default -> null;
        };
        eachWord.run();
        for (int depth = words.is("(") ? 1 : 0; !words.precedesStatementEnd(); ) {
            if (depth == 0
                    && (words.precedes("|")
                            || words.precedes(",")
                            || words.precedes(")")
                            || ENDS.contains(words.after))) {
                break;
            }
            words.next();
            eachWord.run();
            // A string on the next line continues the one before.
            value = value != null && depth == 0 && words.is(Words.STRING) ? value + words.text() : value;
            depth += words.is("(") ? 1 : words.is(")") ? -1 : 0;
        }
        return value;
    }

    /** A piece of unknown value is taken for a name only where a table's name stands, in quotes or not. */
    private void append(@Nullable String piece) {
        text.append(piece == null ? OPEN_NAME : piece);
        if (piece == null && judgeable) {
            judgeable = ++unknownPieces <= MOST_UNKNOWN_PIECES
                    && (endsInTableName(text.toString()) || endsInTableName(text + "\""));
        }
    }

    private static boolean endsInTableName(String sql) {
        Words words = new Words(sql, Syntax.POSTGRESQL, false);
        while (!words.precedes(Words.NOTHING)) {
            words.next();
        }
        return words.wasUnderstood() && words.name.endsWith(OPEN_NAME) && BEFORE_TABLE.contains(words.before);
    }
}

package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Effect.ORDINARY;
import static dev.cistern.internal.sql.Effect.SESSION;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the {@link Effect} of a SQL text, in linear time. Each statement is judged by its first words, where only known
 * verbs are harmless ({@link StatementStart}), and by what the rest of it mentions ({@link StatementRest}).
 */
public final class SqlClassifier {
    private SqlClassifier() {}

    public static Effect classify(String sql, Syntax syntax) {
        return classify(sql, syntax, false);
    }

    /** The flag says that a global temporary table is known to be schema, though the syntax does not say so. */
    public static Effect classify(String sql, Syntax syntax, boolean keepsGlobalTables) {
        boolean keeps = keepsGlobalTables || syntax.keepsGlobalTemporaryTables();
        SqlScanner plain = new SqlScanner(sql, syntax, false);
        Effect effect = read(plain, syntax, keeps);
        boolean wellFormed = plain.token() != Token.MALFORMED;
        if (effect != SESSION && syntax.hasTwoReadings(sql)) {
            SqlScanner escaping = new SqlScanner(sql, syntax, true);
            effect = effect.or(read(escaping, syntax, keeps));
            wellFormed |= escaping.token() != Token.MALFORMED;
        }
        return wellFormed ? effect : SESSION;
    }

    /** Cuts a text at its semicolons, for drivers that take one statement at a time. */
    public static List<String> split(String sql, Syntax syntax) {
        List<String> statements = new ArrayList<>();
        SqlScanner scanner = new SqlScanner(sql, syntax, syntax == Syntax.MYSQL);
        int from = 0;
        boolean empty = true;
        while (scanner.next() != Token.END) {
            if (scanner.token() == Token.MALFORMED) {
                return List.of(sql);
            }
            if (scanner.isSymbol(';')) {
                if (!empty) {
                    statements.add(sql.substring(from, scanner.start()));
                }
                from = scanner.start() + 1;
            }
            empty = scanner.isSymbol(';');
        }
        if (!empty) {
            statements.add(sql.substring(from));
        }
        return statements;
    }

    /** A statement that is malformed under this reading cannot run, but those before it may. */
    private static Effect read(SqlScanner scanner, Syntax syntax, boolean keepsGlobalTables) {
        Effect effect = ORDINARY;
        while (effect != SESSION && !scanner.isOver()) {
            scanner.next();
            Effect statement = StatementStart.read(scanner, syntax)
                    .or(new StatementRest(scanner, syntax, keepsGlobalTables).read());
            if (scanner.token() != Token.MALFORMED) {
                effect = effect.or(statement);
            }
        }
        return scanner.isDoubtful() ? SESSION : effect;
    }
}

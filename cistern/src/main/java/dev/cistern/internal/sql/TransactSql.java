package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Effect.ORDINARY;
import static dev.cistern.internal.sql.Effect.SESSION;
import static dev.cistern.internal.sql.Effect.TRANSACTION;

import dev.cistern.internal.sql.SqlScanner.Token;

/** SQL Server needs no semicolons, so its statements are known by their reserved words, wherever those stand. */
final class TransactSql {
    private TransactSql() {}

    /** Whether a text may start with this keyword, and be judged by its {@link StatementRest} alone. */
    static boolean opensBatch(Keyword verb) {
        return switch (verb) {
            case DECLARE, SET, IF, ELSE, WHILE, BEGIN, END, EXECUTE, PRINT, RETURN, THROW, RAISERROR, WAITFOR -> true;
            default -> false;
        };
    }

    static boolean isTemporaryName(SqlScanner scanner) {
        return scanner.nameStartsWith("#") || (scanner.isSymbol('#') && !SqlScanner.isWordPart(scanner.peek(-1)));
    }

    /** Judges a keyword that the scanner has just left. */
    static Effect after(Keyword keyword, SqlScanner scanner) {
        return switch (keyword) {
            case TRAN, TRANSACTION, COMMIT, ROLLBACK -> TRANSACTION;
            case CURSOR, OPEN, SETUSER, REVERT, DBCC -> SESSION;
            case USE -> scanner.is(Keyword.HINT) || scanner.is(Keyword.PLAN) ? ORDINARY : SESSION;
            // EXECUTE AS switches the user, and EXEC(...) runs a text that we cannot see.
            case EXEC, EXECUTE -> scanner.is(Keyword.AS) || scanner.isSymbol('(') ? SESSION : TRANSACTION;
            case SET -> namesOption(scanner) ? SESSION : ORDINARY;
            default -> ORDINARY;
        };
    }

    /** Unlike a column or a variable, an option is given its value without an equals sign. */
    private static boolean namesOption(SqlScanner scanner) {
        if (scanner.token() != Token.WORD || scanner.is(Keyword.NULL) || scanner.is(Keyword.DEFAULT)) {
            return false;
        }
        scanner.next();
        boolean compound = scanner.token() == Token.SYMBOL && scanner.peek(1) == '=';
        return !(compound || scanner.isSymbol('=') || scanner.isSymbol('.'));
    }
}

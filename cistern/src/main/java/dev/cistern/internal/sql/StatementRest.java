package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Effect.ORDINARY;
import static dev.cistern.internal.sql.Effect.SESSION;

import dev.cistern.internal.sql.SqlScanner.Token;

/** Reads the rest of one statement for things that outlive it: variables, temporary objects, locks and settings. */
final class StatementRest {
    private final SqlScanner scanner;
    private final Syntax syntax;
    private final boolean keepsGlobalTables;
    private boolean updates;
    private boolean inSetConfig;

    /** Whether the last token that was taken is a comma. */
    private boolean inList;

    StatementRest(SqlScanner scanner, Syntax syntax, boolean keepsGlobalTables) {
        this.scanner = scanner;
        this.syntax = syntax;
        this.keepsGlobalTables = keepsGlobalTables;
    }

    Effect read() {
        Effect effect = ORDINARY;
        while (!scanner.atStatementEnd()) {
            effect = effect.or(phrase());
        }
        return effect;
    }

    /** Takes one token, and those after it that it gives a meaning to. */
    private Effect phrase() {
        Keyword keyword = scanner.keyword();
        boolean listed = inList;
        inList = scanner.isSymbol(',');
        if (keyword == Keyword.NONE) {
            boolean lasting = isUserVariable() || isTemporaryName();
            if (inSetConfig) {
                scanner.next();
            } else {
                scanner.nextOfNote();
            }
            return lasting ? SESSION : ORDINARY;
        }
        boolean mayBeCode = keyword == Keyword.SET_CONFIG || Keyword.SESSION_NAMES.contains(keyword);
        boolean used = mayBeCode && isUsed(keyword, listed);
        scanner.next();
        if (mayBeCode) {
            return !used ? ORDINARY : keyword == Keyword.SET_CONFIG && isLocalSetConfig() ? Effect.LOCAL : SESSION;
        }
        Effect effect = after(keyword);
        return syntax == Syntax.SQL_SERVER ? effect.or(TransactSql.after(keyword, scanner)) : effect;
    }

    /** Whether the name in view stands for the server's own code, and not for a column or a table. */
    private boolean isUsed(Keyword name, boolean listed) {
        if (Keyword.PROCEDURES.contains(name)) {
            return scanner.calls().isProcedure(scanner.start());
        } else if (Keyword.PACKAGES.contains(name)) {
            return scanner.calls().isPackage(scanner.start());
        } else if (name == Keyword.PG_TEMP) {
            // A search path makes new tables temporary by having this schema first, and not by listing it later.
            return !listed || scanner.peekNext() == '.';
        }
        return scanner.calls().isFunction(scanner.start());
    }

    private Effect after(Keyword keyword) {
        updates |= keyword == Keyword.UPDATE;
        boolean lasting = switch (keyword) {
            case CREATE -> qualifiesAsTemporary() || dropsDatabase();
            case DROP -> dropsDatabase();
            case INSERT, MERGE -> scanner.skip(Keyword.INTO) && isForeignTemporary();
            case INTO -> isForeignTemporary() || (syntax.selectsIntoTemporary() && qualifiesAsTemporary());
            case TABLE -> isForeignTemporary();
            case TEMP -> syntax == Syntax.SQLITE && scanner.isSymbol('.');
            case PG_SETTINGS -> updates;
            case EXECUTE -> scanner.isInBlock();
            default -> false;
        };
        return lasting ? SESSION : ORDINARY;
    }

    private boolean qualifiesAsTemporary() {
        boolean inSchema = false;
        while (true) {
            inSchema |= scanner.is(Keyword.GLOBAL) && keepsGlobalTables;
            switch (scanner.keyword()) {
                case OR, REPLACE, GLOBAL, LOCAL, PRIVATE, CACHED, MEMORY, SET, MULTISET -> scanner.next();
                case TEMP, TEMPORARY, VOLATILE -> {
                    return !inSchema;
                }
                default -> {
                    return false;
                }
            }
        }
    }

    /** A session whose current database is dropped has none, even once another of that name exists. */
    private boolean dropsDatabase() {
        return syntax == Syntax.MYSQL && (scanner.is(Keyword.DATABASE) || scanner.is(Keyword.SCHEMA));
    }

    /** An unknown database may be a relative of SQL Server or of MySQL. */
    private boolean isForeignTemporary() {
        return syntax == Syntax.GENERIC && (scanner.isSymbol('#') || scanner.isSymbol('@'));
    }

    /** Whether the call's last argument is the constant true, and the others are harmless. */
    private boolean isLocalSetConfig() {
        if (inSetConfig || !scanner.skip('(')) {
            return false;
        }
        inSetConfig = true;
        boolean harmless = true;
        boolean local = false;
        for (int depth = 1; depth > 0 && !scanner.atStatementEnd(); ) {
            if (scanner.skip(',')) {
                local = skipTrue() && depth == 1 && scanner.isSymbol(')');
            } else {
                depth += scanner.isSymbol('(') ? 1 : scanner.isSymbol(')') ? -1 : 0;
                harmless &= phrase() == ORDINARY;
            }
        }
        inSetConfig = false;
        return local && harmless;
    }

    private boolean skipTrue() {
        if (!scanner.is(Keyword.TRUE) && !(scanner.token() == Token.STRING && SessionCode.isTrue(scanner.content()))) {
            return false;
        }
        scanner.next();
        if (scanner.skip(':') && scanner.isSymbol(':') && scanner.ahead().nameStartsWith("bool")) {
            scanner.next();
            scanner.next();
        }
        return true;
    }

    private boolean isUserVariable() {
        if (!scanner.isSymbol('@') || !syntax.hasUserVariables()) {
            return false;
        }
        boolean systemVariable = scanner.peek(-1) == '@' || scanner.peek(1) == '@';
        boolean hostOfAccount = scanner.peek(-1) == '\'' && scanner.peek(1) == '\'';
        return !systemVariable && !hostOfAccount;
    }

    private boolean isTemporaryName() {
        return switch (syntax) {
            case POSTGRESQL -> scanner.nameStartsWith("pg_temp_");
            case SQL_SERVER -> TransactSql.isTemporaryName(scanner);
            // SQLite takes a string for a name where only a name can stand.
            case SQLITE -> scanner.token() == Token.STRING && scanner.peekNext() == '.';
            default -> false;
        };
    }
}

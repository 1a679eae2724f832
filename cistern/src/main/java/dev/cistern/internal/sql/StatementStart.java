package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Effect.ORDINARY;
import static dev.cistern.internal.sql.Effect.SESSION;
import static dev.cistern.internal.sql.Effect.TRANSACTION;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.Set;

/** Judges the first words of a statement, and leaves the scanner at the first one that the {@link StatementRest} must see. */
final class StatementStart {
    /** DuckDB's ways to begin a query, and Teradata's short SELECT. */
    private static final Set<String> FOREIGN_QUERY_VERBS =
            Set.of("from", "summarize", "pivot", "pivot_wider", "unpivot", "pivot_longer", "sel");

    /** DuckDB's pragmas that only look, besides those that it shares with SQLite. */
    private static final Set<String> FOREIGN_LOOKING_PRAGMAS = Set.of(
            "collations",
            "database_size",
            "functions",
            "metadata_info",
            "platform",
            "show",
            "show_databases",
            "show_tables",
            "show_tables_expanded",
            "storage_info",
            "user_agent",
            "version");

    private StatementStart() {}

    static Effect read(SqlScanner scanner, Syntax syntax) {
        // JDBC's {call p} and {? = call p}, and a query in parentheses.
        while (scanner.isSymbol('(') || scanner.isSymbol('{') || scanner.isSymbol('?') || scanner.isSymbol('=')) {
            scanner.next();
        }
        if (scanner.atStatementEnd() || (syntax == Syntax.SQL_SERVER && TransactSql.opensBatch(scanner.keyword()))) {
            return ORDINARY;
        }
        if (syntax == Syntax.ORACLE && (scanner.is(Keyword.BEGIN) || scanner.is(Keyword.DECLARE))) {
            scanner.enterBlock();
            return ORDINARY;
        }
        return switch (scanner.keyword()) {
            case SELECT, INSERT, UPDATE, DELETE, WITH, MERGE, VALUES, TABLE, REPLACE, UPSERT, COPY -> ORDINARY;
            case CREATE, DROP, TRUNCATE, RENAME, GRANT, REVOKE, COMMENT, REASSIGN, REFRESH -> ORDINARY;
            case SHOW, EXPLAIN, DESCRIBE, DESC, SCRIPT, FETCH, MOVE, CLOSE, NOTIFY, KILL -> ORDINARY;
            case ANALYZE, ANALYSE, VACUUM, REINDEX, CLUSTER, CHECKPOINT, OPTIMIZE, REPAIR, CHECK, CHECKSUM -> ORDINARY;
            case COMMIT, ROLLBACK, END, ABORT, SAVEPOINT, SAVE, RELEASE, XA -> TRANSACTION;
            case CALL, EXEC -> syntax.letsRoutinesBegin() ? TRANSACTION : ORDINARY;
            case LOCK -> syntax == Syntax.POSTGRESQL || syntax == Syntax.ORACLE ? ORDINARY : SESSION;
            case LOAD -> syntax == Syntax.MYSQL ? ORDINARY : SESSION;
            case ALTER -> past(scanner).is(Keyword.SESSION) ? SESSION : ORDINARY;
            case START -> past(scanner).is(Keyword.TRANSACTION) ? TRANSACTION : SESSION;
            case PREPARE -> isTwoPhase(past(scanner)) ? TRANSACTION : SESSION;
            case PRAGMA ->
                syntax == Syntax.SQLITE || syntax == Syntax.GENERIC ? pragma(past(scanner), syntax) : SESSION;
            case BEGIN -> begin(past(scanner));
            case SET -> set(past(scanner), syntax);
            default -> isForeignQueryVerb(scanner, syntax) ? ORDINARY : SESSION;
        };
    }

    static boolean isForeignQueryVerb(SqlScanner scanner, Syntax syntax) {
        return syntax == Syntax.GENERIC && FOREIGN_QUERY_VERBS.contains(scanner.name());
    }

    private static SqlScanner past(SqlScanner scanner) {
        scanner.next();
        return scanner;
    }

    private static boolean isTwoPhase(SqlScanner scanner) {
        return scanner.skip(Keyword.TRANSACTION) && (scanner.token() == Token.STRING || scanner.isSymbol('?'));
    }

    private static Effect pragma(SqlScanner scanner, Syntax syntax) {
        if (scanner.peekNext() == '.') {
            past(scanner).next();
        }
        boolean looks = Keyword.LOOKING_PRAGMAS.contains(scanner.keyword())
                || (syntax == Syntax.GENERIC && FOREIGN_LOOKING_PRAGMAS.contains(scanner.name()));
        return looks ? ORDINARY : SESSION;
    }

    private static Effect begin(SqlScanner scanner) {
        return switch (scanner.keyword()) {
            case WORK, TRANSACTION, TRAN, ISOLATION, READ, DEFERRED, IMMEDIATE, EXCLUSIVE, DEFERRABLE -> TRANSACTION;
            case NOT -> past(scanner).is(Keyword.DEFERRABLE) ? TRANSACTION : SESSION;
            // Anything else starts a block of procedural code.
            default -> scanner.atStatementEnd() ? TRANSACTION : SESSION;
        };
    }

    private static Effect set(SqlScanner scanner, Syntax syntax) {
        Effect scoped = switch (scanner.keyword()) {
            case TRANSACTION -> syntax.scopesSetTransaction() ? TRANSACTION : SESSION;
            case LOCAL -> syntax.scopesSetLocal() ? Effect.LOCAL : SESSION;
            case CONSTRAINTS -> ORDINARY;
            default -> SESSION;
        };
        if (scoped == SESSION) {
            return setsOnlyAutoCommit(scanner) ? TRANSACTION : SESSION;
        }
        // None of those words is reserved: SET transaction.id = 7 is a setting like any other.
        return past(scanner).token() == Token.SYMBOL || scanner.is(Keyword.TO) ? SESSION : scoped;
    }

    private static boolean setsOnlyAutoCommit(SqlScanner scanner) {
        boolean system = scanner.skip('@');
        if (system && !scanner.skip('@')) {
            return false;
        }
        if (scanner.skip(Keyword.SESSION) && system) {
            scanner.skip('.');
        }
        if (!scanner.skip(Keyword.AUTOCOMMIT)) {
            return false;
        }
        scanner.skip('=');
        return scanner.token() == Token.WORD && past(scanner).atStatementEnd();
    }
}

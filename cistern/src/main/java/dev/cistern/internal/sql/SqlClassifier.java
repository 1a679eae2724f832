package dev.cistern.internal.sql;

import static dev.cistern.internal.sql.Effect.ORDINARY;
import static dev.cistern.internal.sql.Effect.SESSION;
import static dev.cistern.internal.sql.Effect.TRANSACTION;

import dev.cistern.internal.sql.SqlScanner.Token;
import java.util.ArrayList;
import java.util.List;

/**
 * Finds the {@link Effect} of a SQL text, in linear time. A statement is judged by how it starts, where only known verbs
 * are harmless, and then by the names that it mentions.
 */
public final class SqlClassifier {
    private static final String[] ORDINARY_VERBS = words("select insert update delete with merge values table replace "
            + "upsert show explain describe desc analyze analyse vacuum truncate grant revoke comment copy notify "
            + "refresh reindex cluster checkpoint fetch move close rename optimize repair check checksum drop create "
            + "reassign kill");
    private static final String[] TRANSACTION_VERBS = words("commit rollback end abort savepoint release xa save");
    private static final String[] AFTER_BEGIN =
            words("work transaction tran isolation read deferred immediate exclusive deferrable distributed");
    private static final String[] CALL_VERBS = words("call exec");
    private static final String[] BEFORE_TEMPORARY = words("create or replace global local private cached memory");
    private static final String[] SESSION_NAMES = words("pg_advisory_lock pg_advisory_lock_shared pg_try_advisory_lock "
            + "pg_try_advisory_lock_shared pg_temp setseed dblink_connect dblink_connect_u get_lock sp_getapplock "
            + "sp_set_session_context sp_setapprole dbms_session dbms_lock dbms_application_info");

    /** Transact-SQL needs no semicolons, so these count wherever they stand. */
    private static final String[] T_SQL_SESSION_WORDS = words("use setuser cursor rowcount nocount xact_abort "
            + "identity_insert language dateformat datefirst lock_timeout deadlock_priority context_info textsize "
            + "implicit_transactions isolation ansi_nulls ansi_warnings ansi_padding ansi_defaults arithabort "
            + "quoted_identifier concat_null_yields_null noexec parseonly fmtonly statistics sp_executesql");

    private static final String[] T_SQL_TRANSACTION_WORDS = words("tran transaction exec execute");
    private static final String[] T_SQL_BATCH_VERBS = words("declare if while print begin execute");

    private final SqlScanner scanner;
    private final Syntax syntax;
    private Effect effect = ORDINARY;

    /** In a PL/SQL block semicolons separate no SQL statements. */
    private boolean inBlock;

    private SqlClassifier(String sql, Syntax syntax, boolean backslashEscapes) {
        this.scanner = new SqlScanner(sql, syntax, backslashEscapes);
        this.syntax = syntax;
    }

    public static Effect classify(String sql, Syntax syntax) {
        SqlClassifier plain = new SqlClassifier(sql, syntax, false);
        boolean wellFormed = plain.read();
        Effect effect = plain.effect;
        if (effect != SESSION && syntax.mayEscapeWithBackslash() && sql.indexOf('\\') >= 0) {
            SqlClassifier escaping = new SqlClassifier(sql, syntax, true);
            wellFormed |= escaping.read();
            effect = effect.or(escaping.effect);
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

    /** False if the text is malformed under this reading. The statements before the flaw still count. */
    private boolean read() {
        while (effect != SESSION && !isOver()) {
            scanner.next();
            // JDBC's {call p} and {? = call p}, and a query in parentheses.
            while (scanner.isSymbol('(') || scanner.isSymbol('{') || scanner.isSymbol('?') || scanner.isSymbol('=')) {
                scanner.next();
            }
            if (!atStatementEnd()) {
                boolean update = scanner.is("update");
                note(opening());
                rest(update);
            }
        }
        if (scanner.isDoubtful()) {
            note(SESSION);
        }
        return scanner.token() != Token.MALFORMED;
    }

    /** Leaves the scanner at the first token that it has not accounted for. */
    private Effect opening() {
        if (scanner.isAny(ORDINARY_VERBS)) {
            return ORDINARY;
        } else if (scanner.isAny(TRANSACTION_VERBS)) {
            return TRANSACTION;
        } else if (scanner.isAny(CALL_VERBS)) {
            return syntax.letsRoutinesBegin() ? TRANSACTION : ORDINARY;
        } else if (syntax == Syntax.SQL_SERVER && scanner.isAny(T_SQL_BATCH_VERBS)) {
            return ORDINARY;
        } else if (syntax == Syntax.ORACLE && (scanner.is("begin") || scanner.is("declare"))) {
            inBlock = true;
            return ORDINARY;
        } else if (skip("set")) {
            return set();
        } else if (skip("begin")) {
            // Anything else after BEGIN starts a block of procedural code.
            return atStatementEnd() || scanner.isAny(AFTER_BEGIN) ? TRANSACTION : SESSION;
        } else if (skip("start") || skip("prepare")) {
            return scanner.is("transaction") ? TRANSACTION : SESSION;
        } else if (skip("alter")) {
            return scanner.is("session") ? SESSION : ORDINARY;
        }
        return scanner.is("lock") && (syntax == Syntax.POSTGRESQL || syntax == Syntax.ORACLE) ? ORDINARY : SESSION;
    }

    private Effect set() {
        if (scanner.is("transaction")) {
            return syntax.scopesSetTransaction() ? TRANSACTION : SESSION;
        }
        if ((scanner.is("local") && syntax.scopesSetLocal())
                || (scanner.is("constraints") && syntax != Syntax.ORACLE)
                || (scanner.isSymbol('@') && syntax == Syntax.SQL_SERVER)) {
            return ORDINARY;
        }
        while (scanner.isSymbol('@') && (scanner.peek(1) == '@' || scanner.peek(-1) == '@')) {
            scanner.next();
        }
        if (skip("session") && scanner.isSymbol('.')) {
            scanner.next();
        }
        if (!skip("autocommit")) {
            return SESSION;
        }
        if (scanner.isSymbol('=')) {
            scanner.next();
        }
        if (scanner.token() == Token.WORD) {
            scanner.next();
        }
        return atStatementEnd() ? TRANSACTION : SESSION;
    }

    private void rest(boolean update) {
        boolean mayNameTemporary = false;
        boolean afterInsert = false;
        int depth = 0;
        // The depth inside the parentheses of a set_config call, which is local if its last argument is "true".
        int configDepth = -1;
        int towardsLocal = 0;
        for (; effect != SESSION && !atStatementEnd(); scanner.next()) {
            if (scanner.token() == Token.SYMBOL) {
                if (scanner.isSymbol(')') && depth-- == configDepth) {
                    note(towardsLocal == 2 ? ORDINARY : SESSION);
                    configDepth = -1;
                }
                depth += scanner.isSymbol('(') ? 1 : 0;
                note(ofSymbol());
            } else if (scanner.names("set_config")) {
                note(configDepth < 0 ? ORDINARY : SESSION);
                configDepth = depth + 1;
            } else if (scanner.token() != Token.STRING) {
                note(ofName(mayNameTemporary, update));
            }
            towardsLocal = scanner.isSymbol(',') ? 1 : towardsLocal == 1 && scanner.is("true") ? 2 : 0;
            mayNameTemporary = scanner.is("into")
                    ? !afterInsert
                    : scanner.isAny(BEFORE_TEMPORARY) && (mayNameTemporary || scanner.is("create"));
            afterInsert = scanner.is("insert") || scanner.is("merge");
        }
        note(configDepth < 0 ? ORDINARY : SESSION);
    }

    private Effect ofSymbol() {
        if (scanner.isSymbol('@') && syntax.hasUserVariables()) {
            boolean systemVariable = scanner.peek(-1) == '@' || scanner.peek(1) == '@';
            boolean hostOfAccount = scanner.peek(-1) == '\'' && scanner.peek(1) == '\'';
            return systemVariable || hostOfAccount ? ORDINARY : SESSION;
        }
        return scanner.isSymbol('#') && syntax == Syntax.SQL_SERVER ? SESSION : ORDINARY;
    }

    private Effect ofName(boolean mayNameTemporary, boolean update) {
        if (scanner.names("temp") || scanner.names("temporary")) {
            return mayNameTemporary || syntax == Syntax.SQLITE ? SESSION : ORDINARY;
        }
        if ((update && scanner.names("pg_settings")) || (inBlock && scanner.is("execute"))) {
            return SESSION;
        }
        if (syntax == Syntax.SQL_SERVER) {
            if (scanner.isAny(T_SQL_SESSION_WORDS) || isDynamicSql()) {
                return SESSION;
            }
            note(scanner.isAny(T_SQL_TRANSACTION_WORDS) ? TRANSACTION : ORDINARY);
        }
        for (String name : SESSION_NAMES) {
            if (scanner.names(name)) {
                return SESSION;
            }
        }
        return ORDINARY;
    }

    /** {@code EXECUTE AS} switches the user, and {@code EXEC(...)} runs a text that we cannot see. */
    private boolean isDynamicSql() {
        if (!scanner.is("exec") && !scanner.is("execute")) {
            return false;
        }
        note(TRANSACTION);
        scanner.next();
        return scanner.is("as") || scanner.isSymbol('(') || scanner.isSymbol('#') || scanner.isAny(T_SQL_SESSION_WORDS);
    }

    private boolean skip(String keyword) {
        boolean found = scanner.is(keyword);
        if (found) {
            scanner.next();
        }
        return found;
    }

    private boolean atStatementEnd() {
        return isOver() || (scanner.isSymbol(';') && !inBlock);
    }

    private boolean isOver() {
        return scanner.token() == Token.END || scanner.token() == Token.MALFORMED;
    }

    private void note(Effect found) {
        effect = effect.or(found);
    }

    private static String[] words(String spaced) {
        return spaced.split(" ", -1);
    }
}

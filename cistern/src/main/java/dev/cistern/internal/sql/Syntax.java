package dev.cistern.internal.sql;

/** The families of SQL that differ in their quoting, their comments or what their statements do. */
public enum Syntax {
    POSTGRESQL,
    MYSQL,
    H2,
    SQLITE,
    SQL_SERVER,
    ORACLE,
    /** Standard SQL, for a database that we do not know. */
    GENERIC;

    /** Whether a server setting decides if a backslash escapes a quote, so that a text has to be read both ways. */
    boolean mayEscapeWithBackslash() {
        return this == POSTGRESQL || this == MYSQL || this == GENERIC;
    }

    /** Whether this text has to be read both with and without backslash escapes. */
    boolean hasTwoReadings(String sql) {
        return mayEscapeWithBackslash() && sql.indexOf('\\') >= 0;
    }

    boolean nestsComments() {
        return this == POSTGRESQL || this == H2 || this == SQL_SERVER;
    }

    boolean hasDollarQuotes() {
        return this == POSTGRESQL || this == H2;
    }

    boolean quotesWithBackticks() {
        return this == MYSQL || this == H2 || this == SQLITE || this == GENERIC;
    }

    boolean quotesWithBrackets() {
        return this == SQL_SERVER || this == SQLITE;
    }

    /** Whether {@code @name} is a variable that lasts as long as the session. */
    boolean hasUserVariables() {
        return this == MYSQL || this == H2;
    }

    /** Whether {@code SELECT ... INTO TEMP} makes a table. */
    boolean selectsIntoTemporary() {
        return this == POSTGRESQL || this == GENERIC;
    }

    /** Whether {@code CREATE GLOBAL TEMPORARY TABLE} adds to the schema, as the standard says, and not to the session. */
    boolean keepsGlobalTemporaryTables() {
        return this == H2 || this == ORACLE;
    }

    /** Elsewhere {@code SET LOCAL} is another way to write {@code SET SESSION}. */
    boolean scopesSetLocal() {
        return this == POSTGRESQL || this == GENERIC;
    }

    /** Elsewhere {@code SET TRANSACTION} holds for the rest of the session. */
    boolean scopesSetTransaction() {
        return this != H2 && this != SQL_SERVER;
    }

    /** Whether a procedure called under auto-commit can leave a transaction open. */
    boolean letsRoutinesBegin() {
        return this == MYSQL || this == SQL_SERVER;
    }
}

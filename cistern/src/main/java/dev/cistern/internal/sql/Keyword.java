package dev.cistern.internal.sql;

import java.util.EnumSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The words that bear on an {@link Effect} or a {@link Footprint}. Looking one up allocates nothing. */
enum Keyword {
    /** Any other token. */
    NONE,

    // Verbs.
    ABORT,
    ALTER,
    ANALYSE,
    ANALYZE,
    BEGIN,
    CALL,
    CHECK,
    CHECKPOINT,
    CHECKSUM,
    CLOSE,
    CLUSTER,
    COMMENT,
    COMMIT,
    COPY,
    CREATE,
    DBCC,
    DECLARE,
    DELETE,
    DESC,
    DESCRIBE,
    DROP,
    ELSE,
    END,
    EXEC,
    EXECUTE,
    EXPLAIN,
    FETCH,
    GET,
    GRANT,
    IF,
    INSERT,
    KILL,
    LOAD,
    LOCK,
    MERGE,
    MOVE,
    NOTIFY,
    OPEN,
    OPTIMIZE,
    PRAGMA,
    PREPARE,
    PRINT,
    RAISERROR,
    REASSIGN,
    REFRESH,
    REINDEX,
    RELEASE,
    RENAME,
    REPAIR,
    REPLACE,
    RETURN,
    REVERT,
    REVOKE,
    ROLLBACK,
    SAVE,
    SAVEPOINT,
    SCRIPT,
    SELECT,
    SET,
    SETUSER,
    SHOW,
    START,
    TABLE,
    THROW,
    TRUNCATE,
    UPDATE,
    UPSERT,
    USE,
    VACUUM,
    VALUES,
    WAITFOR,
    WHILE,
    WITH,
    XA,

    // What follows them.
    AS,
    AUTOCOMMIT,
    CACHED,
    CONSTRAINTS,
    CURSOR,
    DATABASE,
    DEFAULT,
    DEFERRABLE,
    DEFERRED,
    DIAGNOSTICS,
    DUAL,
    EXCLUSIVE,
    EXISTS,
    FALSE,
    FROM,
    GLOBAL,
    HINT,
    IGNORE,
    IMMEDIATE,
    INDEX,
    INTO,
    ISOLATION,
    LOCAL,
    MATERIALIZED,
    MEMORY,
    MULTISET,
    NOT,
    NULL,
    OR,
    PLAN,
    PRIVATE,
    READ,
    REFERENCES,
    SCHEMA,
    SESSION,
    TEMPORARY,
    TO,
    TRAN,
    TRANSACTION,
    TRUE,
    UNIQUE,
    USING,
    VIEW,
    VOLATILE,
    WORK,

    // Words that tell of keys, row counts and locks.
    CHANGES,
    CURRENT,
    CURRENT_IDENTITY_VALUE,
    CURRVAL,
    DO,
    ERRORS,
    ERROR_COUNT,
    FLUSH,
    FOR,
    FOUND_ROWS,
    IDENTITY,
    IDENTITY_VAL_LOCAL,
    INSERT_ID,
    KEY,
    LASTVAL,
    LAST_INSERT_ID,
    LAST_INSERT_ROWID,
    NEXT,
    NEXTVAL,
    PG_ADVISORY_UNLOCK,
    PG_ADVISORY_UNLOCK_ALL,
    PG_ADVISORY_UNLOCK_SHARED,
    PREVIOUS,
    PREVVAL,
    RELEASE_ALL_LOCKS,
    RELEASE_LOCK,
    REQUEST,
    ROWCOUNT,
    ROW_COUNT,
    SCOPE_IDENTITY,
    SETVAL,
    SP_RELEASEAPPLOCK,
    SQL_CALC_FOUND_ROWS,
    UNLOCK,
    VALUE,
    WARNINGS,
    WARNING_COUNT,

    // SQLite's pragmas that only look.
    COLLATION_LIST,
    COMPILE_OPTIONS,
    DATABASE_LIST,
    FOREIGN_KEY_CHECK,
    FOREIGN_KEY_LIST,
    INDEX_INFO,
    INDEX_LIST,
    INDEX_XINFO,
    INTEGRITY_CHECK,
    QUICK_CHECK,
    TABLE_INFO,
    TABLE_LIST,
    TABLE_XINFO,
    USER_VERSION,
    WAL_CHECKPOINT,

    // Names, which count in quotes too.
    TEMP,
    SET_CONFIG,
    PG_SETTINGS,

    // Names whose use changes the session: a schema, functions, procedures and packages.
    PG_TEMP,
    PG_ADVISORY_LOCK,
    PG_ADVISORY_LOCK_SHARED,
    PG_TRY_ADVISORY_LOCK,
    PG_TRY_ADVISORY_LOCK_SHARED,
    SETSEED,
    SET_LIMIT,
    DBLINK_CONNECT,
    DBLINK_CONNECT_U,
    GET_LOCK,
    LOAD_EXTENSION,
    SP_EXECUTESQL,
    SP_GETAPPLOCK,
    SP_SETAPPROLE,
    SP_SET_SESSION_CONTEXT,
    DBMS_APPLICATION_INFO,
    DBMS_LOCK,
    DBMS_SESSION;

    static final Set<Keyword> VALUE_WORDS = EnumSet.of(NULL, TRUE, FALSE, DEFAULT);
    static final Set<Keyword> LOOKING_PRAGMAS = EnumSet.range(COLLATION_LIST, WAL_CHECKPOINT);
    static final Set<Keyword> NAMES = EnumSet.range(TEMP, DBMS_SESSION);
    static final Set<Keyword> SESSION_NAMES = EnumSet.range(PG_TEMP, DBMS_SESSION);
    static final Set<Keyword> FUNCTION_WORDS = EnumSet.range(CHANGES, DBMS_SESSION);
    static final Set<Keyword> PROCEDURES = EnumSet.range(SP_EXECUTESQL, SP_SET_SESSION_CONTEXT);
    static final Set<Keyword> PACKAGES = EnumSet.range(DBMS_APPLICATION_INFO, DBMS_SESSION);

    /** This table is mostly empty, so that a word that is no keyword usually misses at once. */
    private static final @Nullable Keyword[] BY_HASH = new Keyword[2048];

    private static final int CASE_BIT = 0x20;

    static {
        for (Keyword keyword : EnumSet.complementOf(EnumSet.of(NONE))) {
            int index = hash(keyword.name(), 0, keyword.name().length());
            while (BY_HASH[index] != null) {
                index = (index + 1) % BY_HASH.length;
            }
            BY_HASH[index] = keyword;
        }
    }

    /** The keyword that this part of a text spells, in any case. */
    static Keyword of(String sql, int start, int end) {
        if (end - start < 2) {
            return NONE;
        }
        for (int index = hash(sql, start, end); ; index = (index + 1) % BY_HASH.length) {
            Keyword candidate = BY_HASH[index];
            if (candidate == null) {
                return NONE;
            } else if (candidate.isSpelled(sql, start, end)) {
                return candidate;
            }
        }
    }

    private static int hash(String text, int start, int end) {
        int first = text.charAt(start) | CASE_BIT;
        int second = text.charAt(start + 1) | CASE_BIT;
        int last = text.charAt(end - 1) | CASE_BIT;
        return (((first * 61 + second) * 61 + last) * 61 + end - start) & (BY_HASH.length - 1);
    }

    private boolean isSpelled(String sql, int start, int end) {
        String spelling = name();
        if (spelling.length() != end - start) {
            return false;
        }
        for (int i = 0; i < spelling.length(); i++) {
            char c = sql.charAt(start + i);
            if ((c >= 'a' && c <= 'z' ? c - CASE_BIT : c) != spelling.charAt(i)) {
                return false;
            }
        }
        return true;
    }
}

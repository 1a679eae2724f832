package dev.cistern.internal.sql;

/**
 * Flags for how a text deals with what a MariaDB or MySQL session remembers of earlier statements. The first three are the
 * answers that a text may ask for. They are bits, so that following them allocates nothing.
 */
public final class Diagnostics {
    public static final int ROW_COUNT = 1;
    public static final int FOUND_ROWS = 2;
    public static final int WARNINGS = 4;
    public static final int ANSWERS = ROW_COUNT | FOUND_ROWS | WARNINGS;

    /** The text has {@code SQL_CALC_FOUND_ROWS}, so a question will follow. */
    public static final int COUNTS_ROWS = 8;

    /** The text runs a query, or a procedure that may run one. */
    public static final int SELECTS = 16;

    /** The text is sure to read or write a table. */
    public static final int USES_TABLE = 32;

    /** The text has a {@code LOAD}, which uses a table but runs no query. */
    public static final int LOADS = 64;

    private Diagnostics() {}
}

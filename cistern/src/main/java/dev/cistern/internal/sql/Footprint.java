package dev.cistern.internal.sql;

/**
 * What ties a SQL text to the statements that ran before and after it on the same connection.
 *
 * @param writes whether it may be more than a query
 * @param generates whether it may generate a key or draw from a sequence
 * @param asksKey whether it asks for a key that an earlier statement generated
 * @param asksPrevious whether it asks about the statement just before it: its row count or its warnings
 * @param several whether it may have more than one result
 * @param onlyPrepares whether each of its statements is a {@code SET} or a {@code CREATE}, which serve later ones
 * @param onlyInserts whether it is one insert, which can draw a key only for the rows that it adds
 * @param mayAddNoRow whether it has an insert that may well add no row, such as an {@code INSERT IGNORE}
 * @param diagnostics its {@link Diagnostics} flags, which only MySQL's syntax has
 */
public record Footprint(
        boolean writes,
        boolean generates,
        boolean asksKey,
        boolean asksPrevious,
        boolean several,
        boolean onlyPrepares,
        boolean onlyInserts,
        boolean mayAddNoRow,
        int diagnostics,
        LockCalls locks) {
    /** That of a text which is tied to nothing. */
    public static final Footprint NONE =
            new Footprint(false, false, false, false, false, false, false, false, 0, LockCalls.NONE);

    /** Reads the text both ways where a backslash may or may not escape a quote. */
    public static Footprint of(String sql, Syntax syntax) {
        Footprint plain = new FootprintReader(sql, syntax, false).read();
        if (!syntax.hasTwoReadings(sql)) {
            return plain;
        }
        Footprint other = new FootprintReader(sql, syntax, true).read();
        return new Footprint(
                plain.writes || other.writes,
                plain.generates && other.generates,
                plain.asksKey || other.asksKey,
                plain.asksPrevious || other.asksPrevious,
                plain.several || other.several,
                plain.onlyPrepares && other.onlyPrepares,
                plain.onlyInserts && other.onlyInserts,
                plain.mayAddNoRow || other.mayAddNoRow,
                plain.diagnostics | other.diagnostics,
                (syntax == Syntax.MYSQL ? other : plain).locks);
    }
}

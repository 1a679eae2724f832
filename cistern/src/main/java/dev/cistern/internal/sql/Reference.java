package dev.cistern.internal.sql;

/**
 * A use of a name that may make the server run code.
 *
 * @param name in lower case and without its schema, so that all objects of one name count as one
 */
public record Reference(Use use, String name) {
    /** Stands for a name that is known only at run time. */
    public static final String ANY = "*";

    public enum Use {
        CALL,
        READ,
        INSERT,
        UPDATE,
        DELETE,
        /** This use includes the refresh of a materialized view. */
        TRUNCATE,
        /** MySQL's {@code SET} of a name that is either a parameter or a system variable. */
        ASSIGN,
        /** Any DDL, which fires event triggers. Its name is {@link #ANY}. */
        DEFINE
    }

    // A record's own equals and hashCode are linked at first use, which costs a cold JVM tens of milliseconds.

    @Override
    public boolean equals(Object other) {
        return other instanceof Reference that && use == that.use && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return 31 * name.hashCode() + use.hashCode();
    }
}

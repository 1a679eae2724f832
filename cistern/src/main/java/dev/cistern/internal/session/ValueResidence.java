package dev.cistern.internal.session;

import dev.cistern.internal.sql.Syntax;
import java.io.InputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Connection;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Tells where one connection's LOBs, arrays and streams keep their data. A class that is not known needs the session. */
public final class ValueResidence {
    public enum Place {
        /** Nothing that is done with it reaches the connection. */
        MEMORY,
        /** Only a change reaches the connection. */
        MEMORY_FOR_READING,
        SESSION
    }

    private static final Set<String> IN_MEMORY = Set.of(
            "java.io.ByteArrayInputStream",
            "java.io.CharArrayReader",
            "java.io.StringReader",
            "javax.sql.rowset.serial.SerialBlob",
            "javax.sql.rowset.serial.SerialClob",
            "org.postgresql.jdbc.PgSQLXML",
            "org.hsqldb.jdbc.JDBCBlob",
            "org.hsqldb.jdbc.JDBCClob",
            "org.hsqldb.jdbc.JDBCNClob",
            "org.hsqldb.jdbc.JDBCArrayBasic",
            "org.duckdb.DuckDBArray",
            "org.duckdb.DuckDBStruct",
            "org.duckdb.DuckDBResultSet$DuckDBBlobResult");

    /** SQL Server's driver reads a LOB into memory when its result closes. */
    private static final Set<String> READ_FROM_MEMORY = Set.of(
            "org.h2.jdbc.JdbcArray",
            "org.hsqldb.jdbc.JDBCArray",
            "com.microsoft.sqlserver.jdbc.SQLServerBlob",
            "com.microsoft.sqlserver.jdbc.SQLServerClob",
            "com.microsoft.sqlserver.jdbc.SQLServerNClob");

    private final Connection raw;
    private final Syntax syntax;

    /** The element types of which pgjdbc has looked up all that it needs on this connection. */
    private final Set<String> knownElementTypes = new HashSet<>();

    ValueResidence(Connection raw, Syntax syntax) {
        this.raw = raw;
        this.syntax = syntax;
    }

    /** Must be asked during the loan, because the answer may take a query. */
    public Place of(Object value) {
        String name = value.getClass().getName();
        // These drivers get each value whole with its row, unless MySQL's is told to emulate locators.
        boolean cameWithRow = (syntax == Syntax.MYSQL || syntax == Syntax.SQLITE) && !name.contains("Locator");
        try {
            if (cameWithRow
                    || IN_MEMORY.contains(name)
                    || (name.equals("org.postgresql.jdbc.PgArray") && needsNoMoreQueries((Array) value))) {
                return Place.MEMORY;
            }
            if (READ_FROM_MEMORY.contains(name)) {
                return Place.MEMORY_FOR_READING;
            }
            if (syntax == Syntax.H2 && !raw.getMetaData().getURL().contains("://")) {
                // Embedded H2 reads a LOB from its store, with no session in between.
                return isReadingStream(value) ? Place.MEMORY : Place.MEMORY_FOR_READING;
            }
        } catch (SQLException e) {
            // The borrower meets the same error when it uses the value, and that call is guarded.
        }
        return Place.SESSION;
    }

    public static boolean isReadingStream(@Nullable Object value) {
        return value instanceof InputStream || value instanceof Reader;
    }

    /** pgjdbc has the elements in memory, but asks the server about their type the first time that it reads them. */
    private synchronized boolean needsNoMoreQueries(Array array) throws SQLException {
        String type = array.getBaseTypeName();
        if (!knownElementTypes.contains(type)) {
            array.getBaseType();
            array.getArray();
            String unused = array.toString();
            knownElementTypes.add(type);
        }
        return true;
    }
}

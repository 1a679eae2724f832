package dev.cistern.testkit.stub;

import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.sql.DatabaseMetaData;
import java.sql.ResultSet;
import java.sql.Statement;
import org.jspecify.annotations.Nullable;

/** The harmless answer for each return type. */
final class Defaults {
    private Defaults() {}

    static @Nullable Object of(Class<?> type, JdbcStub parent) {
        if (type == void.class) return null;
        if (type.isPrimitive()) return java.lang.reflect.Array.get(java.lang.reflect.Array.newInstance(type, 1), 0);
        if (type.isArray()) return java.lang.reflect.Array.newInstance(type.getComponentType(), 0);
        if (type == InputStream.class) return InputStream.nullInputStream();
        if (type == OutputStream.class) return OutputStream.nullOutputStream();
        if (type == Reader.class) return Reader.nullReader();
        if (type == Writer.class) return Writer.nullWriter();
        if (type == ResultSet.class) return new ResultSetStub(parent, null).proxy();
        if (type == Statement.class) return new StatementStub(parent, type, null).proxy();
        if (type == DatabaseMetaData.class) return new MetaDataStub(parent).proxy();
        if (type.isInterface() && type.getPackageName().equals("java.sql")) {
            return new JdbcStub(parent.session, parent, type).proxy();
        }
        return null;
    }
}

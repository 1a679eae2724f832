package dev.cistern.internal.dialect.registry;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.mysql.MySqlDialect;
import dev.cistern.internal.dialect.postgres.PostgresDialect;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Picks a dialect. */
public final class Dialects {
    public static final Dialect GENERIC = new GenericDialect(false);

    /** Generic too, but its global temporary tables are schema, as in the standard. In Snowflake they are a session's. */
    private static final Dialect STANDARD = new GenericDialect(true);

    /** Enough for "jdbc", a wrapper such as p6spy, and the driver. Later words are the user's own. */
    private static final int FAMILY_WORDS = 3;

    private Dialects() {}

    /** By the first word that names a family, in a URL's scheme, a class name or a product name. */
    public static Dialect named(@Nullable String text) {
        String name = text == null ? "" : text.toLowerCase(Locale.ROOT).replace("sql server", "sqlserver");
        String[] words = name.split("/", 2)[0].split("[.:+ ]", -1);
        for (int i = 0; i < Math.min(words.length, FAMILY_WORDS); i++) {
            Dialect dialect = switch (words[i]) {
                case "postgresql" -> PostgresDialect.INSTANCE;
                case "mariadb", "mysql" -> MySqlDialect.INSTANCE;
                case "h2" -> H2Dialect.INSTANCE;
                case "sqlite" -> SqliteDialect.INSTANCE;
                case "duckdb" -> DuckDbDialect.INSTANCE;
                case "sqlserver" -> SqlServerDialect.INSTANCE;
                case "oracle" -> OracleDialect.INSTANCE;
                case "hsql", "firebird", "db2" -> STANDARD;
                default -> null;
            };
            if (dialect != null) {
                return dialect;
            }
        }
        return GENERIC;
    }
}

package dev.cistern.internal.dialect;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Picks a dialect. */
public final class Dialects {
    public static final Dialect GENERIC = new GenericDialect();

    private Dialects() {}

    /** By the first word that names a family, in a URL's scheme, a class name or a product name. */
    public static Dialect named(@Nullable String text) {
        String name = text == null ? "" : text.toLowerCase(Locale.ROOT);
        int schemeEnd = name.indexOf('/');
        for (String word : (schemeEnd < 0 ? name : name.substring(0, schemeEnd)).split("[.: ]", 6)) {
            Dialect dialect = switch (word) {
                case "postgresql" -> PostgresDialect.INSTANCE;
                case "mariadb", "mysql" -> MySqlDialect.INSTANCE;
                case "h2" -> H2Dialect.INSTANCE;
                case "sqlite" -> SqliteDialect.INSTANCE;
                case "sqlserver", "microsoft" -> SqlServerDialect.INSTANCE;
                case "oracle" -> OracleDialect.INSTANCE;
                default -> null;
            };
            if (dialect != null) {
                return dialect;
            }
        }
        return GENERIC;
    }
}

package dev.cistern.internal.movable;

import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.sql.SoleTarget;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.TextCache;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Tells whether a pool's sessions may have tables whose rows belong to the session, though no borrower's SQL made them.
 * A write to such a table looks like any other, and its rows would not follow the handle to its next connection.
 */
final class TemporaryTables {
    private static final Pattern MAKES_ONE =
            Pattern.compile("(?i)\\btemp(orary)?\\s+table\\b|\\bpg_temp\\.|\\btable\\s+#");

    private static final Pattern WORD = Pattern.compile("[\\p{L}\\p{N}_$#]+");

    private static final String ORACLE_TABLES =
            "select owner table_schem, table_name from all_tables where duration = 'SYS$SESSION'";

    /** Another program may make a table, so the catalog is read again after this long. */
    private static final long LIST_LIFE = TimeUnit.MINUTES.toNanos(1);

    /**
     * Tables are known by the last word of their names, in capitals, however SQL may quote them.
     *
     * @param schemas for each name, the schemas that have such a table. The name of an unknown schema is empty
     * @param ordinary whether a qualified name has been found to be an ordinary table's
     */
    private record Listed(Map<String, Set<String>> schemas, Map<String, Boolean> ordinary, long at) {}

    private final PoolTime time;
    private final TextCache<Boolean> makesOne =
            TextCache.readBy(sql -> MAKES_ONE.matcher(sql).find());

    private volatile @Nullable Boolean answer;
    private volatile @Nullable Listed listed;

    TemporaryTables(PoolTime time) {
        this.time = time;
    }

    boolean mayExist(BorrowedSession on) throws SQLException {
        return on.mayHaveSetUpTable() || mayBeInCatalog(on);
    }

    /** Whether this write may change such a table. If its target cannot be told, any word of it counts. */
    boolean isOneIn(String sql, BorrowedSession on) throws SQLException {
        boolean namesSetUpTable = on.namesSetUpTable(sql);
        Listed known = mayBeInCatalog(on) ? inCatalog(sql, on) : null;
        if (!namesSetUpTable && (known == null || !isNamed(sql, known.schemas.keySet()))) {
            return false;
        }
        SoleTarget target = SoleTarget.of(sql, on.dialect().syntax());
        return target == null
                || (namesSetUpTable && (on.awaitsTableLookUp() || on.namesSetUpTable(target.table())))
                || (known != null && isListed(target, known, on));
    }

    private static boolean isListed(SoleTarget target, Listed known, BorrowedSession on) throws SQLException {
        Set<String> schemas = known.schemas.get(lastWord(target.table()));
        if (schemas == null) {
            return false;
        }
        try {
            String schema = target.schema().isEmpty() ? on.connection().getSchema() : target.schema();
            if (schema == null || schemas.contains("") || schemas.contains(lastWord(schema))) {
                return true;
            }
            // The name may still be a synonym for the temporary table of another schema.
            String name = schema + "." + target.table();
            Boolean ordinary = known.ordinary.get(name);
            if (ordinary == null) {
                ordinary = isOrdinary(schema, target.table(), on);
                known.ordinary.put(name, ordinary);
            }
            return !ordinary;
        } catch (SQLException | RuntimeException e) {
            if (!on.isOn()) {
                throw e;
            }
            return true;
        }
    }

    private static boolean isOrdinary(String schema, String table, BorrowedSession on) throws SQLException {
        Map<String, Set<String>> found = new HashMap<>();
        String[] types = {"TABLE"};
        addNames(on.connection().getMetaData().getTables(null, capitals(schema), capitals(table), types), found);
        return found.getOrDefault(lastWord(table), Set.of()).contains(lastWord(schema));
    }

    private Listed inCatalog(String sql, BorrowedSession on) throws SQLException {
        Listed known = listed;
        if (known == null || time.now() - known.at > LIST_LIFE) {
            known = new Listed(list(on), new ConcurrentHashMap<>(), time.now());
            listed = known;
        }
        if (makesOne.of(sql)) {
            listed = null;
        }
        return known;
    }

    private static Map<String, Set<String>> list(BorrowedSession on) throws SQLException {
        Map<String, Set<String>> names = new HashMap<>();
        try {
            if (on.dialect().syntax() == Syntax.ORACLE) {
                // Oracle's driver lists them as ordinary tables.
                try (Statement statement = on.connection().createStatement()) {
                    addNames(statement.executeQuery(ORACLE_TABLES), names);
                }
            } else {
                String[] types = typesOf(on);
                // A driver may take no types for all types.
                if (types.length > 0) {
                    addNames(on.connection().getMetaData().getTables(null, null, "%", types), names);
                }
            }
        } catch (SQLException | RuntimeException e) {
            if (!on.isOn()) {
                throw e;
            }
        }
        return names;
    }

    private static void addNames(ResultSet tables, Map<String, Set<String>> names) throws SQLException {
        try (tables) {
            while (tables.next()) {
                String schema = lastWord(Objects.requireNonNullElse(tables.getString("TABLE_SCHEM"), ""));
                names.computeIfAbsent(lastWord(tables.getString("TABLE_NAME")), unused -> new HashSet<>())
                        .add(schema);
            }
        }
    }

    private static String lastWord(String name) {
        return WORD.matcher(name)
                .results()
                .reduce((earlier, later) -> later)
                .map(word -> capitals(word.group()))
                .orElse("");
    }

    private static String capitals(String name) {
        return name.toUpperCase(Locale.ROOT);
    }

    private static boolean isNamed(String sql, Set<String> names) {
        return !names.isEmpty() && WORD.matcher(sql).results().anyMatch(word -> names.contains(capitals(word.group())));
    }

    private boolean mayBeInCatalog(BorrowedSession on) throws SQLException {
        Boolean known = answer;
        if (known == null) {
            Syntax syntax = on.dialect().syntax();
            // H2's global temporary tables share their rows, and the other known families have none.
            known = syntax == Syntax.ORACLE
                    || (syntax == Syntax.GENERIC && (on.dialect().keepsGlobalTables() || isListedByDriver(on)));
            answer = known;
        }
        return known;
    }

    private static boolean isListedByDriver(BorrowedSession on) throws SQLException {
        try {
            return typesOf(on).length > 0;
        } catch (SQLException | RuntimeException e) {
            if (!on.isOn()) {
                throw e;
            }
            // A driver that cannot say has ruled nothing out.
            return true;
        }
    }

    /** The driver's names for the types of such tables. */
    private static String[] typesOf(BorrowedSession on) throws SQLException {
        List<String> found = new ArrayList<>();
        try (ResultSet types = on.connection().getMetaData().getTableTypes()) {
            while (types.next()) {
                String type = String.valueOf(types.getString(1));
                String capitals = type.toUpperCase(Locale.ROOT);
                if (capitals.contains("TEMP") && !capitals.contains("LOCAL")) {
                    found.add(type);
                }
            }
        }
        return found.toArray(String[]::new);
    }
}

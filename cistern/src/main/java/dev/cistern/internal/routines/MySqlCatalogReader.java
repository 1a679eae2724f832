package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Apostrophes;
import dev.cistern.internal.sql.Outline;
import dev.cistern.internal.sql.Reach;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.Reference.Use;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.Trait;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** Reads what one account may see of the catalog of MariaDB or MySQL. Foreign keys fire no triggers there. */
final class MySqlCatalogReader extends CatalogReader {
    private static final String OF_USERS = " NOT IN ('sys', 'mysql', 'information_schema', 'performance_schema')";
    private static final String SOURCE = "IF(routine_schema" + OF_USERS + ", routine_definition, NULL)";
    private static final String CENSUS = "COUNT(*), SUM(LENGTH(" + SOURCE + ")) FROM information_schema.routines";
    private static final String ROUTINES = "routine_name, routine_type, " + SOURCE + ", routine_schema" + OF_USERS
            + " FROM information_schema.routines WHERE MOD(CRC32(routine_name), %d) = %d";
    private static final String TRIGGERS = "event_object_table, event_manipulation, action_statement"
            + " FROM information_schema.triggers WHERE event_object_schema" + OF_USERS;
    private static final String VIEWS =
            "table_name, view_definition FROM information_schema.views WHERE table_schema" + OF_USERS;

    private static final List<Use> WRITES = List.of(Use.INSERT, Use.UPDATE, Use.DELETE);

    private static final long MARIADB_PAGE_BYTES = 8 << 20;

    private final Set<Reference> procedures = new HashSet<>();
    private boolean isMariaDb;

    MySqlCatalogReader(int timeoutMillis) {
        super(timeoutMillis);
        steps.add(connection -> {
            isMariaDb = String.valueOf(connection.getMetaData().getDatabaseProductVersion())
                    .contains("MariaDB");
            select(connection, CENSUS, this::planPages);
            steps.add(later -> select(later, TRIGGERS, this::takeTrigger));
            steps.add(later -> select(later, VIEWS, this::takeView));
            steps.add(this::readVariables);
        });
    }

    @Override
    Catalog finish() {
        graph.markUnlisted(BuiltIns::isInMySql);
        // The server puts LAST_INSERT_ID() back when a function or a trigger ends.
        return graph.resolve(procedures::contains);
    }

    /** MariaDB loads every routine for each query, however few it returns, so pages are only there to bound the memory. */
    @Override
    long pages(long routines, long bytes) {
        return isMariaDb ? 1 + bytes / MARIADB_PAGE_BYTES : super.pages(routines, bytes);
    }

    @Override
    void readPage(Connection connection, long page, long pages) throws SQLException {
        select(connection, String.format(Locale.ROOT, ROUTINES, pages, page), this::takeRoutine);
    }

    /** Sets both servers' time limits, since each reads the other's as a comment. The LIMIT overrides sql_select_limit. */
    private void select(Connection connection, String rest, Rows rows) throws SQLException {
        String sql = String.format(
                Locale.ROOT,
                "/*M!100102 SET STATEMENT max_statement_time=%.3f FOR */ SELECT /*+ MAX_EXECUTION_TIME(%d) */ %s LIMIT 2147483647",
                timeoutMillis / 1000.0,
                timeoutMillis,
                rest);
        query(connection, sql, 0, rows);
    }

    private void takeRoutine(ResultSet row) throws SQLException {
        Reference routine = graph.routine(row.getString(1));
        String type = row.getString(2);
        String source = row.getString(3);
        if (type.equals("PROCEDURE")) {
            procedures.add(routine);
        } else if (row.getBoolean(4)) {
            graph.link(CallGraph.SOME_FUNCTION, routine);
        }
        // A package of MariaDB's has variables that last as long as the session.
        if (source == null || source.isEmpty() || type.startsWith("PACKAGE")) {
            graph.mark(routine, Trait.UNREADABLE);
        } else {
            Reach reach = reachOf(source);
            graph.add(routine, reach);
            if (reach.writes()) {
                graph.mark(routine, Trait.WRITES);
            }
        }
    }

    private void takeTrigger(ResultSet row) throws SQLException {
        String source = row.getString(3);
        for (Use use : WRITES) {
            Reference event = CallGraph.reference(use, row.getString(1));
            if (!row.getString(2).contains(use.name())) {
                continue;
            }
            if (source == null || source.isEmpty()) {
                graph.mark(event, Trait.HIDDEN);
            } else {
                graph.add(event, reachOf(source));
            }
        }
    }

    private void takeView(ResultSet row) throws SQLException {
        Reference view = CallGraph.reference(Use.READ, row.getString(1));
        String source = row.getString(2);
        if (source == null || source.isEmpty()) {
            graph.link(view, CallGraph.SOME_FUNCTION);
            passWrites(view, Reference.ANY);
            return;
        }
        Reach reach = reachOf(source);
        graph.add(view, reach);
        for (Reference table : reach.references) {
            if (table.use() == Use.READ) {
                passWrites(view, table.name());
            }
        }
    }

    private Reach reachOf(String source) {
        return Outline.ofBody(isMariaDb ? source : Apostrophes.restore(source), Syntax.MYSQL);
    }

    private void passWrites(Reference view, String table) {
        for (Use use : WRITES) {
            graph.link(new Reference(use, view.name()), new Reference(use, table));
        }
    }

    /** A body comes without its parameters, so only the name shows whether a SET is of a system variable. */
    private void readVariables(Connection connection) throws SQLException {
        if (graph.hasUse(Use.ASSIGN)) {
            query(
                    connection,
                    "SHOW SESSION VARIABLES",
                    0,
                    row -> graph.mark(CallGraph.reference(Use.ASSIGN, row.getString(1)), Trait.CHANGES_SESSION));
        }
    }
}

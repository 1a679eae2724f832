package dev.cistern.internal.routines;

import dev.cistern.internal.sql.Syntax;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayDeque;
import java.util.Deque;

/**
 * Reads a server's catalog once, in a series of queries that may each run on another connection. Routines come in
 * pages, so that neither the memory used nor the time for which a connection is held grows with their source.
 */
abstract class CatalogReader {
    interface Rows {
        void take(ResultSet row) throws SQLException;
    }

    interface Step {
        void run(Connection connection) throws SQLException;
    }

    final CallGraph graph = new CallGraph();
    final Deque<Step> steps = new ArrayDeque<>();

    /** How long the server may take over one query. */
    final int timeoutMillis;

    private CatalogSize size = CatalogSize.SMALL;

    CatalogReader(int timeoutMillis) {
        this.timeoutMillis = timeoutMillis;
    }

    static CatalogReader of(Syntax syntax, int timeoutMillis) {
        return syntax == Syntax.POSTGRESQL
                ? new PostgresCatalogReader(timeoutMillis)
                : new MySqlCatalogReader(timeoutMillis);
    }

    /** Runs the next query, under auto-commit, and says whether it was the last. */
    final boolean step(Connection connection) throws SQLException {
        steps.pop().run(connection);
        return steps.isEmpty();
    }

    /** This is known after the first step. */
    final CatalogSize size() {
        return size;
    }

    abstract Catalog finish();

    /** In how many queries routines are read, given their number and the size of their source. */
    long pages(long routines, long bytes) {
        return 1 + Math.max(routines / CatalogSize.LARGE.fewestRoutines, bytes / CatalogSize.LARGE.fewestBytes);
    }

    abstract void readPage(Connection connection, long page, long pages) throws SQLException;

    /** Takes the number of routines and the size of their source from the first two columns. */
    final void planPages(ResultSet census) throws SQLException {
        long routines = census.getLong(1);
        long bytes = census.getLong(2);
        size = CatalogSize.of(routines, bytes);
        long pages = routines == 0 ? 0 : pages(routines, bytes);
        for (long i = 0; i < pages; i++) {
            long page = i;
            steps.add(connection -> readPage(connection, page, pages));
        }
    }

    /** @param skipped how many results come before the one that is wanted */
    static void query(Connection connection, String sql, int skipped, Rows rows) throws SQLException {
        try (Statement statement = connection.createStatement()) {
            statement.setEscapeProcessing(false);
            boolean found = statement.execute(sql);
            for (int i = 0; i < skipped; i++) {
                found = statement.getMoreResults();
            }
            if (!found) {
                throw new SQLException("A query of the catalog gave no result", "0A000");
            }
            try (ResultSet result = statement.getResultSet()) {
                while (result.next()) {
                    rows.take(result);
                }
            }
        }
    }
}

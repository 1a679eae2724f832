package dev.cistern.internal.dialect.postgres;

import dev.cistern.internal.dialect.ConnectionOrigin;
import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.dialect.DriverApi;
import dev.cistern.internal.dialect.Reset;
import dev.cistern.internal.dialect.ResetPlan;
import dev.cistern.internal.sql.PostgresText;
import java.sql.Connection;
import java.sql.Driver;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * {@code DISCARD ALL} in pieces, followed by the connection's set-up, in one round trip of plain SQL. It leaves the
 * driver's own prepared statements alone unless the loan's SQL dealt with prepared statements itself.
 */
final class PostgresReset implements Reset {
    /** These are known to run no SQL of their own that sets a custom setting. A subclass or a wrapper may. */
    private static final Set<String> PLAIN_ORIGINS = Set.of(
            "org.postgresql.Driver",
            "org.postgresql.ds.PGSimpleDataSource",
            "org.postgresql.ds.PGConnectionPoolDataSource",
            "org.postgresql.xa.PGXADataSource");

    private static final String SET_IN_SESSION = """
            FROM pg_catalog.pg_settings WHERE source = 'session' AND name NOT IN
              ('transaction_isolation', 'transaction_read_only', 'transaction_deferrable')""";

    /** Gives SQL that drops every statement that was prepared with {@code PREPARE}, or null. */
    private static final String DEALLOCATIONS = """
            SELECT pg_catalog.string_agg(pg_catalog.format('DEALLOCATE %I;', name), ' ')
            FROM pg_catalog.pg_prepared_statements WHERE from_sql""";

    /** Gives SQL that takes on the present identity. Setting the session user clears the role, so that comes second. */
    private static final String IDENTITY = """
            SELECT pg_catalog.format(
              'SELECT pg_catalog.set_config(''session_authorization'', %L, false) WHERE session_user <> %1$L;'
              'SELECT pg_catalog.set_config(''role'', %L, false);', session_user, pg_catalog.current_setting('role'))""";

    /** Gives a row if the session has objects that a reset would drop. */
    private static final String HAS_OBJECTS = """
            SELECT 1 WHERE EXISTS (SELECT FROM pg_catalog.pg_prepared_statements WHERE from_sql)
              OR EXISTS (SELECT FROM pg_catalog.pg_listening_channels())
              OR EXISTS (SELECT FROM pg_catalog.pg_class
                WHERE pg_catalog.pg_my_temp_schema() <> 0 AND relnamespace = pg_catalog.pg_my_temp_schema())""";

    /** Gives one value that differs if the path, the role or the temporary tables do. */
    private static final String NAMES = """
            SELECT pg_catalog.concat_ws(' ', pg_catalog.current_setting('search_path'), current_user, (
              SELECT pg_catalog.max(oid::bigint) FROM pg_catalog.pg_class
              WHERE pg_catalog.pg_my_temp_schema() <> 0 AND relnamespace = pg_catalog.pg_my_temp_schema()))""";

    /**
     * Gives SQL that closes the session's {@code dblink} connections, or null if the login user could not run it. Only an
     * error tells that there is no unnamed connection. The user's default role may have fewer privileges than the user.
     */
    private static final String DISCONNECTIONS = """
            SELECT pg_catalog.format('SET ROLE NONE; DO %L; RESET ROLE;', pg_catalog.format('BEGIN
                PERFORM %1$I.dblink_disconnect(name) FROM pg_catalog.unnest(%1$I.dblink_get_connections()) name;
                PERFORM %1$I.dblink_disconnect(); EXCEPTION WHEN connection_does_not_exist THEN NULL; END', n.nspname))
            FROM pg_catalog.pg_extension e JOIN pg_catalog.pg_namespace n ON n.oid = e.extnamespace
            WHERE e.extname = 'dblink' AND pg_catalog.has_schema_privilege(session_user, n.oid, 'USAGE')
              AND (SELECT pg_catalog.has_language_privilege(session_user, oid, 'USAGE')
                FROM pg_catalog.pg_language WHERE lanname = 'plpgsql')
              AND (SELECT pg_catalog.bool_and(pg_catalog.has_function_privilege(session_user, oid, 'EXECUTE'))
                FROM pg_catalog.pg_proc
                WHERE pronamespace = n.oid AND proname IN ('dblink_disconnect', 'dblink_get_connections'))""";

    /**
     * Gives SQL that repeats every listed setting made in this session so far, then {@link #DEALLOCATIONS}, {@link #NAMES}
     * and {@link #DISCONNECTIONS}.
     */
    private static final String SET_UP = "SELECT pg_catalog.string_agg("
            + "pg_catalog.format('SELECT pg_catalog.set_config(%L, %L, false);', name, setting), ' '), ("
            + DEALLOCATIONS + "), (" + NAMES + "), (" + DISCONNECTIONS + ") " + SET_IN_SESSION;

    /** Does what {@code RESET ALL} does, except that it leaves custom settings alone. */
    private static final String RESET_BUILT_IN =
            "SELECT pg_catalog.set_config(name, NULL, false) " + SET_IN_SESSION + " AND name NOT LIKE '%.%';";

    private static final String DISCARD =
            "CLOSE ALL; UNLISTEN *; SELECT pg_catalog.pg_advisory_unlock_all(); DISCARD TEMP; DISCARD SEQUENCES;";

    private final Connection raw;

    /** This is null where the pool has seen the whole set-up, and so can repeat it after {@code RESET ALL}. */
    private final @Nullable CustomSettings custom;

    /** The settings are made as the login user, and the init SQL runs as whoever the connection was when it arrived. */
    private final String setUp;

    /** Drops what the set-up has prepared, which it is about to prepare again. */
    private final String deallocateSetUp;

    /** What {@link #NAMES} gave after the set-up. */
    private final @Nullable String names;

    /** What {@link #DISCONNECTIONS} gave after the set-up. */
    private final @Nullable String disconnect;

    private boolean foundNamesInPlace;
    private boolean linking;
    private boolean preparing;
    private boolean unseen;

    private PostgresReset(Connection raw, @Nullable CustomSettings custom, String identity, @Nullable String initSql)
            throws SQLException {
        this.raw = raw;
        this.custom = custom;
        try (Statement statement = raw.createStatement();
                ResultSet row = statement.executeQuery(SET_UP)) {
            boolean found = row.next();
            this.setUp = orNothing(found ? row.getString(1) : null) + identity + orNothing(initSql);
            this.deallocateSetUp = orNothing(found ? row.getString(2) : null);
            this.names = found ? row.getString(3) : null;
            this.disconnect = found ? row.getString(4) : null;
        }
    }

    static ResetPlan plan(Connection raw, ConnectionOrigin origin) throws SQLException {
        // A driver with no pgjdbc inside is another vendor's own, and not a wrapper.
        boolean plain = PLAIN_ORIGINS.contains(origin.type.getName())
                || (Driver.class.isAssignableFrom(origin.type)
                        && DriverApi.as(raw, PostgresDialect.CONNECTION) == null);
        if (!plain && "1".equals(Dialect.selectText(raw, HAS_OBJECTS))) {
            return initSql -> null;
        }
        String identity = orNothing(Dialect.selectText(raw, IDENTITY));
        return initSql -> new PostgresReset(raw, plain ? null : new CustomSettings(raw, origin), identity, initSql);
    }

    @Override
    public void beforeSessionSql(String sql) throws SQLException {
        preparing |= PostgresText.mayChangePreparedStatements(sql);
        linking |= PostgresText.mayOpenDblink(sql);
        if (custom != null) {
            custom.beforeSessionSql(sql);
        }
    }

    @Override
    public void unknownChange() {
        unseen = true;
        if (custom != null) {
            custom.unknownChange();
        }
    }

    @Override
    public boolean run() throws SQLException {
        return runAfter("");
    }

    /** An older driver does not take RESET ALL for a change of path, and would keep that schema's plans. */
    @Override
    public boolean runAfterSchemaChange() throws SQLException {
        return runAfter(PostgresDialect.DEFAULT_PATH);
    }

    @Override
    public boolean coversServerSettings() {
        return true;
    }

    @Override
    public boolean coversAllVariables() {
        return custom == null;
    }

    @Override
    public boolean foundNamesInPlace() {
        return foundNamesInPlace;
    }

    private boolean runAfter(String prelude) throws SQLException {
        String undoCustom = custom == null ? "" : custom.endLoan();
        // A data source may have opened dblink connections of its own, which the pool could not open again.
        if (undoCustom == null || (linking && (custom != null || disconnect == null))) {
            return false;
        }
        boolean dropsAll = preparing || (unseen && !deallocateSetUp.isEmpty());
        boolean looksAtNames = unseen;
        boolean unlinks = linking || unseen;
        preparing = false;
        linking = false;
        unseen = false;
        // Not even DISCARD ALL takes back a seed, which would make random() predictable for the next borrower.
        double seed = ThreadLocalRandom.current().nextDouble(-1, 1);
        Iterator<@Nullable String> values = firstValues((looksAtNames ? NAMES + ";" : "")
                + (custom == null ? "RESET ALL;" : "RESET statement_timeout;")
                + prelude
                + "SET SESSION AUTHORIZATION DEFAULT; RESET ROLE;"
                + (dropsAll ? "DEALLOCATE ALL;" : deallocateSetUp)
                + DEALLOCATIONS + ";"
                + (unlinks ? DISCONNECTIONS + ";" + orNothing(disconnect) : "")
                + (custom == null ? "" : RESET_BUILT_IN + undoCustom)
                + DISCARD
                + "SELECT pg_catalog.setseed(" + seed + ");"
                + setUp);
        String foundNames = looksAtNames && values.hasNext() ? values.next() : null;
        foundNamesInPlace = foundNames != null && foundNames.equals(names);
        String leftOver = values.hasNext() ? values.next() : null;
        if (unlinks && values.hasNext() && !Objects.equals(values.next(), disconnect)) {
            // The extension has been installed since the set-up.
            return false;
        }
        if (leftOver != null) {
            // A routine or an unwrapped connection has prepared these, unseen.
            Dialect.execute(raw, leftOver);
        }
        // Notifications that have already arrived wait in the driver.
        DriverApi.call(DriverApi.as(raw, PostgresDialect.CONNECTION), "getNotifications");
        return true;
    }

    /** Runs a text of several statements, and gives the first value that each of its queries found. */
    private Iterator<@Nullable String> firstValues(String script) throws SQLException {
        List<@Nullable String> values = new ArrayList<>();
        try (Statement statement = raw.createStatement()) {
            boolean hasRows = statement.execute(script);
            for (; hasRows || statement.getUpdateCount() != -1; hasRows = statement.getMoreResults()) {
                if (hasRows) {
                    ResultSet row = statement.getResultSet();
                    values.add(row.next() ? row.getString(1) : null);
                }
            }
        }
        return values.iterator();
    }

    private static String orNothing(@Nullable String sql) {
        return Objects.requireNonNullElse(sql, "");
    }
}

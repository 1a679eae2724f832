package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Diagnostics;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.Outline;
import dev.cistern.internal.sql.Reference;
import dev.cistern.internal.sql.Reference.Use;
import dev.cistern.internal.sql.SoleTarget;
import dev.cistern.internal.sql.SqlClassifier;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.TextTable;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The temporary tables that the set-up of a pool's connections makes. A write to one looks ordinary, but its rows stay in
 * the session. Those of {@code initSql} are read from its text. For those of a hook, the server is asked.
 */
public final class SetUpTables {
    private static final String CREATION =
            "(?i)\\btable\\s+(?:if\\s+not\\s+exists\\s+)?(?:\\w+\\.)?[\"`\\[]?#?([\\p{L}\\w$]+)";
    private static final String EMPTIED_AT_COMMIT = "(?is).*\\bon\\s+commit\\s+delete\\b.*";
    private static final int MOST_JUDGED = 16_384;

    /** Forgets its verdicts when a table is found, since texts that name it may have passed for ordinary. */
    private final SqlImpacts impacts;

    /** Finds their names in a text. Null if none is known. */
    private volatile @Nullable Pattern names;

    /** The tables about which the server has been asked. */
    private final Set<String> judged = ConcurrentHashMap.newKeySet();

    /** Null unless a hook has made tables on MariaDB or MySQL, which cannot list them. Then it is their database. */
    private volatile @Nullable String unlistedIn;

    /** The texts whose targets have been looked up there. */
    private final TextTable<Boolean> lookedUp = new TextTable<>();

    SetUpTables(@Nullable String initSql, Dialect dialect, SqlImpacts impacts) {
        this.impacts = impacts;
        if (initSql == null) {
            return;
        }
        Pattern creation = Pattern.compile(CREATION);
        for (String statement : SqlClassifier.split(initSql, dialect.syntax())) {
            Matcher table = creation.matcher(statement);
            if (table.find()
                    && SqlClassifier.classify(statement, dialect.syntax(), dialect.keepsGlobalTables())
                            == Effect.SESSION
                    && !statement.matches(EMPTIED_AT_COMMIT)) {
                add(table.group(1));
            }
        }
    }

    public boolean mayExist() {
        return names != null || unlistedIn != null;
    }

    public boolean isNamedIn(String sql) {
        Pattern known = names;
        return known != null && known.matcher(sql).find();
    }

    /** Whether a write may change such a table. If its target cannot be told, any mention of one counts. */
    boolean mayBeTargetOf(String sql, Syntax syntax) {
        if (!isNamedIn(sql)) {
            return false;
        }
        SoleTarget target = SoleTarget.of(sql, syntax);
        return target == null || isNamedIn(target.table());
    }

    /** How many tables a session has made, on a server that cannot list them. Otherwise it is null. */
    static @Nullable String countMade(Connection raw, Dialect dialect) throws SQLException {
        return OptionalCalls.ask(raw, dialect, () -> {
            String query = dialect.tablesMadeQuery(raw);
            return query == null ? null : String.join("", column(raw, query, 2));
        });
    }

    /**
     * Finds the tables of a new connection whose set-up has run SQL that the pool did not see.
     *
     * @param madeBefore what {@link #countMade} gave before the hook ran, or null if it was not asked
     */
    void findIn(Session session, @Nullable String madeBefore) throws SQLException {
        Connection raw = session.raw;
        Dialect dialect = session.dialect;
        if (madeBefore != null && !madeBefore.equals(countMade(raw, dialect))) {
            unlistedIn = String.valueOf(raw.getCatalog());
        }
        String query = dialect.temporaryTablesQuery();
        List<String> tables = query == null ? null : OptionalCalls.ask(raw, dialect, () -> column(raw, query, 1));
        for (String table : tables == null ? List.<String>of() : tables) {
            if (!judged.contains(table) && !isNamedIn(table)) {
                Boolean emptied = OptionalCalls.ask(raw, dialect, () -> dialect.isEmptiedAtCommit(raw, table));
                judge(table, !Boolean.TRUE.equals(emptied));
            }
        }
    }

    /**
     * Where the tables cannot be listed, asks the server about each table that a text writes, once for the pool. If the
     * text asks for a row count or the like, which the look-up would replace, that waits for {@link #lookUpPutOff}.
     *
     * @return false if one of this text's look-ups may be waiting
     */
    public boolean lookUpTargets(CurrentLoan loan, Session session, String sql) throws SQLException {
        String database = unlistedIn;
        if (database == null || lookedUp.find(sql) != null) {
            return true;
        }
        Footprint text = session.texts.footprints().of(sql);
        boolean putOff = (text.diagnostics() & Diagnostics.ANSWERS) != 0;
        if (text.writes()) {
            for (Reference target : Outline.of(sql, Syntax.MYSQL).runs.references) {
                if (target.use().compareTo(Use.INSERT) >= 0 && target.use().compareTo(Use.TRUNCATE) <= 0) {
                    lookUp(loan, session, database, sql, target.name(), putOff);
                }
            }
        }
        if (putOff && !session.sql.unjudgedTables.isEmpty()) {
            return false;
        }
        lookedUp.remember(sql, true);
        return true;
    }

    /** Makes the look-ups that have waited for the end of the loan, and calls for a reset if it wrote such a table. */
    void lookUpPutOff(Session session) throws SQLException {
        Map<String, String> tables = session.sql.unjudgedTables;
        if (tables.isEmpty()) {
            return;
        }
        session.sql.runsOwnQueries();
        for (Map.Entry<String, String> table : tables.entrySet()) {
            if (session.bounded(() -> askAndJudge(session, table.getKey(), table.getValue()))) {
                session.changedSession();
            }
        }
        tables.clear();
    }

    /** A target's name comes in lower case and without its database, and the server needs both as the text has them. */
    private void lookUp(CurrentLoan loan, Session session, String database, String sql, String name, boolean putOff)
            throws SQLException {
        String spelling = "(?iU)(?:([\\w$]+)[`\"]?\\.[`\"]?)?(?<![\\w$])(" + Pattern.quote(name) + ")(?![\\w$])";
        for (MatchResult found :
                Pattern.compile(spelling).matcher(sql).results().toList()) {
            String table = quoted(found.group(1) != null ? found.group(1) : database) + "." + quoted(found.group(2));
            if (judged.contains(table)) {
                continue;
            }
            if (!putOff) {
                loan.call(() -> askAndJudge(session, table, name));
            } else if (loan.slot().markDirty(loan.stamp())) {
                session.sql.unjudgedTables.put(table, name);
            }
        }
    }

    private boolean askAndJudge(Session session, String table, String name) throws SQLException {
        boolean temporary = isTemporary(session.raw, table);
        if (temporary) {
            judge(name, true);
        }
        judge(table, false);
        return temporary;
    }

    private static boolean isTemporary(Connection raw, String table) throws SQLException {
        try {
            return String.join("", column(raw, "SHOW CREATE TABLE " + table, 2)).startsWith("CREATE TEMPORARY");
        } catch (SQLException e) {
            // A deadlock, a cancel or a lost link is the borrower's concern. Any other error is about the name.
            if (raw.isClosed() || String.valueOf(e.getSQLState()).matches("(08|40|70).*")) {
                throw e;
            }
            return false;
        }
    }

    private void judge(String table, boolean keepsRows) {
        if (keepsRows && !isNamedIn(table)) {
            add(table);
            impacts.forget();
        }
        if (judged.size() >= MOST_JUDGED) {
            judged.clear();
        }
        judged.add(table);
    }

    private synchronized void add(String table) {
        String name = "(?iU)(?<!\\w)" + Pattern.quote(table) + "(?!\\w)";
        Pattern known = names;
        names = Pattern.compile(known == null ? name : known.pattern() + "|" + name);
    }

    private static String quoted(String name) {
        return "`" + name.replace("`", "``") + "`";
    }

    private static List<String> column(Connection raw, String query, int index) throws SQLException {
        List<String> values = new ArrayList<>();
        try (Statement statement = raw.createStatement();
                ResultSet row = statement.executeQuery(query)) {
            while (row.next()) {
                values.add(row.getString(index));
            }
        }
        return values;
    }
}

package dev.cistern.internal.session;

import dev.cistern.internal.dialect.Dialect;
import dev.cistern.internal.sql.Assignments;
import dev.cistern.internal.sql.Diagnostics;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.Gist;
import dev.cistern.internal.sql.MySqlText;
import dev.cistern.internal.sql.RoutineEffects;
import dev.cistern.internal.sql.SqlClassifier;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.TextTable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the {@link SqlImpact} of texts in one syntax, and remembers it for all of a pool's connections. */
public final class SqlImpacts {
    /** A chained transaction would inherit the isolation or the mode that a {@code SET LOCAL} has given this one. */
    private static final Pattern SHAPES_TRANSACTION = Pattern.compile("(?i)transaction");

    /** A text that wrongly passes for a mere read of its variables only costs round trips. */
    private static final Pattern ASSIGNS = Pattern.compile("(?i)\\b(set|into|call|diagnostics)\\s*@|:=");

    /** Replaced, not emptied, so that a verdict that was under way cannot land among the new ones. */
    private volatile TextTable<SqlImpact> known = new TextTable<>();

    public final SetUpTables setUpTables;

    SqlImpacts(@Nullable String initSql, Dialect dialect) {
        this.setUpTables = new SetUpTables(initSql, dialect, this);
    }

    /** A quick look, which may say no for a text that is plain. */
    public boolean isKnownPlain(String sql) {
        return known.isKnownAs(sql, SqlImpact.PLAIN, SqlImpact.PLAIN_QUERY);
    }

    /** Whether a text that has just been found plain does nothing but read. */
    public boolean isPlainQuery(String sql) {
        SqlImpact impact = known.find(sql);
        return impact != null && !impact.awaitsCommit();
    }

    SqlImpact of(Session session, String sql) {
        TextTable<SqlImpact> table = known;
        SqlImpact impact = table.find(sql);
        if (impact != null) {
            return impact;
        }
        // A gist has no literals, and one of those may name such a table.
        String gist = setUpTables.isNamedIn(sql) ? sql : Gist.of(sql, session.dialect.syntax());
        Footprint footprint = session.texts.footprints().of(sql, gist);
        impact = table.find(gist);
        // Only an ordinary text's impact follows from its gist alone.
        if (impact == null || impact.effect() != Effect.ORDINARY) {
            impact = read(session, sql, gist, footprint);
            if (impact.effect() == Effect.ORDINARY && !impact.routines().provisional()) {
                table.remember(gist, impact);
            }
        }
        return impact.routines().provisional() ? impact : table.remember(sql, impact);
    }

    /** For when the pool has learnt something new about the database's routines or tables. */
    void forget() {
        known = new TextTable<>();
    }

    private SqlImpact read(Session session, String sql, String gist, Footprint footprint) {
        Syntax syntax = session.dialect.syntax();
        boolean leavesRows = footprint.writes() && setUpTables.mayBeTargetOf(gist, syntax);
        Effect effect =
                leavesRows ? Effect.SESSION : SqlClassifier.classify(gist, syntax, session.dialect.keepsGlobalTables());
        RoutineEffects routines = session.context.routines.effectsOf(session, sql, gist, footprint);
        boolean drawsKey = footprint.generates() || routines.drawsKey();
        boolean outdatesPlans = footprint.writes() && session.dialect.mayOutdatePlans(gist);
        boolean redirectsNames =
                routines.redirectsNames() || (effect != Effect.ORDINARY && session.dialect.mayRedirectNames(sql));
        // A SET that is more than an assignment keeps its transaction from being put off in other ways.
        boolean awaitsCommit = (footprint.writes() && !(footprint.onlyPrepares() && effect != Effect.ORDINARY))
                || redirectsNames
                || (effect == Effect.LOCAL && SHAPES_TRANSACTION.matcher(sql).find())
                || !footprint.locks().isNone()
                || routines.releasesLock()
                || routines.awaitsCommit();
        if (effect == Effect.ORDINARY
                && !outdatesPlans
                && !drawsKey
                && !footprint.asksKey()
                && (footprint.diagnostics() & (Diagnostics.ANSWERS | Diagnostics.COUNTS_ROWS)) == 0
                && footprint.locks().isNone()
                && !routines.changesSession()
                && !routines.releasesLock()
                && !routines.redirectsNames()
                && !routines.outdatesPlans()
                && !routines.needsTracking()
                && !routines.provisional()) {
            return awaitsCommit ? SqlImpact.PLAIN : SqlImpact.PLAIN_QUERY;
        }
        Assignments assignments =
                effect == Effect.SESSION && !redirectsNames && !leavesRows ? Assignments.of(sql, syntax) : null;
        return new SqlImpact(
                effect,
                redirectsNames,
                outdatesPlans || routines.outdatesPlans(),
                effect == Effect.SESSION && footprint.onlyPrepares(),
                effect == Effect.SESSION && syntax == Syntax.MYSQL && MySqlText.fillsUserVariable(sql),
                drawsKey,
                awaitsCommit,
                assignments,
                assignments != null
                        && syntax == Syntax.MYSQL
                        && !ASSIGNS.matcher(sql).find(),
                footprint,
                routines);
    }
}

package dev.cistern.internal.session;

import dev.cistern.SessionReset;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.routines.Accounts;
import dev.cistern.internal.routines.CatalogSize;
import dev.cistern.internal.routines.Learner;
import dev.cistern.internal.routines.RoutineVerdict;
import dev.cistern.internal.routines.RoutineVerdict.Definition;
import dev.cistern.internal.routines.RoutineVerdict.Doubt;
import dev.cistern.internal.sql.Diagnostics;
import dev.cistern.internal.sql.Footprint;
import dev.cistern.internal.sql.Outline;
import dev.cistern.internal.sql.RoutineEffects;
import dev.cistern.internal.sql.Syntax;
import dev.cistern.internal.sql.Trait;
import dev.cistern.pool.CloseCause;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.util.Collections;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What one pool knows of its database's routines, triggers and views.
 *
 * <p>It takes no connection of its own. When it wants to read the catalog it gives a provisional verdict, and has the
 * connection of that loan checked on its return. So a pool that nobody uses reads nothing.
 */
public final class Routines {
    /** What a loan that met a provisional verdict leaves to be done. */
    private static final class Debts {
        /** Texts that were let off a reset, and are judged again before the connection's next loan. */
        final Set<String> texts = ConcurrentHashMap.newKeySet();

        volatile Definition definition = Definition.NONE;
    }

    private static final int MOST_TEXTS_OWED = 256;

    /** For this long a reading goes on though a borrower may be waiting for its connection. */
    private static final long BRIEF = TimeUnit.MILLISECONDS.toNanos(50);

    private final SessionContext context;
    private final Runnable forgetVerdicts;
    private final Accounts accounts;
    private final Map<Session, Debts> debts = Collections.synchronizedMap(new WeakHashMap<>());

    /** @param forgetVerdicts makes the pool ask {@link #effectsOf} again for every text */
    public Routines(SessionContext context, Runnable forgetVerdicts) {
        this.context = context;
        this.forgetVerdicts = forgetVerdicts;
        this.accounts = new Accounts(() -> context.engine.time().exact());
    }

    /** On the borrower's thread, before a text can run. It must not reach the server. */
    RoutineEffects effectsOf(Session session, String sql, String gist, Footprint footprint) {
        Learner learner = learnerOf(session);
        if (learner == null) {
            boolean tracked =
                    tracksWrites(session) && outline(session, gist).runs.writes();
            return tracked ? RoutineEffects.ONLY_TRACKED : RoutineEffects.NONE;
        }
        Outline text = outline(session, gist);
        // A reading would replace the count that the thread's next loan is about to ask for.
        RoutineVerdict verdict = judge(learner, text, (footprint.diagnostics() & Diagnostics.COUNTS_ROWS) != 0);
        Doubt doubt = verdict.doubt();
        boolean changes = changesSession(session, verdict) || verdict.definition() == Definition.RISKY;
        boolean provisional = doubt.compareTo(Doubt.AGED) > 0 || verdict.definition() != Definition.NONE;
        if (provisional || doubt == Doubt.AGED) {
            // Once is enough to be told of the return, and a long loan must not have its SQL read at each execution.
            provisional |= !debts.containsKey(session);
            Debts owed = debts.computeIfAbsent(session, unused -> new Debts());
            changes = changes || (doubt != Doubt.NONE && !letOff(session, owed, sql, doubt));
            if (verdict.definition().compareTo(owed.definition) > 0) {
                owed.definition = verdict.definition();
            }
            if (verdict.definition() == Definition.RISKY) {
                defined(Definition.RISKY);
            }
        }
        Set<Trait> traits = verdict.traits();
        boolean unknown = traits.contains(Trait.UNREADABLE) || doubt == Doubt.UNKNOWN_NAME;
        // PostgreSQL is asked afterwards which locks there are, so a guess does no harm there.
        boolean postgres = session.dialect.syntax() == Syntax.POSTGRESQL;
        boolean mayLock = unknown && postgres;
        boolean mayRedirect = traits.contains(Trait.REDIRECTS_NAMES) || unknown || doubt.compareTo(Doubt.AGED) > 0;
        boolean mayHide = traits.contains(Trait.HIDDEN)
                || (tracksWrites(session) && (text.runs.writes() || traits.contains(Trait.WRITES)));
        return new RoutineEffects(
                changes,
                mayLock || traits.contains(Trait.TAKES_LOCK),
                mayLock || traits.contains(Trait.RELEASES_LOCK),
                unknown || traits.contains(Trait.DRAWS_KEY),
                postgres && mayRedirect,
                traits.contains(Trait.OUTDATES_PLANS)
                        || (traits.contains(Trait.DROPS_OBJECT) && traits.contains(Trait.CREATES_OBJECT)),
                session.hiddenCode != null && mayHide && !changes,
                unknown
                        || learner.knowledge.isBlind()
                        || traits.contains(Trait.HIDDEN)
                        || traits.contains(Trait.AWAITS_COMMIT)
                        || text.runs.traits.contains(Trait.AWAITS_COMMIT),
                provisional);
    }

    /**
     * On the closing thread, after the rollback and any reset of a loan that met a provisional verdict.
     *
     * @return whether the connection should go through {@link #onCheck} before its next loan
     */
    boolean onReturn(Session session) {
        Debts owed = debts.get(session);
        if (owed != null) {
            // Only now is the DDL sure to be committed, and so to be seen by a reading.
            defined(owed.definition);
            if (!owed.texts.isEmpty()) {
                return true;
            }
            debts.remove(session);
        }
        Learner learner = learnerOf(session);
        return learner != null && learner.wantsConnection();
    }

    /**
     * On the closing thread, for a loan whose last text called a name that the pool does not know. Waiting for the next
     * reading would be too late, since the reset would already have released a lock that the routine took.
     */
    boolean takesLockOnceRead(Session session, String sql) throws SQLException {
        Learner learner = learnerOf(session);
        Outline text = outline(session, sql);
        if (learner == null || judge(learner, text, false).doubt() != Doubt.UNKNOWN_NAME) {
            return false;
        }
        read(session, learner, longestHold() / 2, (held, size) -> size != CatalogSize.LARGE && held < longestHold());
        Set<Trait> traits = judge(learner, text, false).traits();
        return traits.contains(Trait.TAKES_LOCK) && !traits.contains(Trait.RELEASES_LOCK);
    }

    /** On a worker, once a new connection is set up and before anyone can borrow it. */
    void onOpen(Session session) throws SQLException {
        Learner learner = learnerOf(session);
        if (learner != null && learner.wantsConnection()) {
            // Any but a small catalog is left for later, since the start of the pool may be waiting for this
            // connection.
            session.bounded(
                    () -> read(session, learner, 0, (held, size) -> size == CatalogSize.SMALL && held < longestHold()));
        }
    }

    /** On a worker, once an idle connection has passed a check, and under that check's timeout. */
    void onCheck(Session session) throws SQLException {
        Debts owed = debts.remove(session);
        Learner learner = learnerOf(session);
        if (learner == null) {
            return;
        }
        if (owed != null && !owed.texts.isEmpty()) {
            settle(session, learner, owed.texts);
        } else if (learner.wantsConnection()) {
            read(session, learner, 0, this::keepsNobodyWaiting);
        }
    }

    /** On the keeper, under the engine's lock, at each sweep. It must not block. */
    void onSweep() {
        for (Learner learner : accounts.all()) {
            if (learner.needsAttention()) {
                forgetVerdicts.run();
            }
        }
    }

    private boolean hasCatalog(Session session) {
        Syntax syntax = session.dialect.syntax();
        return context.sessionReset == SessionReset.AUTO && (syntax == Syntax.POSTGRESQL || syntax == Syntax.MYSQL);
    }

    /** Null if there is nothing to learn, or no way to. Where a proxy shares its sessions, no reset would help. */
    private @Nullable Learner learnerOf(Session session) {
        if (session.sharesSessions || !hasCatalog(session)) {
            return null;
        }
        Learner learner = accounts.of(session.dialect.syntax(), session.credentials.username());
        return learner.isRefused() ? null : learner;
    }

    private static boolean tracksWrites(Session session) {
        return session.hiddenCode != null && session.hiddenCode.triggersAreUnlisted;
    }

    private static Outline outline(Session session, String sql) {
        return Outline.of(sql, session.dialect.syntax());
    }

    /** A verdict is remembered for all of the pool's users, so it takes in what any of them can see. */
    private RoutineVerdict judge(Learner learner, Outline text, boolean ignoresAge) {
        RoutineVerdict verdict = learner.knowledge.judge(text, ignoresAge);
        for (Learner other : accounts.all()) {
            if (!other.equals(learner)) {
                verdict.traits().addAll(other.knowledge.traits(text.runs));
            }
        }
        return verdict;
    }

    /** That a table has a trigger which the account may not read is not worth a login for each write. */
    private static boolean changesSession(Session session, RoutineVerdict verdict) {
        return verdict.traits().contains(Trait.CHANGES_SESSION)
                || verdict.traits().contains(Trait.UNREADABLE)
                || (verdict.traits().contains(Trait.HIDDEN) && session.reset != null);
    }

    /** A doubt is met with a reset, unless it is slight or that would cost a login. Then the verdict is put off. */
    private static boolean letOff(Session session, Debts owed, String sql, Doubt doubt) {
        if (doubt != Doubt.AGED && session.reset != null) {
            return false;
        }
        if (owed.texts.size() < MOST_TEXTS_OWED) {
            owed.texts.add(sql);
        }
        return doubt == Doubt.AGED || owed.texts.contains(sql);
    }

    private void defined(Definition definition) {
        if (definition != Definition.NONE) {
            accounts.all().forEach(learner -> learner.knowledge.defined(definition));
            forgetVerdicts.run();
        }
    }

    /** Replaces the connection unless a fresh reading shows that the texts left nothing in it. */
    private void settle(Session session, Learner learner, Set<String> texts) throws SQLException {
        boolean costsLogin = session.reset == null;
        Learner.Patience patience = costsLogin ? (held, size) -> held < longestHold() : this::keepsNobodyWaiting;
        read(session, learner, costsLogin ? longestHold() / 2 : 0, patience);
        for (String sql : texts) {
            RoutineVerdict verdict = judge(learner, outline(session, sql), false);
            if (changesSession(session, verdict)
                    || (costsLogin && verdict.doubt().compareTo(Doubt.AGED) > 0)) {
                String cause = session.texts.masks().of(sql);
                if (costsLogin) {
                    context.resets.count(cause, true);
                } else {
                    context.resets.countLateReplacement(cause);
                }
                context.engine.control().evictIf(session::equals, CloseCause.NOT_RESET);
                return;
            }
        }
    }

    private boolean keepsNobodyWaiting(long held, CatalogSize size) {
        return held < BRIEF
                || (held < longestHold() && context.engine.control().stats().waiting() == 0);
    }

    /** With one more query, which may take half of it, a reading stays within the time that a check has. */
    private long longestHold() {
        return context.engine.limits().validationTimeout() / 4;
    }

    private boolean read(Session session, Learner learner, long wait, Learner.Patience patience) throws SQLException {
        session.applied.changeAutoCommit(true);
        session.sql.runsOwnQueries();
        boolean wasBlind = learner.knowledge.isBlind();
        boolean ended;
        try {
            ended = learner.advance(session.raw, wait, PoolTime.ceilMillis(2 * longestHold()), patience);
        } catch (SQLException | RuntimeException e) {
            ended = learner.knowledge.isBlind();
            if (ended && !wasBlind) {
                String message = "cannot read the catalog, so what routines and triggers do to a session may go unseen";
                context.engine.events().log(Level.INFO, message, session.scrub(e));
            }
            OptionalCalls.rethrowIfLinkFailed(session.raw, session.dialect, e);
        }
        if (ended) {
            forgetVerdicts.run();
        }
        return ended;
    }
}

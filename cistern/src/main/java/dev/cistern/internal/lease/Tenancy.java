package dev.cistern.internal.lease;

import dev.cistern.Credentials;
import dev.cistern.PinReason;
import dev.cistern.internal.jdbc.Physical;
import dev.cistern.internal.jdbc.SessionProperty;
import dev.cistern.internal.sql.Effect;
import dev.cistern.internal.sql.Footprint;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.SQLNonTransientConnectionException;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Decides which physical connection a movable handle's next call runs on, and when that connection goes back. One thread
 * uses a handle at a time, but any may close or abort it.
 */
public final class Tenancy {
    final Leases leases;
    final WantedSettings wanted = new WantedSettings();

    private final @Nullable Credentials user;
    private final long timeout;
    private final History history = new History();

    /** Null without a coordinator. */
    final @Nullable Membership membership;

    /** A closing thread empties it, perhaps while the handle's user closes a statement. */
    private final Deque<Dependent> dependents = new ConcurrentLinkedDeque<>();

    private final List<MovableStatement> openStatements = new ArrayList<>();

    /** The connection that the handle itself has on loan. A global transaction's is not in here. */
    private volatile @Nullable Physical own;

    private volatile boolean closed;

    /** Read by a closing thread, which then leaves the dependents alone. */
    private volatile int calls;

    private boolean pinned;

    /** Whether {@link #own} has been used for more than settings. */
    private boolean worked;

    /** Whether {@link #own} may be a replica's. */
    private boolean lentForReading;

    private volatile @Nullable Physical lastUsed;

    Tenancy(Leases leases, @Nullable Credentials user, long timeout) {
        this.leases = leases;
        this.user = user;
        this.timeout = timeout;
        this.membership = leases.coordinator == null ? null : new Membership(this);
    }

    /** Null for the pool's own. */
    public @Nullable Credentials user() {
        return user;
    }

    /** Hands over a connection with the handle's settings, for a global transaction to own. */
    public Physical surrender() throws SQLException {
        Physical physical = own != null ? own : borrow();
        Membership.requireNoLocalWork(physical);
        own = null;
        pinned = false;
        return physical;
    }

    /** Takes over the connection of a finished global transaction, which holds this handle's session state. */
    void inherit(Physical physical) {
        Physical before = own;
        pinned = true;
        own = physical;
        if (before != null) {
            before.giveBack();
        }
        if (closed) {
            physical.giveBack();
        }
    }

    /** A setting made in a transaction's connection must hold on the handle's own too, which it goes back to. */
    void settingMadeOn(Physical changed) throws SQLException {
        Physical kept = own;
        if (kept != null && kept != changed) {
            wanted.applyTo(kept.connection());
        }
    }

    boolean isInGlobalTransaction() throws SQLException {
        return leases.coordinator != null && leases.coordinator.isInTransaction();
    }

    /** The connection that a call would run on, if that has been decided. */
    @Nullable
    Physical attached() throws SQLException {
        Physical branch = leases.coordinator == null ? null : leases.coordinator.branch(this, false);
        return branch != null ? branch : own;
    }

    /** Starts a call that does work, and so joins the thread's global transaction. It must be ended with {@link #end}. */
    Physical begin() throws SQLException {
        return begin(true);
    }

    /** Starts a call that only concerns settings, which is no reason to join. */
    Physical beginLocally() throws SQLException {
        return begin(false);
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the handle's one user writes it.
    void end() {
        calls--;
        settle();
    }

    /** Gives the connection back if nothing needs it any more. */
    void settle() {
        Physical physical = own;
        if (physical == null || calls > 0 || pinned || !physical.isOn()) {
            return;
        }
        if (physical.isUnwrapped() || physical.hasEscaped()) {
            pin(physical.isUnwrapped() ? PinReason.UNWRAP : PinReason.LOB);
        } else if ((leases.givesBack || isPassingThrough(physical)) && !physical.hasWork() && !isNeeded()) {
            detachAll();
            own = null;
            physical.giveBack();
        }
    }

    /** For the statistics: after a commit or a rollback, only an open result can be what keeps the connection. */
    void transactionEnded() {
        if (leases.givesBack && own != null && !pinned && isNeeded()) {
            leases.countPin(PinReason.OPEN_RESULT);
        }
    }

    void pin(PinReason reason) {
        if (membership != null && lastUsed != null) {
            membership.pinned(lastUsed, reason);
        }
        if (!pinned && own != null) {
            pinned = true;
            if (leases.givesBack) {
                leases.countPin(reason);
                openStatements.forEach(this::placeEarly);
            }
        }
    }

    /** On a pinned handle the driver makes the statement at once, as it would without leases. */
    <S extends MovableStatement> S opened(S statement) throws SQLException {
        Physical physical = own;
        if (pinned && leases.givesBack && physical != null) {
            statement.bind(physical);
        }
        openStatements.add(statement);
        return statement;
    }

    void closed(MovableStatement statement) {
        openStatements.remove(openStatements.lastIndexOf(statement));
    }

    boolean hasOpenStatements() {
        return !openStatements.isEmpty();
    }

    /** Some drivers tie a statement to the schema in which it was made, which a pinned handle may be about to change. */
    private void placeEarly(MovableStatement statement) {
        Physical physical = own;
        if (physical != null && statement.bound() == null) {
            statement.bindEarly(physical);
        }
    }

    /** The texts that {@link #executing} was last told of have run without an error. */
    void executed() {
        history.succeeded();
    }

    /** Takes account of a text that is about to run. */
    Footprint executing(Physical physical, String sql) throws SQLException {
        Footprint footprint = physical.texts().footprints().of(sql);
        boolean local = physical == own;
        if (local && isMisplaced(physical)) {
            throw new SQLException(
                    "This connection is no longer read-only, but cannot leave its replica: it has a transaction, a result or session state there. Borrow another",
                    "25006");
        }
        if (local && footprint.writes() && !wouldTakeReplica() && leases.lender.isSuperseded(physical)) {
            throw new SQLException("This connection's host is no longer the one primary. Borrow another", "25006");
        }
        history.record(physical, footprint, !local || !leases.givesBack);
        Effect effect = physical.texts().effects().of(sql);
        if (!local && effect != Effect.ORDINARY) {
            Membership.requireNoCompletion(sql);
        }
        if (effect == Effect.SESSION || (local && effect != Effect.ORDINARY)) {
            pin(effect == Effect.SESSION ? PinReason.SESSION_SQL : PinReason.TRANSACTION_SQL);
        } else if (local
                && footprint.writes()
                && leases.givesBack
                && physical.connection().getAutoCommit()) {
            pin(PinReason.AUTO_COMMIT_WRITE);
        } else if (local && footprint.asksKey()) {
            pin(PinReason.KEY_QUERY);
        }
        return footprint;
    }

    /** The connection of the latest call. */
    @Nullable
    Physical lastUsed() {
        return lastUsed;
    }

    void add(Dependent dependent) {
        dependents.add(dependent);
    }

    void remove(Dependent dependent) {
        dependents.removeLastOccurrence(dependent);
    }

    Leases.Question question(boolean isSetter, Object setting, @Nullable Object value) {
        return new Leases.Question(user == null ? null : user.username(), isSetter, setting, value);
    }

    /** Whether the handle has been closed, after which nothing of it is touched. */
    boolean isOver() {
        return closed;
    }

    boolean isClosed() throws SQLException {
        Physical physical = own;
        return closed || (physical != null && physical.connection().isClosed());
    }

    /** A handle whose connection was taken from it stays dead, and that connection's handle says why. */
    void requireOpen() throws SQLException {
        if (closed) {
            throw new SQLNonTransientConnectionException("The connection is closed", "08003");
        }
        Physical physical = own;
        if (physical != null && !physical.isOn()) {
            physical.connection().clearWarnings();
        }
    }

    void close() {
        if (closed) {
            return;
        }
        closed = true;
        try {
            if (calls == 0) {
                detachAll();
            }
        } finally {
            Physical physical = own;
            if (physical != null) {
                physical.giveBack();
            }
        }
    }

    void abort(@Nullable Executor executor) throws SQLException {
        if (closed) {
            return;
        }
        if (executor == null) {
            throw new SQLException("The executor cannot be null", "22023");
        }
        // The flag comes first, as in close: a connection that arrives after the look below is given back by attach.
        closed = true;
        // Not attached(): the aborting thread's transaction need not be this handle's. An ended loan ignores the call.
        for (Physical physical : new @Nullable Physical[] {lastUsed, own}) {
            if (physical != null) {
                physical.connection().abort(executor);
            }
        }
    }

    @SuppressWarnings("NonAtomicVolatileUpdate") // Only the handle's one user writes it.
    private Physical begin(boolean enlist) throws SQLException {
        calls++;
        try {
            requireOpen();
            Physical physical = leases.coordinator == null ? null : leases.coordinator.branch(this, enlist);
            physical = physical != null ? physical : own;
            physical = physical != null ? physical : attach();
            if (membership != null) {
                membership.use(physical, own);
            }
            lastUsed = physical;
            worked |= enlist;
            return physical;
        } catch (SQLException | RuntimeException | Error e) {
            calls--;
            throw e;
        }
    }

    private Physical attach() throws SQLException {
        Physical physical = borrow();
        own = physical;
        // A closer sets its flag and then looks for a connection, so one of us gives this one back.
        if (closed) {
            physical.giveBack();
            requireOpen();
        }
        return physical;
    }

    private Physical borrow() throws SQLException {
        if (membership != null) {
            membership.requireFreeToMove();
        }
        worked = false;
        lentForReading = wouldTakeReplica();
        Physical physical = leases.lender.lend(user, lentForReading, timeout);
        try {
            wanted.applyTo(physical.connection());
            return physical;
        } catch (SQLException | RuntimeException | Error e) {
            physical.giveBack();
            throw e;
        }
    }

    /** A replica cannot give serializable isolation. */
    private boolean wouldTakeReplica() {
        return (Boolean) wanted.values.getOrDefault(SessionProperty.READ_ONLY, leases.readOnlyByDefault)
                && !Objects.equals(wanted.values.get(SessionProperty.ISOLATION), Connection.TRANSACTION_SERIALIZABLE);
    }

    private boolean isMisplaced(Physical physical) {
        return lentForReading && !wouldTakeReplica() && !leases.lender.takesWrites(physical);
    }

    /** Among several hosts, even a handle that keeps its connection keeps only one that suits its work. */
    private boolean isPassingThrough(Physical physical) {
        return leases.lender.routes() && (!worked || isMisplaced(physical));
    }

    private boolean isNeeded() {
        for (Dependent dependent : dependents) {
            if (dependent.needsConnection()) {
                return true;
            }
        }
        return false;
    }

    private void detachAll() {
        for (Dependent last = dependents.pollLast(); last != null; last = dependents.pollLast()) {
            last.detach();
        }
    }
}

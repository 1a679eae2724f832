package dev.cistern.internal.movable;

import dev.cistern.internal.delegate.Call;
import dev.cistern.internal.delegate.DelegatingStatement;
import dev.cistern.internal.delegate.ReplayStep;
import dev.cistern.internal.handle.BorrowedSession;
import dev.cistern.internal.session.BorrowerSettings;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Keeps a movable handle's statement in step with the physical statement, if any, that stands for it just now. */
public abstract class StatementBinding extends MovableChild implements DelegatingStatement {
    final MovableConnection connection;
    final ConnectionBinding binding;
    final StatementReplay replay;

    /**
     * The physical statement, if there is one. A cancelling thread may see it late, which is as if the cancel had come
     * a moment sooner.
     */
    @Nullable
    Statement target;

    boolean closed;

    /** The handle's settings when the borrower made this statement. */
    private final BorrowerSettings madeUnder;

    private @Nullable BorrowedSession boundTo;

    /** Whether the statement has given out metadata, which a driver may fill in later through the connection. */
    private boolean described;

    /** The driver's error from {@link #bindEarly}, which is thrown when the borrower next needs the statement. */
    private @Nullable SQLException earlyFailure;

    StatementBinding(MovableConnection connection, StatementReplay replay) {
        this.connection = connection;
        this.binding = connection.binding;
        this.replay = replay;
        this.madeUnder = binding.wanted.values;
    }

    /** Whether the last execution has left something that only its connection can give. */
    abstract boolean hasOutcomePending();

    /**
     * Called before the physical statement is closed. It is usable if its loan is on and this statement is still open.
     */
    abstract void leave(Statement physical, boolean usable) throws SQLException;

    @Override
    final boolean needsConnection() {
        Statement physical = closed ? null : bound();
        return physical != null && (described || hasOutcomePending() || replay.dependsOn(physical));
    }

    @Override
    final void detach() {
        Statement physical = target;
        boolean usable = !closed && !binding.isOver() && bound() != null;
        target = null;
        boundTo = null;
        described = false;
        try (Statement closing = physical) {
            if (closing != null) {
                leave(closing, usable);
            }
        } catch (SQLException e) {
            // The connection's own handle has judged the error, and closes whatever is left when it goes back.
        }
    }

    final void requireOpen() throws SQLException {
        binding.requireOpen();
        if (closed) {
            throw new SQLException("The statement is closed", "55000");
        }
    }

    /** The physical statement, if there is one and its loan is still on. */
    final @Nullable Statement bound() {
        BorrowedSession on = boundTo;
        return on != null && on.isOn() ? target : null;
    }

    /** The loan of the physical statement, of which there must be one. */
    final BorrowedSession session() {
        return Objects.requireNonNull(boundTo);
    }

    /** Enters a new statement among the handle's children. The driver makes it at once if there is a connection. */
    final void open() throws SQLException {
        if (binding.hasSessionState()) {
            beginBound();
            binding.end();
        } else if (hasConnectionAtHand()) {
            bindInCall(binding.beginLocally());
            binding.end();
        } else {
            binding.children.addLoose(this);
        }
    }

    /** Stands for a physical statement that the driver has made by itself. */
    final void adopt(Statement physical, BorrowedSession madeOn) {
        target = physical;
        boundTo = madeOn;
        binding.children.addBound(this);
    }

    /** Starts a call that needs a physical statement. It must be ended with {@link ConnectionBinding#end}. */
    final Statement beginBound() throws SQLException {
        requireOpen();
        return bindInCall(binding.begin());
    }

    /** As {@link #beginBound}, for a call that does no work, and so need not move the statement or choose its host. */
    final Statement beginAnywhere() throws SQLException {
        requireOpen();
        binding.beginAsIs();
        Statement physical = bound();
        if (physical != null) {
            return physical;
        }
        binding.end();
        // A connection of the handle's own would be a second one, once another handle had begun the branch.
        boolean joins = binding.isInGlobalTransaction() && !hasConnectionAtHand();
        BorrowedSession borrowed = joins ? binding.begin() : binding.beginLocally();
        try {
            boolean paused = mayBarJoining(borrowed) && BranchMembership.pauseManualCommit(borrowed);
            try {
                return bind(borrowed);
            } finally {
                if (paused) {
                    BranchMembership.resumeManualCommit(borrowed);
                }
            }
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    private Statement bindInCall(BorrowedSession borrowed) throws SQLException {
        try {
            return bind(borrowed);
        } catch (SQLException | RuntimeException | Error e) {
            binding.end();
            throw e;
        }
    }

    private boolean hasConnectionAtHand() throws SQLException {
        BorrowedSession attached = binding.attached();
        return attached != null && !mayBarJoining(attached);
    }

    /** Under manual commit a driver may begin a local transaction to prepare, which would bar a global one. */
    final boolean mayBarJoining(BorrowedSession borrowed) throws SQLException {
        return binding.pool.coordinator != null
                && borrowed.branch() == null
                && !borrowed.isInTransaction()
                && !borrowed.connection().getAutoCommit();
    }

    final Statement bind(BorrowedSession borrowed) throws SQLException {
        SQLException failure = earlyFailure;
        if (failure != null) {
            earlyFailure = null;
            throw failure;
        }
        Statement current = target;
        if (current != null && boundTo == borrowed) {
            binding.children.addBound(this);
            return current;
        }
        if (current != null) {
            binding.children.addLoose(this);
            detach();
        }
        // Once SQL may have changed the settings, the pool could not restore them after a detour to the earlier ones.
        Statement made = madeUnder.isSameButForAutoCommit(binding.wanted.values) || binding.hasSessionState()
                ? replay.makeOn(borrowed.connection())
                : binding.wanted.makeAsOf(madeUnder, replay, borrowed);
        target = made;
        boundTo = borrowed;
        binding.children.addBound(this);
        return made;
    }

    /** Makes the physical statement before the borrower needs it, because the session is about to change unseen. */
    final void bindEarly(BorrowedSession borrowed) {
        try {
            if (!closed) {
                bind(borrowed);
            }
        } catch (SQLException e) {
            earlyFailure = e;
        }
    }

    @Override
    public final boolean begin(Call call) throws SQLException {
        if (call == Call.LOCAL) {
            beginAnywhere();
        } else {
            beginBound();
        }
        return true;
    }

    @Override
    public final Statement target() {
        return Objects.requireNonNull(target);
    }

    @Override
    public void end(Call call, @Nullable Throwable failure) {
        described |= call == Call.DESCRIBE && failure == null;
        binding.end();
    }

    /** Makes a call now if there is a connection, or if the call cannot wait for one. */
    final void apply(ReplayStep step, boolean urgent) throws SQLException {
        if (!applyIfBound(step) && (urgent || hasConnectionAtHand())) {
            Statement made = beginAnywhere();
            try {
                step.on(made);
            } finally {
                binding.end();
            }
        }
    }

    final boolean applyIfBound(ReplayStep step) throws SQLException {
        requireOpen();
        Statement physical = bound();
        if (physical != null) {
            step.on(physical);
        }
        return physical != null;
    }

    /** Asks the physical statement a question, and makes one first if need be. */
    final <R extends @Nullable Object> R ask(Question<R> question) throws SQLException {
        Statement physical = beginAnywhere();
        try {
            return question.to(physical);
        } finally {
            binding.end();
        }
    }

    static SQLException gone(String what) {
        return new SQLException(
                what + " a connection that has since gone back to the pool, or belongs to another transaction",
                "55000");
    }

    interface Question<R extends @Nullable Object> {
        R to(Statement physical) throws SQLException;
    }
}
